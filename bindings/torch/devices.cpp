#include "devices.hpp"

#include "status.hpp"

#include <axle/runtime.h>

#include <atomic>
#include <pthread.h>

namespace axle_torch
{
namespace
{

struct Device {
    axle_device *handle;
    axle_device_info info;
};

axle_runtime *attached_runtime;
std::atomic<bool> started;
std::atomic<bool> forked;
thread_local c10::DeviceIndex chosen_device = -1;

std::vector<Device> list_devices()
{
    if (!started.exchange(true))
        pthread_atfork(nullptr, nullptr, [] { forked = true; });
    uint32_t count = 0;
    check(axle_device_count(attached_runtime, &count));
    std::vector<Device> found(std::min<size_t>(count, max_devices));
    for (uint32_t i = 0; i < found.size(); i++) {
        found[i].info.struct_size = sizeof(axle_device_info);
        check(axle_device_at(attached_runtime, i, &found[i].handle));
        check(axle_device_get_info(found[i].handle, &found[i].info));
    }
    return found;
}

// PyTorch sizes tables by the count, so the list never changes.
const std::vector<Device> &devices()
{
    static const auto &all = *new std::vector<Device>(list_devices());
    return all;
}

std::string device_names()
{
    std::string names;
    for (size_t i = 0; i < devices().size(); i++)
        names += c10::str(i ? ", " : "", "axle:", i, " is ", devices()[i].info.name);
    return names.empty() ? "Axle has found none" : names;
}

void refuse_bad_fork()
{
    TORCH_CHECK(!forked, "Axle's devices cannot be used in a process that was forked after PyTorch "
                         "had started them. Use the start method \"spawn\" or \"forkserver\".");
}

const Device &device_at(c10::DeviceIndex index)
{
    refuse_bad_fork();
    TORCH_CHECK(index >= 0 && index < device_count(), "there is no device axle:", +index, " (",
                device_names(), ")");
    return devices()[index];
}

c10::DeviceIndex find_default_device()
{
    refuse_bad_fork();
    const c10::DeviceIndex count = device_count();
    axle_device *best = nullptr;
    check(axle_device_find(attached_runtime, nullptr, &best));
    for (c10::DeviceIndex index = 0; index < count; index++)
        if (devices()[index].handle == best)
            return index;
    return 0; // its backend was added after the count
}

} // namespace

void attach(axle_runtime *runtime)
{
    if (started)
        return;
    check(axle_runtime_retain(runtime));
    axle_runtime_release(std::exchange(attached_runtime, runtime));
}

bool is_started()
{
    return started;
}

bool is_in_bad_fork()
{
    return forked;
}

c10::DeviceIndex device_count()
{
    return static_cast<c10::DeviceIndex>(devices().size());
}

axle_device *device_handle(c10::DeviceIndex index)
{
    return device_at(index).handle;
}

const axle_device_info &device_info(c10::DeviceIndex index)
{
    return device_at(index).info;
}

c10::DeviceIndex current_device()
{
    if (chosen_device >= 0)
        return chosen_device;
    static const c10::DeviceIndex default_device = find_default_device();
    return default_device;
}

void set_current_device(c10::DeviceIndex index) noexcept
{
    chosen_device = index;
}

c10::DeviceIndex or_current(c10::DeviceIndex index)
{
    return index == -1 ? current_device() : index;
}

} // namespace axle_torch

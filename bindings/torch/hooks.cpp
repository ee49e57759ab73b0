// What ATen asks of an accelerator, beside the guard.
#include "allocator.hpp"
#include "devices.hpp"
#include "generator.hpp"
#include "pinned.hpp"

#include <axle/memory.h>

#include <ATen/detail/PrivateUse1HooksInterface.h>

namespace axle_torch
{
namespace
{

struct Hooks final : at::PrivateUse1HooksInterface {
    bool isBuilt() const override
    {
        return true;
    }

    bool isAvailable() const override
    {
        return device_count() > 0;
    }

    c10::DeviceIndex deviceCount() const override
    {
        return device_count();
    }

    bool hasPrimaryContext(c10::DeviceIndex) const override
    {
        return is_started() && !is_in_bad_fork();
    }

    c10::DeviceIndex getCurrentDevice() const override
    {
        return current_device();
    }

    // Two vendors may use the same address, so the current device is asked first.
    c10::Device getDeviceFromPtr(void *pointer) const override
    {
        for (int turn = 0; turn < device_count(); turn++) {
            const auto device =
                static_cast<c10::DeviceIndex>((current_device() + turn) % device_count());
            axle_allocation found{};
            found.struct_size = sizeof found;
            if (axle_memory_lookup(device_handle(device), pointer, &found) == AXLE_OK)
                return {device_type, device};
        }
        TORCH_CHECK(false, "no device of Axle's has memory at ", pointer);
    }

    bool isPinnedPtr(const void *pointer) const override
    {
        return is_pinned(pointer);
    }

    c10::Allocator *getPinnedMemoryAllocator() const override
    {
        return &pinned_allocator();
    }

    void resizePrivateUse1Bytes(const c10::Storage &storage, size_t size) const override
    {
        resize_storage(storage, size);
    }

    const at::Generator &getDefaultGenerator(c10::DeviceIndex device) const override
    {
        return default_generator(or_current(device));
    }

    at::Generator getNewGenerator(c10::DeviceIndex device) const override
    {
        return create_generator(or_current(device));
    }
};

[[maybe_unused]] const bool hooks_registered = [] {
    at::RegisterPrivateUse1HooksInterface(new Hooks);
    return true;
}();

} // namespace
} // namespace axle_torch

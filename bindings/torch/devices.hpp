// The runtime's devices under PyTorch's indices, and each thread's current one.
#pragma once

#include <axle/device.h>

#include <c10/core/Device.h>

#include <vector>

namespace axle_torch
{

constexpr c10::DeviceType device_type = c10::DeviceType::PrivateUse1;
constexpr size_t max_devices = std::numeric_limits<c10::DeviceIndex>::max();

// Names the runtime, and starts nothing. Does nothing once the devices have been counted.
void attach(axle_runtime *runtime);

// Whether the devices have been counted, which starts their drivers, and whether a parent process
// did that. Such a child must take none of the binding's locks, since their holders are gone.
bool is_started();
bool is_in_bad_fork();

c10::DeviceIndex device_count();

// These throw if there is no such device, or in a bad fork.
axle_device *device_handle(c10::DeviceIndex index);
const axle_device_info &device_info(c10::DeviceIndex index);

// Until a thread sets one, it is the runtime's default device.
c10::DeviceIndex current_device();
void set_current_device(c10::DeviceIndex index) noexcept;

// PyTorch writes -1 for the current device.
c10::DeviceIndex or_current(c10::DeviceIndex index);

// One State for each device. It is never destroyed, since tensors are freed during exit too.
template <typename State> State &state_of(c10::DeviceIndex index)
{
    device_handle(index);
    static auto &states = *new std::vector<State>(device_count());
    return states[index];
}

} // namespace axle_torch

// Pinned host memory, in PyTorch's own cache.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/Stream.h>

namespace axle_torch
{

// It pins for the current device. Any other device copies that memory as it does ordinary memory.
c10::Allocator &pinned_allocator();

// Also true of what the program has pinned or registered through the runtime.
bool is_pinned(const void *pointer);

// For the host to read the memory in the order of the device's current stream. Only pinned memory
// can have a copy in flight, so this waits for no other.
void await_pinned(const void *pointer, c10::DeviceIndex device);

// Keeps the block from being used again until the stream has passed its free. False if the block is
// not of this allocator.
bool keep_pinned_for(const c10::DataPtr &block, c10::Stream stream);

} // namespace axle_torch

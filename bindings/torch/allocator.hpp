// Tensors' memory, from a pool of PyTorch's own on each device.
#pragma once

#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/Storage.h>

namespace axle_torch
{

// It allocates on the current device, in the order of the current stream, and frees on that stream.
c10::DeviceAllocator &device_allocator();

// Bounds the bytes that PyTorch reserves. 0 lifts the limit.
void set_memory_limit(c10::DeviceIndex device, uint64_t bytes);

// Call it before queuing work on a device's storage. Memory that came from elsewhere, as through
// DLPack, is not freed in a stream's order, so its owner then gets it back only after a wait for
// the device.
void keep_for_queued_work(const c10::Storage &storage);

// Moves the storage to a block of the new size, with as much of its content as fits.
void resize_storage(const c10::Storage &storage, size_t size);

} // namespace axle_torch

// Calls that may wait for a stream. PyTorch makes some of them with Python's lock held, as in
// torch.save and empty_cache, and a host function on that stream may need the lock.
#pragma once

#include <axle/device.h>
#include <axle/stream.h>

#include <c10/util/FunctionRef.h>

namespace axle_torch
{

// The call must not throw, and the caller must hold no lock of the binding's.
axle_status without_python_lock(c10::function_ref<axle_status()> call);

axle_status await_stream(axle_stream *stream);
axle_status await_device(axle_device *device);

} // namespace axle_torch

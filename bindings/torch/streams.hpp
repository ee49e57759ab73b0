// Axle's streams under PyTorch's numbers, and each thread's current one on each device.
#pragma once

#include <axle/event.h>
#include <axle/stream.h>

#include <c10/core/Stream.h>

#include <memory>

namespace axle_torch
{

// It lives as long as the process. Throws if there is no such stream.
axle_stream *stream_handle(c10::Stream stream);

c10::Stream default_stream(c10::DeviceIndex device);
c10::Stream current_stream(c10::DeviceIndex device);
void set_current_stream(c10::Stream stream);

// PyTorch never says that it has done with a stream, so this gives those of a fixed set in turn.
// The priority is PyTorch's: below 0 is high.
c10::Stream next_stream(c10::DeviceIndex device, int priority);

// Throws for a failure of the current stream, and for one of another that it has not yet reported.
void synchronize_device(c10::DeviceIndex device);

using Event = std::unique_ptr<axle_event, decltype(&axle_event_release)>;
Event create_event(c10::DeviceIndex device, uint32_t flags = 0);

// Puts the waiter's later work behind all that the other has now. They may be of different vendors.
void wait_for_stream(c10::Stream waiter, c10::Stream other);

} // namespace axle_torch

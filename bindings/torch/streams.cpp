#include "streams.hpp"

#include "devices.hpp"
#include "status.hpp"
#include "waits.hpp"

#include <array>
#include <mutex>

namespace axle_torch
{
namespace
{

constexpr c10::StreamId default_id = 0;

// The streams of one priority. A slot holds default_id until it is first used.
struct Ring {
    std::array<c10::StreamId, 32> slots{};
    size_t turns = 0;
};

// A stream's id is its place in `all`, and never comes to mean another stream.
struct Streams {
    struct Entry {
        axle_stream *handle = nullptr;
        bool failure_reported = false;
    };
    std::mutex mutex;
    std::vector<Entry> all{1};
    std::array<Ring, 3> rings;
};

thread_local std::array<c10::StreamId, max_devices> current_ids;

c10::Stream stream_with_id(c10::DeviceIndex device, c10::StreamId id)
{
    return c10::Stream(c10::Stream::UNSAFE, c10::Device(device_type, device), id);
}

axle_stream *create_stream(c10::DeviceIndex device, c10::StreamId id, int32_t priority)
{
    const std::string label = c10::str("torch ", id);
    axle_stream_options options{};
    options.struct_size = sizeof options;
    options.priority = priority;
    options.label = label.c_str();
    axle_stream *stream = nullptr;
    check(axle_stream_create(device_handle(device), &options, &stream));
    return stream;
}

bool has_failed(axle_stream *stream)
{
    const axle_status status = axle_stream_sync(stream, 0);
    return status != AXLE_OK && status != AXLE_NOT_READY;
}

} // namespace

axle_stream *stream_handle(c10::Stream stream)
{
    TORCH_CHECK(stream.device_type() == device_type, "expected a stream of Axle's, not ", stream);
    const c10::DeviceIndex device = or_current(stream.device_index());
    auto &streams = state_of<Streams>(device);
    const std::lock_guard lock(streams.mutex);
    TORCH_CHECK(stream.id() >= 0 && stream.id() < std::ssize(streams.all), "there is no ", stream);
    axle_stream *&handle = streams.all[stream.id()].handle;
    if (!handle)
        handle = create_stream(device, default_id, AXLE_PRIORITY_NORMAL);
    return handle;
}

c10::Stream default_stream(c10::DeviceIndex device)
{
    device_handle(device);
    return stream_with_id(device, default_id);
}

c10::Stream current_stream(c10::DeviceIndex device)
{
    device_handle(device);
    return stream_with_id(device, current_ids[device]);
}

void set_current_stream(c10::Stream stream)
{
    // Autograd sets the default stream of every device, which should not open them all.
    const c10::DeviceIndex device = or_current(stream.device_index());
    if (stream != default_stream(device))
        stream_handle(stream);
    current_ids[device] = stream.id();
}

c10::Stream next_stream(c10::DeviceIndex device, int priority)
{
    const int32_t level = -std::clamp(priority, -1, 1);
    auto &streams = state_of<Streams>(device);
    const std::lock_guard lock(streams.mutex);
    Ring &ring = streams.rings[level - AXLE_PRIORITY_LOW];
    c10::StreamId &id = ring.slots[ring.turns++ % ring.slots.size()];
    if (id == default_id || has_failed(streams.all[id].handle)) {
        const c10::StreamId new_id = std::ssize(streams.all);
        streams.all.push_back({create_stream(device, new_id, level)});
        id = new_id;
    }
    return stream_with_id(device, id);
}

void synchronize_device(c10::DeviceIndex device)
{
    check(await_device(device_handle(device)));
    auto &streams = state_of<Streams>(device);
    const std::lock_guard lock(streams.mutex);
    for (c10::StreamId id = 0; id < std::ssize(streams.all); id++) {
        auto &[handle, failure_reported] = streams.all[id];
        if (handle && (!failure_reported || id == current_ids[device]) && has_failed(handle)) {
            failure_reported = true;
            is_ready(axle_stream_sync(handle, 0));
        }
    }
}

Event create_event(c10::DeviceIndex device, uint32_t flags)
{
    axle_event *event = nullptr;
    check(axle_event_create(device_handle(device), flags, &event));
    return {event, axle_event_release};
}

void wait_for_stream(c10::Stream waiter, c10::Stream other)
{
    if (waiter == other)
        return;
    const Event event = create_event(other.device_index());
    check(axle_stream_record(stream_handle(other), event.get()));
    check(axle_stream_wait(stream_handle(waiter), event.get()));
}

} // namespace axle_torch

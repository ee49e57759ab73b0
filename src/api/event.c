/* The entry points that take an event. */
#include "stream/event.h"
#include "base/error.h"
#include "base/sized.h"
#include "check/check.h"
#include "graph/capture_commands.h"
#include "layers/layers.h"
#include "stream/marker.h"
#include "stream/sync.h"

axle_status axle_event_create(axle_device *device, uint32_t flags, axle_event **out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(out);
    TRY(check_flags(flags, AXLE_EVENT_TIMING, "flags"));
    TRY(event_create(device, flags & AXLE_EVENT_TIMING, out));
    return check_note_held(*out, HANDLE_EVENT);
}

axle_status axle_event_retain(axle_event *event)
{
    TRY(handle_retain(event, HANDLE_EVENT, "event"));
    return check_note_held(event, HANDLE_EVENT);
}

void axle_event_release(axle_event *event)
{
    if (check_allows_release(event, HANDLE_EVENT) && handle_release(event, HANDLE_EVENT))
        event_destroy(event);
}

axle_status axle_event_get_info(axle_event *event, axle_event_info *out)
{
    REQUIRE_HANDLE(event, HANDLE_EVENT);
    REQUIRE(out);
    axle_event_info info = {.flags = event->timed ? AXLE_EVENT_TIMING : 0, .device = event->device};
    return SIZED_WRITE(out, &info, axle_event_info, device);
}

static inline axle_status await(const struct operation *operation)
{
    struct marker *marker = event_current(operation->event);
    if (!marker)
        return AXLE_OK;
    /* A host function may release the event, and the runtime with it, while we wait. */
    axle_runtime *runtime = marker->device->runtime;
    runtime_ref(runtime);
    axle_status status = marker->capture_id
                             ? capture_refuse_event_sync(marker)
                             : sync_marker(marker, deadline_after(operation->timeout));
    marker_unref(marker);
    runtime_unref(runtime);
    return status;
}

axle_status axle_event_sync(axle_event *event, uint64_t timeout_ns)
{
    REQUIRE_HANDLE(event, HANDLE_EVENT);
    return RUN(event->device, await, OPERATION_SYNC_EVENT, .event = event, .timeout = timeout_ns);
}

static axle_status measure(const struct operation *operation)
{
    return event_elapsed(operation->start, operation->event, operation->out);
}

axle_status axle_event_elapsed(axle_event *start, axle_event *end, int64_t *out_ns)
{
    REQUIRE_HANDLE(start, HANDLE_EVENT);
    REQUIRE_HANDLE(end, HANDLE_EVENT);
    REQUIRE(out_ns);
    TRY(device_check_same(start->device, "the start event", end->device, "the end event"));
    if (!start->timed || !end->timed)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "the %s event was made without AXLE_EVENT_TIMING",
                    start->timed ? "end" : "start");
    return RUN(end->device, measure, OPERATION_ELAPSED, .start = start, .event = end,
               .out = out_ns);
}

static inline axle_status record(const struct operation *operation)
{
    axle_stream *stream = operation->stream;
    return stream_is_capturing(stream) ? capture_record(stream, operation->event)
                                       : event_record(operation->event, stream);
}

axle_status axle_stream_record(axle_stream *stream, axle_event *event)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE_HANDLE(event, HANDLE_EVENT);
    TRY(device_check_same(event->device, "the event", stream->device, "the stream"));
    return RUN_ON(stream, record, OPERATION_RECORD, .event = event);
}

static inline axle_status follow(const struct operation *operation)
{
    axle_stream *stream = operation->stream;
    struct marker *marker = event_current(operation->event);
    if (!marker)
        return AXLE_OK;
    axle_status status = stream_is_capturing(stream) || marker->capture_id
                             ? capture_wait(stream, marker)
                             : submit_wait(stream, marker);
    marker_unref(marker);
    return status;
}

axle_status axle_stream_wait(axle_stream *stream, axle_event *event)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE_HANDLE(event, HANDLE_EVENT);
    if (event->device->runtime != stream->device->runtime)
        return device_mismatch(event->device, "the event", stream->device, "the stream");
    return RUN_ON(stream, follow, OPERATION_WAIT, .event = event);
}

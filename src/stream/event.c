#include "stream/event.h"

#include "base/error.h"
#include "stream/direct.h"
#include "stream/flight.h"
#include "stream/observer.h"
#include "stream/settle.h"
#include "stream/submit.h"

#include <stdlib.h>

#define BEING_READ ((uintptr_t)1)

axle_status event_create(axle_device *device, bool timed, axle_event **out)
{
    axle_event *event = calloc(1, sizeof *event);
    if (!event)
        return FAIL_NO_MEMORY("an event");
    handle_init(&event->handle, HANDLE_EVENT, &device->handle);
    event->device = device;
    event->timed = timed;
    runtime_ref(device->runtime);
    *out = event;
    return AXLE_OK;
}

void event_destroy(axle_event *event)
{
    axle_runtime *runtime = event->device->runtime;
    marker_unref((struct marker *)atomic_load(&event->current));
    handle_free(&event->handle);
    runtime_unref(runtime);
}

/* The value to swap for, once no reader has it. A reader keeps it for a few instructions. */
static uintptr_t await_unread(const axle_event *event)
{
    uintptr_t current;
    for (int turn = 0;
         (current = atomic_load_explicit(&event->current, memory_order_relaxed)) & BEING_READ;)
        if (++turn < 100)
            cpu_relax();
        else
            nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    return current;
}

struct marker *event_current(axle_event *event)
{
    uintptr_t current;
    do
        current = await_unread(event);
    while (!atomic_compare_exchange_weak(&event->current, &current, current | BEING_READ));
    if (current)
        marker_ref((struct marker *)current);
    atomic_store_explicit(&event->current, current, memory_order_release);
    return (struct marker *)current;
}

/* Takes over one reference, and gives the one to the record before. */
static struct marker *replace_marker(axle_event *event, struct marker *marker)
{
    uintptr_t current;
    do
        current = await_unread(event);
    while (!atomic_compare_exchange_weak(&event->current, &current, (uintptr_t)marker));
    return (struct marker *)current;
}

void event_set(axle_event *event, struct marker *marker)
{
    marker_unref(replace_marker(event, marker));
}

/* After direct_begin. The event gets the record only once that counts as executed. */
static axle_status record_directly(axle_event *event, axle_stream *stream, enum marker_kind kind,
                                   uint64_t position)
{
    flight_count_entry(stream);
    struct marker *marker = marker_take_spare(stream, kind);
    if (!marker) {
        TRY(marker_create(stream, event->timed, &marker));
        marker_ref(marker);
    }
    marker->position = position;
    axle_status status = flight_append_record(stream, marker, position);
    if (status != AXLE_OK) {
        marker_dispose(marker);
        return status;
    }
    direct_count(stream, position, true);
    marker = replace_marker(event, marker);
    if (marker)
        marker_unref_as_owner(stream, marker);
    return AXLE_OK;
}

__attribute__((noinline)) static axle_status record_by_command(axle_event *event,
                                                               axle_stream *stream)
{
    struct marker *marker;
    TRY(submit_record(stream, event->timed, &marker));
    event_set(event, marker);
    return AXLE_OK;
}

axle_status event_record(axle_event *event, axle_stream *stream)
{
    enum marker_kind kind = marker_kind_for(stream, event->timed);
    uint64_t position =
        kind == MARKER_PLAIN || stream_is_observed(stream) ? 0 : direct_begin(stream, true);
    if (position) {
        axle_status status = record_directly(event, stream, kind, position);
        lock_release(&stream->lock);
        if (direct_is_final(status))
            return status;
    }
    return record_by_command(event, stream);
}

static axle_status time_between(struct marker *start, struct marker *end, int64_t *out_ns)
{
    if (!start || !end)
        return FAIL(AXLE_ERROR_INVALID_STATE, "the %s event was never recorded",
                    start ? "end" : "start");
    TRY(marker_refuse_captured(start));
    TRY(marker_refuse_captured(end));
    workers_catch_up();
    if (!settle_if_complete(end) || !settle_if_complete(start))
        return AXLE_NOT_READY;
    TRY(marker_status(start));
    TRY(marker_status(end));
    int64_t elapsed = (int64_t)(end->time - start->time);
    if (start->kind == MARKER_TIMING_EVENT)
        TRY(DEVICE_CALL(start->device, "read its clock", event_elapsed, start->event, end->event,
                        &elapsed));
    *out_ns = elapsed;
    return AXLE_OK;
}

axle_status event_elapsed(axle_event *start, axle_event *end, int64_t *out_ns)
{
    struct marker *first = event_current(start);
    struct marker *second = event_current(end);
    axle_status status = time_between(first, second, out_ns);
    marker_unref(first);
    marker_unref(second);
    return status;
}

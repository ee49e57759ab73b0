#include "stream/flight.h"

#include "base/error.h"
#include "stream/settle.h"

static struct marker *record_after(axle_stream *stream, uint64_t skipped)
{
    lock_acquire(&stream->flight.lock);
    struct marker *marker = flight_list_record_after(&stream->flight, skipped);
    lock_release(&stream->flight.lock);
    return marker;
}

void flight_keep_house(axle_stream *stream)
{
    stream->since_housekeeping = 0;
    struct marker *marker;
    for (bool complete = true;
         complete && (marker = record_after(stream, HOUSEKEEPING_INTERVAL / 2));) {
        complete = settle_by_polling(marker, true);
        marker_unref_as_owner(stream, marker);
    }
}

/* A stream that only waits has no record to poll, so Axle makes one. If it cannot, that only delays
 * the reuse. */
static void record_checkpoint(axle_stream *stream, uint64_t position)
{
    struct marker *marker;
    if (marker_create(stream, false, &marker) != AXLE_OK)
        return;
    marker->position = position - 1;
    if (flight_append_record(stream, marker, position) != AXLE_OK)
        marker_unref(marker);
}

axle_status flight_record(axle_stream *stream, struct marker *marker)
{
    flight_count_entry(stream);
    marker_ref(marker);
    axle_status status = flight_append_record(stream, marker, marker->position);
    if (status != AXLE_OK)
        marker_unref(marker);
    return status;
}

axle_status flight_wait(axle_stream *stream, struct marker *awaited, uint64_t position)
{
    if (flight_count_entry(stream))
        record_checkpoint(stream, position);
    TRY(flight_list_reserve(&stream->flight));
    if (askers_enter(&awaited->stream->askers)) {
        axle_status status = DEVICE_CALL(stream->device, "wait for an event", queue_wait,
                                         stream->queue, awaited->event);
        askers_leave(&awaited->stream->askers);
        TRY(status);
    } else if (marker_has_failed(awaited)) {
        stream_fail(stream, position, marker_status(awaited));
    }
    if (awaited->device != stream->device ||
        atomic_load_explicit(&awaited->stream->follows_peers, memory_order_relaxed))
        atomic_store_explicit(&stream->follows_peers, true, memory_order_relaxed);
    marker_ref(awaited);
    flight_list_append(&stream->flight, (struct flight_entry){awaited, position, true});
    return AXLE_OK;
}

static axle_status finish_queue(const axle_stream *stream)
{
    return stream->device->ops->queue_finish(stream->device->about.handle, stream->queue);
}

void flight_drain(axle_stream *stream, uint64_t position)
{
    axle_status status = finish_queue(stream);
    if (!process_exiting())
        settle_queue(stream, position, status);
}

axle_status flight_finish(axle_stream *stream, uint64_t position)
{
    if (!askers_enter(&stream->askers))
        return AXLE_OK;
    axle_status status = finish_queue(stream);
    bool answered = settle_is_answer(stream, status);
    if (answered && !process_exiting())
        settle_up_to(stream, position, status);
    askers_leave(&stream->askers);
    return answered ? AXLE_OK : device_result(stream->device, status, "finish its work");
}

axle_status flight_poll_queue(axle_stream *stream, uint64_t position)
{
    const axle_device *device = stream->device;
    axle_status status = device->ops->queue_poll(device->about.handle, stream->queue);
    if (status == AXLE_ERROR_UNSUPPORTED)
        return status;
    if (!settle_is_answer(stream, status))
        return AXLE_NOT_READY;
    settle_queue(stream, position, status);
    return AXLE_OK;
}

bool flight_is_empty(axle_stream *stream)
{
    return flight_list_first(&stream->flight) == flight_list_end(&stream->flight);
}

void flight_poll_records(axle_stream *stream)
{
    struct marker *marker;
    for (bool complete = true; complete && (marker = record_after(stream, 0));) {
        complete = settle_listed(marker);
        marker_unref(marker);
    }
}

struct marker *flight_find(axle_stream *stream, uint64_t position)
{
    struct flight_list *flight = &stream->flight;
    struct marker *found = NULL;
    lock_acquire(&flight->lock);
    uint64_t past = flight_list_search(flight, position);
    if (past > flight_list_first(flight)) {
        const struct flight_entry *entry = flight_list_at(flight, past - 1);
        if (!entry->is_wait && entry->marker->position == position)
            marker_ref(found = entry->marker);
    }
    lock_release(&flight->lock);
    return found;
}

void flight_pause_for_capture(void)
{
    atomic_uint exiting = 0;
    process_sleep(&exiting, deadline_after(MILLISECOND));
}

/* False if a foreign capture is in the way. */
static bool try_to_block_on(struct marker *marker)
{
    axle_stream *stream = marker->stream;
    if (marker_is_hidden(marker))
        return false;
    if (!askers_enter(&stream->askers))
        return true;
    bool over = true;
    if (flight_list_has(&stream->flight, marker)) { /* it may have been abandoned */
        axle_status status =
            marker->device->ops->event_wait(marker->device->about.handle, marker->event);
        over = process_exiting() || settle_record(marker, error_as_failure(status), false);
    }
    askers_leave(&stream->askers);
    return over;
}

void flight_block_on(struct marker *marker)
{
    while (!process_exiting() && !try_to_block_on(marker))
        flight_pause_for_capture();
}

bool flight_abandon(axle_stream *stream, uint64_t position)
{
    bool sees = true;
    for (struct marker *marker; sees && (marker = record_after(stream, 0));) {
        sees = !process_exiting() && try_to_block_on(marker);
        marker_unref(marker);
    }
    struct flight_list *flight = &stream->flight;
    uint64_t seen = progress_value(stream->completed);
    if (seen < position) {
        atomic_store(&stream->abandoned, true);
        stream_fail(stream, seen + 1,
                    FAIL(AXLE_ERROR_INVALID_STATE,
                         "it was released during a foreign capture, before its earlier work was "
                         "seen to end; the modules that are loaded now will stay loaded"));
        lock_acquire(&flight->lock); /* their events may be in use for ever, for all we know */
        for (uint64_t i = flight_list_first(flight); i < flight_list_end(flight); i++)
            marker_ref(flight_list_at(flight, i)->marker);
        lock_release(&flight->lock);
    }
    settle_queue(stream, position, AXLE_OK);
    return seen >= position;
}

/* Always the oldest, since someone may yet ask for it while the watcher is blocked. */
static struct marker *next_to_watch(axle_stream *stream)
{
    lock_acquire(&stream->flight.lock);
    struct marker *marker = NULL;
    if (!progress_reached(stream->completed, stream->watch_until) && !process_exiting())
        marker = flight_list_record_after(&stream->flight, 0);
    if (!marker)
        stream->watch_until = 0;
    lock_release(&stream->flight.lock);
    return marker;
}

static enum task_result run_watcher(struct task *task)
{
    axle_stream *stream = CONTAINER_OF(task, axle_stream, watcher);
    axle_runtime *runtime = stream->device->runtime;
    for (struct marker *marker; (marker = next_to_watch(stream));) {
        flight_block_on(marker);
        marker_unref(marker);
    }
    stream_unref(stream);
    runtime_unref(runtime);
    return TASK_DONE;
}

void flight_watch(const struct marker *marker)
{
    axle_stream *stream = marker->stream;
    lock_acquire(&stream->flight.lock);
    bool starts = !stream->watch_until;
    if (stream->watch_until < marker->position)
        stream->watch_until = marker->position;
    lock_release(&stream->flight.lock);
    if (!starts)
        return;
    stream_ref(stream);
    runtime_ref(marker->device->runtime);
    stream->watcher = (struct task){.lane = LANE_WAITING, .run = run_watcher};
    workers_submit(&stream->watcher);
}

#include "stream/flight.h"

#include "base/error.h"

#include <stdio.h>

/* A stream that is never synced must still get its events back. After this many markers Axle
 * records one of its own, and polls its earlier ones. */
enum {
    CHECKPOINT_INTERVAL = 64
};

static struct marker *marker_of(struct link *link)
{
    return CONTAINER_OF(link, struct marker, link);
}

static axle_status poll_driver(const struct marker *marker)
{
    return marker->device->ops->event_poll(marker->device->about.handle, marker->event);
}

/* The driver's failure lies just past the last record that it says went well. */
static uint64_t locate_failure(const axle_stream *stream, const struct list *finished)
{
    uint64_t good = progress_value(stream->completed);
    LIST_FOR_EACH (link, finished) {
        const struct marker *marker = marker_of(link);
        if (marker->awaited)
            continue;
        if (poll_driver(marker) != AXLE_OK)
            break;
        good = marker->position;
    }
    return good + 1;
}

/* The driver has answered for `last`, or for its whole queue if that is NULL. */
static void settle(axle_stream *stream, struct marker *last, uint64_t position, axle_status status)
{
    struct list finished = {0};
    lock_acquire(&stream->flight_lock);
    if (!last || last->in_flight) {
        while (stream->flight.first && (!last || last->in_flight)) {
            struct link *link = list_pop(&stream->flight);
            marker_of(link)->in_flight = false;
            list_append(&finished, link);
        }
        /* The failure is published first, so that no one takes this position for a success. */
        if (status != AXLE_OK) {
            char words[MESSAGE_SIZE];
            snprintf(words, sizeof words, "%s", axle_last_error());
            uint64_t failed_at = locate_failure(stream, &finished);
            error_set("%s", words);
            stream_fail(stream, failed_at < position ? failed_at : position, status);
        }
        progress_raise(stream->completed, position);
    }
    lock_release(&stream->flight_lock);
    for (struct link *link; (link = list_pop(&finished));)
        marker_unref(marker_of(link));
}

static bool poll_and_settle(struct marker *marker)
{
    axle_status status = poll_driver(marker);
    if (status == AXLE_NOT_READY)
        return false;
    settle(marker->stream, marker, marker->position,
           device_result(marker->device, status, "finish its work"));
    return true;
}

/* Takes over a reference. */
static void push(axle_stream *stream, struct marker *marker)
{
    lock_acquire(&stream->flight_lock);
    marker->in_flight = true;
    list_append(&stream->flight, &marker->link);
    lock_release(&stream->flight_lock);
}

static axle_status record(axle_stream *stream, struct marker *marker)
{
    TRY(DEVICE_CALL(stream->device, "record an event", queue_record, stream->channel.queue,
                    marker->event));
    marker_ref(marker);
    push(stream, marker);
    return AXLE_OK;
}

static struct marker *oldest_checkpoint(axle_stream *stream)
{
    lock_acquire(&stream->flight_lock);
    struct link *link = stream->flight.first;
    while (link && !marker_of(link)->checkpoint)
        link = link->next;
    if (link)
        marker_ref(marker_of(link));
    lock_release(&stream->flight_lock);
    return link ? marker_of(link) : NULL;
}

/* Comes before the command at position. A checkpoint that cannot be made only delays the reuse. */
static void keep_house(axle_stream *stream, uint64_t position)
{
    if (++stream->since_checkpoint < CHECKPOINT_INTERVAL)
        return;
    stream->since_checkpoint = 0;
    struct marker *marker;
    for (bool complete = true; complete && (marker = oldest_checkpoint(stream));) {
        complete = poll_and_settle(marker);
        marker_unref(marker);
    }
    if (marker_create(stream, false, &marker) == AXLE_OK) {
        marker->position = position - 1;
        marker->checkpoint = true;
        record(stream, marker);
        marker_unref(marker);
    }
}

axle_status flight_record(axle_stream *stream, struct marker *marker)
{
    keep_house(stream, marker->position);
    return record(stream, marker);
}

axle_status flight_wait(axle_stream *stream, struct marker *awaited, uint64_t position)
{
    keep_house(stream, position);
    struct marker *keeper;
    TRY(marker_pool_take(stream->device, MARKER_PLAIN, &keeper));
    axle_status status = DEVICE_CALL(stream->device, "wait for an event", queue_wait,
                                     stream->channel.queue, awaited->event);
    if (status != AXLE_OK) {
        marker_unref(keeper);
        return status;
    }
    marker_ref(awaited);
    keeper->awaited = awaited;
    keeper->position = position;
    push(stream, keeper);
    return AXLE_OK;
}

void flight_drain(axle_stream *stream, uint64_t position)
{
    axle_status status = channel_drain(&stream->channel, stream->device);
    if (!process_exiting())
        settle(stream, NULL, position, status);
}

struct marker *flight_find(axle_stream *stream, uint64_t position)
{
    struct marker *found = NULL;
    lock_acquire(&stream->flight_lock);
    for (struct link *link = stream->flight.last; link && marker_of(link)->position >= position;
         link = link->previous)
        if (marker_of(link)->position == position && !marker_of(link)->awaited)
            found = marker_of(link);
    if (found)
        marker_ref(found);
    lock_release(&stream->flight_lock);
    return found;
}

bool flight_poll(struct marker *marker)
{
    return marker_is_with_driver(marker) ? poll_and_settle(marker) : marker_is_complete(marker);
}

void flight_block_on(struct marker *marker)
{
    axle_status status = DEVICE_CALL(marker->device, "finish its work", event_wait, marker->event);
    if (!process_exiting())
        settle(marker->stream, marker, marker->position, status);
}

static enum task_result run_watcher(struct task *task)
{
    struct marker *marker = CONTAINER_OF(task, struct marker, watcher);
    axle_runtime *runtime = marker->device->runtime;
    if (!marker_is_complete(marker))
        flight_block_on(marker);
    marker_unref(marker);
    runtime_unref(runtime);
    return TASK_DONE;
}

void flight_watch(struct marker *marker)
{
    if (atomic_exchange(&marker->watched, true))
        return;
    marker_ref(marker);
    runtime_ref(marker->device->runtime);
    marker->watcher = (struct task){.lane = LANE_WAITING, .run = run_watcher};
    workers_submit(&marker->watcher);
}

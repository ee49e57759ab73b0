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
static uint64_t locate_failure(const axle_stream *stream, const struct list *finished,
                               const struct marker *failed)
{
    char words[MESSAGE_SIZE]; /* the polls overwrite them */
    snprintf(words, sizeof words, "%s", axle_last_error());
    uint64_t good = progress_value(stream->completed);
    LIST_FOR_EACH (link, finished) {
        const struct marker *marker = marker_of(link);
        if (marker->awaited)
            continue;
        if (marker == failed || poll_driver(marker) != AXLE_OK)
            break;
        good = marker->position > good ? marker->position : good;
    }
    error_set("%s", words);
    return good + 1;
}

/* Takes in the driver's answer for `last`, or for its whole queue if that is NULL. */
static void settle(axle_stream *stream, struct marker *last, uint64_t position, axle_status answer)
{
    axle_status status = device_result(stream->device, answer, "finish its work");
    struct list finished = {0};
    bool failed = false;
    lock_acquire(&stream->flight_lock);
    if (!last || last->in_flight) {
        while (stream->flight.first && (!last || last->in_flight)) {
            struct link *link = list_pop(&stream->flight);
            marker_of(link)->in_flight = false;
            list_append(&finished, link);
        }
        /* The failure is published first, so that no one takes this position for a success. */
        if (status != AXLE_OK)
            failed = stream_set_failure(stream, locate_failure(stream, &finished, last), status);
        progress_raise(stream->completed, position);
    }
    lock_release(&stream->flight_lock);
    if (failed)
        stream_log_failure(stream);
    for (struct link *link; (link = list_pop(&finished));)
        marker_unref(marker_of(link));
}

static bool poll_and_settle(struct marker *marker)
{
    axle_status status = poll_driver(marker);
    if (status == AXLE_NOT_READY)
        return false;
    settle(marker->stream, marker, marker->position, status);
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
    TRY(DEVICE_CALL(stream->device, "record an event", queue_record, stream->queue, marker->event));
    marker_ref(marker);
    push(stream, marker);
    return AXLE_OK;
}

/* Under the flight lock: a reference to the oldest record, or to the oldest checkpoint, or NULL. */
static struct marker *oldest(const axle_stream *stream, bool checkpoint)
{
    LIST_FOR_EACH (link, &stream->flight) {
        struct marker *marker = marker_of(link);
        if (checkpoint ? marker->checkpoint : !marker->awaited) {
            marker_ref(marker);
            return marker;
        }
    }
    return NULL;
}

static struct marker *oldest_checkpoint(axle_stream *stream)
{
    lock_acquire(&stream->flight_lock);
    struct marker *marker = oldest(stream, true);
    lock_release(&stream->flight_lock);
    return marker;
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
    axle_status status =
        DEVICE_CALL(stream->device, "wait for an event", queue_wait, stream->queue, awaited->event);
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
    axle_status status =
        stream->device->ops->queue_finish(stream->device->about.handle, stream->queue);
    if (!process_exiting())
        settle(stream, NULL, position, status);
}

bool flight_poll_queue(axle_stream *stream, uint64_t position)
{
    axle_status status =
        stream->device->ops->queue_poll(stream->device->about.handle, stream->queue);
    if (status != AXLE_NOT_READY)
        settle(stream, NULL, position, status);
    return status != AXLE_NOT_READY;
}

bool flight_is_empty(axle_stream *stream)
{
    lock_acquire(&stream->flight_lock);
    bool empty = !stream->flight.first;
    lock_release(&stream->flight_lock);
    return empty;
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
    axle_status status =
        marker->device->ops->event_wait(marker->device->about.handle, marker->event);
    if (!process_exiting())
        settle(marker->stream, marker, marker->position, status);
}

/* Always the oldest, since someone may yet ask for it while the watcher is blocked. */
static struct marker *next_to_watch(axle_stream *stream)
{
    lock_acquire(&stream->flight_lock);
    struct marker *marker = NULL;
    if (!progress_reached(stream->completed, stream->watch_until) && !process_exiting())
        marker = oldest(stream, false);
    if (!marker)
        stream->watch_until = 0;
    lock_release(&stream->flight_lock);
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
    lock_acquire(&stream->flight_lock);
    bool starts = !stream->watch_until;
    if (stream->watch_until < marker->position)
        stream->watch_until = marker->position;
    lock_release(&stream->flight_lock);
    if (!starts)
        return;
    stream_ref(stream);
    runtime_ref(marker->device->runtime);
    stream->watcher = (struct task){.lane = LANE_WAITING, .run = run_watcher};
    workers_submit(&stream->watcher);
}

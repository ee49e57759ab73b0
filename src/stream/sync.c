#include "stream/sync.h"

#include "base/error.h"
#include "stream/execute.h"
#include "stream/flight.h"
#include "stream/host_queue.h"
#include "stream/submit.h"

#include <stdlib.h>

static axle_status would_deadlock(const char *what)
{
    return FAIL(AXLE_ERROR_WOULD_DEADLOCK, "a host function cannot wait for %s", what);
}

/* Backends have no timed wait, so for that a worker waits and we wait for the worker. */
static void ask_driver(struct marker *marker, uint64_t deadline)
{
    if (deadline == NO_DEADLINE) {
        if (marker_is_with_driver(marker))
            flight_block_on(marker);
    } else if (!flight_poll(marker) && !deadline_passed(deadline)) {
        flight_watch(marker);
    }
}

/* position is covered, by `marker` if that is not NULL. Gives no failure of the stream's. */
static axle_status wait_for(axle_stream *stream, uint64_t position, struct marker *marker,
                            uint64_t deadline)
{
    if (progress_reached(stream->completed, position))
        return AXLE_OK;
    if (!stream->has_queue) {
        if (deadline == NO_DEADLINE)
            host_queue_help(stream, position);
    } else {
        TRY(progress_wait(&stream->executed, position, deadline));
        struct marker *found = marker ? NULL : flight_find(stream, position);
        if (marker || found)
            ask_driver(marker ? marker : found, deadline);
        marker_unref(found);
    }
    return progress_wait(stream->completed, position, deadline);
}

axle_status sync_stream(axle_stream *stream, uint64_t deadline)
{
    uint64_t position = stream_queued(stream);
    if (progress_reached(stream->completed, position))
        return stream_status_at(stream, position);
    if (stream == execute_calling_stream())
        return would_deadlock("its own stream");
    workers_catch_up();

    /* A host function may release the stream, and the runtime with it, while we wait. */
    axle_runtime *runtime = stream->has_queue ? stream->device->runtime : NULL;
    if (runtime)
        runtime_ref(runtime);
    stream_ref(stream);
    axle_status status = stream_cover(stream, deadline, deadline, &position);
    if (status == AXLE_OK)
        status = wait_for(stream, position, NULL, deadline);
    if (status == AXLE_OK)
        status = stream_status_at(stream, position);
    stream_unref(stream);
    if (runtime)
        runtime_unref(runtime);
    return status;
}

axle_status sync_marker(struct marker *marker, uint64_t deadline)
{
    if (marker->stream == execute_calling_stream() && !marker_is_complete(marker))
        return would_deadlock("an event that is queued behind it");
    workers_catch_up();
    TRY(wait_for(marker->stream, marker->position, marker, deadline));
    return marker_status(marker);
}

struct point {
    axle_stream *stream;
    uint64_t position;
    bool fixed;
};

/* Takes a reference to each. */
static axle_status list_busy_streams(axle_device *device, struct point **out, size_t *out_count)
{
    size_t count = 0;
    size_t room = 0;
    struct point *points = NULL;
    axle_status status = AXLE_OK;
    lock_acquire(&device->streams_lock);
    LIST_FOR_EACH (link, &device->streams) {
        axle_stream *stream = CONTAINER_OF(link, axle_stream, link);
        if (!stream_is_busy(stream))
            continue;
        if (count == room) {
            room = room ? 2 * room : 16;
            struct point *grown = realloc(points, room * sizeof *points);
            if (!grown) {
                status = FAIL_NO_MEMORY("a list of streams");
                break;
            }
            points = grown;
        }
        stream_ref(stream);
        points[count++].stream = stream;
    }
    lock_release(&device->streams_lock);
    *out = points;
    *out_count = count;
    return status;
}

axle_status sync_device(axle_device *device, uint64_t deadline)
{
    const axle_stream *calling = execute_calling_stream();
    if (calling && calling->device == device)
        return would_deadlock("its own device");
    workers_catch_up();

    struct point *points;
    size_t count;
    runtime_ref(device->runtime);
    axle_status status = list_busy_streams(device, &points, &count);
    /* All positions are fixed first, so that work queued during the wait is not waited for. Streams
     * that another thread has locked come last. */
    for (size_t i = 0; i < count; i++)
        points[i].fixed =
            stream_cover(points[i].stream, 0, deadline, &points[i].position) == AXLE_OK;
    for (size_t i = 0; i < count && status == AXLE_OK; i++)
        if (!points[i].fixed)
            status = stream_cover(points[i].stream, deadline, deadline, &points[i].position);
    for (size_t i = 0; i < count && status == AXLE_OK; i++)
        status = wait_for(points[i].stream, points[i].position, NULL, deadline);
    for (size_t i = 0; i < count; i++)
        stream_unref(points[i].stream);
    free(points);
    if (status == AXLE_OK && device_is_lost(device))
        status = FAIL(AXLE_ERROR_DEVICE_LOST, "%s is lost", device->name);
    runtime_unref(device->runtime);
    return status;
}

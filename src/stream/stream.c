#include "stream/stream.h"

#include "base/error.h"
#include "stream/observer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static enum lane lane_for(const axle_device *device, int32_t priority)
{
    if (!device_is_host(device) || device_has_queues(device))
        return LANE_WAITING;
    return (enum lane)(LANE_NORMAL - priority);
}

static axle_status allocate(axle_device *device, const axle_stream_options *options,
                            axle_stream **out)
{
    axle_stream *stream = aligned_alloc(_Alignof(axle_stream), sizeof *stream);
    char *label = strdup(options->label ? options->label : "");
    if (!stream || !label) {
        free(label);
        free(stream);
        return FAIL_NO_MEMORY("a stream");
    }
    memset(stream, 0, sizeof *stream);
    handle_init(&stream->handle, HANDLE_STREAM, &device->handle);
    stream->device = device;
    stream->has_queue = device_has_queues(device);
    stream->priority = options->priority;
    stream->label = label;
    stream->observer = device->runtime->observer;
    stream->completed = stream->has_queue ? &stream->driver_progress : &stream->executed;
    stream->task.lane = lane_for(device, options->priority);
    atomic_init(&stream->refs, 1);
    atomic_init(&stream->failed_at, NEVER_FAILED);
    command_buffer_init(&stream->buffer);
    *out = stream;
    return AXLE_OK;
}

static axle_status create(axle_device *device, const axle_stream_options *options,
                          void *const *native, axle_stream **out)
{
    axle_stream *stream;
    TRY(allocate(device, options, &stream));
    stream->adopted = native != NULL;
    atomic_init(&stream->sharing, native ? SHARING_HANDLE : 0);
    axle_status status = workers_reserve();
    if (status == AXLE_OK) {
        status = native ? device_adopt_queue(device, *native, &stream->queue)
                        : device_create_queue(device, options->priority, &stream->queue);
        if (status == AXLE_OK && stream_is_observed(stream) &&
            (status = stream->observer->created(stream)) != AXLE_OK)
            device_destroy_queue(device, stream->queue);
        if (status != AXLE_OK)
            workers_unreserve();
    }
    if (status != AXLE_OK) {
        stream_unref(stream);
        return status;
    }
    runtime_ref(device->runtime);
    lock_acquire(&device->streams_lock);
    stream->id = device->streams_created++;
    list_append(&device->streams, &stream->link);
    lock_release(&device->streams_lock);
    *out = stream;
    return AXLE_OK;
}

axle_status stream_create(axle_device *device, const axle_stream_options *options,
                          void *const *native, axle_stream **out)
{
    axle_status status = atomic_fetch_add(&device->streams_held, 1) < AXLE_MAX_STREAMS
                             ? create(device, options, native, out)
                             : FAIL(AXLE_ERROR_LIMIT, "%s has %d streams, which is the limit",
                                    device->name, AXLE_MAX_STREAMS);
    if (status != AXLE_OK)
        atomic_fetch_sub(&device->streams_held, 1);
    return status;
}

void stream_unref(axle_stream *stream)
{
    if (!ref_drop(&stream->refs))
        return;
    command_buffer_finish(&stream->buffer);
    free(stream->flight.entries);
    free(stream->failure_message);
    free(stream->label);
    handle_free(&stream->handle);
}

bool stream_ask_if_captured(axle_stream *stream)
{
    if (!stream_is_shared(stream) || !askers_enter(&stream->askers))
        return false;
    bool captured = stream_is_captured(stream);
    askers_leave(&stream->askers);
    return captured;
}

bool stream_set_failure(axle_stream *stream, uint64_t position, axle_status status)
{
    if (*stream->label)
        error_set("stream \"%s\" of %s failed: %s", stream->label, stream->device->name,
                  axle_last_error());
    else
        error_set("stream %" PRIu64 " of %s failed: %s", stream->id, stream->device->name,
                  axle_last_error());
    /* The driver may report a failure that came before one that the host has seen. No sync has
     * given the later one, since its position is not complete. */
    lock_acquire(&stream->failure_lock);
    bool first = !stream_failed_by(stream, position);
    if (first) {
        free(stream->failure_message);
        stream->failure_message = strdup(axle_last_error());
        stream->failure = status;
        atomic_store(&stream->failed_at, position);
    }
    lock_release(&stream->failure_lock);
    return first;
}

void stream_log_failure(const axle_stream *stream)
{
    log_write(&stream->device->runtime->log, AXLE_LOG_ERROR, "%s", axle_last_error());
}

void stream_fail(axle_stream *stream, uint64_t position, axle_status status)
{
    if (stream_set_failure(stream, position, status))
        stream_log_failure(stream);
}

axle_status stream_report_failure(axle_stream *stream)
{
    lock_acquire(&stream->failure_lock);
    axle_status status =
        FAIL(stream->failure, "%s",
             stream->failure_message ? stream->failure_message : "the stream has failed");
    lock_release(&stream->failure_lock);
    return status;
}

axle_status stream_refuse_reentry(void)
{
    return FAIL(AXLE_ERROR_WOULD_DEADLOCK,
                "a native command cannot use its stream other than by the vendor's handle");
}

#include "stream/stream.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>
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
    handle_init(&stream->handle, HANDLE_STREAM);
    stream->device = device;
    stream->has_queue = device_has_queues(device);
    stream->priority = options->priority;
    stream->label = label;
    stream->completed = stream->has_queue ? &stream->driver_progress : &stream->executed;
    stream->task.lane = lane_for(device, options->priority);
    atomic_init(&stream->refs, 1);
    atomic_init(&stream->failed_at, NEVER_FAILED);
    command_buffer_init(&stream->buffer);
    *out = stream;
    return AXLE_OK;
}

axle_status stream_create(axle_device *device, const axle_stream_options *options, axle_stream **out)
{
    axle_stream *stream;
    TRY(allocate(device, options, &stream));
    axle_status status = workers_reserve();
    if (status == AXLE_OK) {
        status = channel_init(&stream->channel, device, options->priority);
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

void stream_unref(axle_stream *stream)
{
    if (!ref_drop(&stream->refs))
        return;
    command_buffer_finish(&stream->buffer);
    free(stream->failure_message);
    free(stream->label);
    free(stream);
}

static char *word_failure(const axle_stream *stream)
{
    char *message;
    int length = *stream->label
                     ? asprintf(&message, "stream \"%s\" of %s failed: %s", stream->label,
                                stream->device->name, axle_last_error())
                     : asprintf(&message, "stream %" PRIu64 " of %s failed: %s", stream->id,
                                stream->device->name, axle_last_error());
    return length < 0 ? NULL : message;
}

void stream_fail(axle_stream *stream, uint64_t position, axle_status status)
{
    lock_acquire(&stream->failure_lock);
    bool first = !stream_has_failed(stream);
    if (first) {
        stream->failure = status;
        stream->failure_message = word_failure(stream);
    }
    /* The driver may report a failure that came before one that the host has seen. */
    if (!stream_failed_by(stream, position))
        atomic_store(&stream->failed_at, position);
    lock_release(&stream->failure_lock);
    if (first && stream->failure_message)
        log_write(&stream->device->runtime->log, AXLE_LOG_ERROR, "%s", stream->failure_message);
}

axle_status stream_report_failure(const axle_stream *stream)
{
    return FAIL(stream->failure, "%s",
                stream->failure_message ? stream->failure_message : "the stream has failed");
}

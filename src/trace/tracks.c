#include "trace/tracks.h"

#include "stream/execute.h"
#include "stream/marker.h"
#include "trace/tracer.h"

#include <stdlib.h>
#include <string.h>

/* Slices that wait for drivers. Each holds two of a driver's events. */
#define MOST_UNREAD 65536

void tracks_describe_copy(const struct copy *copy, axle_trace_record *record)
{
    const axle_device *dst = copy->dst.device;
    const axle_device *src = copy->src.device;
    record->bytes = copy->extent[0] * copy_row_count(copy);
    record->source = src ? src->name : "host";
    record->destination = dst ? dst->name : "host";
    if (dst && src && !transfer_can_submit(dst, copy) && !transfer_can_submit(src, copy))
        record->flags |= AXLE_TRACE_STAGED;
}

static const struct {
    uint8_t kind;
    char name[15];
} kinds[] = {
    [COMMAND_LAUNCH] = {AXLE_TRACE_KERNEL, ""},
    [COMMAND_COPY] = {AXLE_TRACE_COPY, "copy"},
    [COMMAND_FILL] = {AXLE_TRACE_FILL, "fill"},
    [COMMAND_RECORD] = {AXLE_TRACE_RECORD, "record"},
    [COMMAND_WAIT] = {AXLE_TRACE_WAIT, "wait"},
    [COMMAND_CALL] = {AXLE_TRACE_HOST_FUNCTION, "host function"},
    [COMMAND_FREE] = {AXLE_TRACE_FREE, "free"},
    [COMMAND_REPLAY] = {AXLE_TRACE_REPLAY, "replay"},
    [COMMAND_TURN] = {AXLE_TRACE_NATIVE, "native command"},
    [COMMAND_RANGE] = {AXLE_TRACE_RANGE, ""},
};

static const char *name_of(const struct command *command)
{
    return command->kind == COMMAND_LAUNCH  ? command->launch.kernel->info.name
           : command->kind == COMMAND_RANGE ? command->range
                                            : kinds[command->kind].name;
}

static void describe(const axle_stream *stream, const struct command *command, const char *name,
                     struct slice *slice)
{
    span_init(&slice->span, kinds[command->kind].kind, name);
    axle_trace_record *record = &slice->span.record;
    record->device = stream->device->name;
    record->stream = stream->track_number;
    record->number = progress_value(&stream->executed) + 1;
    slice->status = AXLE_OK;
    slice->marker = command_marker(command);
    if (slice->marker)
        marker_ref(slice->marker);
    if (command->kind == COMMAND_LAUNCH) {
        memcpy(record->grid, command->launch.shape.grid, sizeof record->grid);
        memcpy(record->block, command->launch.shape.block, sizeof record->block);
    } else if (command->kind == COMMAND_COPY) {
        tracks_describe_copy(&command->copy, record);
    } else if (command->kind == COMMAND_FILL) {
        record->bytes = command->fill.size;
    } else if (command->kind == COMMAND_FREE) {
        record->bytes = command->allocation->size;
    }
}

/* One that outlives the command, and so has a copy of its name. NULL if it is dropped. */
__attribute__((noinline)) static struct slice *create_slice(const struct track *track,
                                                            const struct command *command)
{
    const axle_stream *stream = track->stream;
    struct tracer *tracer = track->tracer;
    const char *name = name_of(command);
    size_t length = strnlen(name, AXLE_TRACE_MAX_NAME);
    bool has_room = !stream->has_queue || atomic_load(&tracer->timekeeper.unread) < MOST_UNREAD;
    struct slice *slice = has_room ? calloc(1, sizeof *slice + length + 1) : NULL;
    if (!slice) {
        atomic_fetch_add(&tracer->buffer.dropped, 1);
        return NULL;
    }
    bool is_borrowed = name != kinds[command->kind].name;
    describe(stream, command, is_borrowed ? memcpy(slice + 1, name, length) : name, slice);
    if (stream->has_queue)
        atomic_fetch_add(&tracer->timekeeper.unread, 1);
    if (stream->has_queue && !track->clock && !command_runs_on_host(stream->device, command))
        slice->span.record.flags |= AXLE_TRACE_ESTIMATED;
    return slice;
}

__attribute__((noinline)) static void begin(axle_stream *stream, const struct command *command)
{
    struct track *track = stream->track;
    if (track->depth++ >= MOST_DEPTH) {
        atomic_fetch_add(&track->tracer->buffer.dropped, 1);
        return;
    }
    struct slice *slice = &track->leaf;
    if (!stream->has_queue && is_leaf(kinds[command->kind].kind))
        describe(stream, command, name_of(command), slice);
    else
        slice = create_slice(track, command);
    track->open[track->depth - 1] = slice;
    if (slice && stream->has_queue) {
        /* A wait, and anything that the host times, begins when the command before it ends. */
        moments_add(track, slice, &slice->begin,
                    track->clock && command->kind != COMMAND_WAIT &&
                        !command_runs_on_host(stream->device, command));
    } else if (slice) {
        slice->span.record.begin_ns = quick_clock_now(&track->host_clock);
        buffer_open(&track->tracer->buffer, &slice->span);
    }
}

__attribute__((noinline)) static void end_slice(struct track *track, struct slice *slice,
                                                bool stamped)
{
    if (slice && track->stream->has_queue) {
        moments_add(track, slice, &slice->end, stamped);
    } else if (slice) {
        uint64_t now = quick_clock_now(&track->host_clock);
        if (slice->marker)
            track->host_clock.latest = moments_end_at(track, slice, now);
        else
            buffer_close(&track->tracer->buffer, &slice->span, now, slice->status);
        if (slice != &track->leaf)
            free(slice);
    }
}

static struct slice *pop(struct track *track)
{
    return --track->depth < MOST_DEPTH ? track->open[track->depth] : NULL;
}

static void end(axle_stream *stream, const struct command *command, axle_status status)
{
    struct slice *slice = pop(stream->track);
    if (!slice || tracer_is_inherited(stream->track->tracer))
        return;
    slice->status = status;
    if (status == AXLE_OK && slice->marker && stream_has_failed(stream))
        slice->status = stream_report_failure(stream);
    end_slice(stream->track, slice,
              stream->has_queue && status == AXLE_OK &&
                  !command_runs_on_host(stream->device, command));
}

__attribute__((cold)) static void pass(axle_stream *stream, const struct command *command)
{
    struct track *track = stream->track;
    if (command->kind == COMMAND_RECORD) {
        if (!command->marker->is_cover && !command->marker->orders_only)
            end_slice(track, create_slice(track, command),
                      !command_runs_on_host(stream->device, command));
        return;
    }
    bool counts = !stream_is_captured(stream);
    if (counts && command->range)
        begin(stream, command);
    else if (counts && track->depth)
        end_slice(track, pop(track), true);
    free(command->range);
}

__attribute__((cold)) static void elide(axle_stream *stream, const struct command *command)
{
    struct slice *slice = create_slice(stream->track, command);
    if (slice && stream->has_queue) {
        moments_add(stream->track, slice, &slice->end, false);
    } else if (slice) { /* the track's clock is the runner's */
        moments_end_at(stream->track, slice, clock_now());
        free(slice);
    }
}

__attribute__((cold)) static axle_status created(axle_stream *stream)
{
    struct tracer *tracer = stream->device->runtime->tracer;
    struct track *track = stream->track = calloc(1, sizeof *track);
    if (!track)
        return FAIL_NO_MEMORY("a stream's trace");
    track->tracer = tracer;
    track->stream = stream;
    stream->track_number = atomic_fetch_add(&tracer->stream_count, 1) + 1;
    if (device_is_native(stream->device, AXLE_CAPABILITY_TIMING)) {
        lock_acquire(&tracer->timekeeper.clocks_lock);
        track->clock = device_clock_of(&tracer->timekeeper.clocks, stream->device);
        lock_release(&tracer->timekeeper.clocks_lock);
    }
    uint64_t now = clock_now();
    buffer_put(&tracer->buffer, &(axle_trace_record){.kind = AXLE_TRACE_STREAM,
                                                     .begin_ns = now,
                                                     .end_ns = now,
                                                     .name = stream->label,
                                                     .device = stream->device->name,
                                                     .stream = stream->track_number});
    return AXLE_OK;
}

__attribute__((cold)) static void retired(axle_stream *stream)
{
    while (stream->track->depth) /* ranges that were never ended */
        end_slice(stream->track, pop(stream->track), false);
    moments_finish(stream->track);
}

const struct observer tracks_observer = {created, retired, begin, end, pass, elide};

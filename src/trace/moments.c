#include "trace/moments.h"

#include "stream/flight.h"
#include "stream/place.h"
#include "stream/settle.h"
#include "trace/tracer.h"

#include <stdlib.h>

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static struct timekeeper *keeper_of(const struct track *track)
{
    return &track->tracer->timekeeper;
}

static void unref_stamp(struct marker *stamp)
{
    if (stamp && marker_drop(stamp))
        marker_pool_return(stamp);
}

/* Nothing tells of the start of a foreign capture. Where it hides events, only the thread that is
 * queuing can be sure that there is none (V4). */
static bool anyone_may_ask(const axle_stream *stream)
{
    return !stream_is_shared(stream) ||
           !device_has_flag(stream->device, AXLE_BACKEND_DEVICE_CAPTURE_HIDES_EVENTS);
}

/* AXLE_NOT_READY unless the driver says how it ended. */
static axle_status ask(axle_stream *stream, const struct marker *stamp, bool blocks)
{
    if (!askers_enter(&stream->askers))
        return AXLE_NOT_READY;
    const axle_backend *ops = stream->device->ops;
    axle_status status =
        (blocks ? ops->event_wait : ops->event_poll)(stream->device->about.handle, stamp->event);
    askers_leave(&stream->askers);
    return settle_is_answer(stream, status) ? status : AXLE_NOT_READY;
}

/* Gives the end, which for a wait is not before its record. */
static uint64_t end_slice(struct track *track, struct slice *slice, uint64_t time)
{
    axle_trace_record *record = &slice->span.record;
    struct marker *marker = slice->marker;
    if (marker && record->kind != AXLE_TRACE_WAIT) {
        atomic_store(&marker->passed_at, time);
    } else if (marker && atomic_load(&marker->passed_at)) {
        buffer_withdraw(&track->tracer->buffer, &slice->span);
        record->awaited_device = marker->device->name;
        record->awaited_stream = marker->stream->track_number;
        record->awaited_ns = atomic_load(&marker->passed_at);
        time = later(time, record->awaited_ns);
    }
    if (!record->begin_ns) /* a viewer must have met the slice when an arrow leaves it */
        record->begin_ns = time - 1;
    buffer_close(&track->tracer->buffer, &slice->span, time, slice->status);
    marker_unref(marker);
    return time;
}

/* The functions from here to read_track run under the timekeeper's lock. */

/* A command's length comes from its two stamps, so no change of the anchor gets into it. */
static uint64_t time_of(struct track *track, const struct moment *moment)
{
    const struct slice *slice = moment->slice;
    int64_t elapsed;
    if (!moment->stamp)
        return moment->time;
    if (!track->clock)
        return clock_now();
    if (moment == &slice->end && slice->begin.stamp && is_leaf(slice->span.record.kind) &&
        device_clock_elapsed(slice->begin.stamp, moment->stamp, &elapsed))
        return slice->span.record.begin_ns + (uint64_t)(elapsed > 0 ? elapsed : 0);
    return device_clock_read(track->clock, moment->stamp, moment->time, clock_now());
}

/* For a stamp that is known to be complete. A failure sticks from the last record that went well,
 * so only the stamp can tell on which side of it a command lies. */
static axle_status outcome_of(axle_stream *stream, const struct moment *moment)
{
    if (!moment->stamp || !stream_failed_by(stream, moment->position))
        return AXLE_OK;
    axle_status status =
        anyone_may_ask(stream) ? ask(stream, moment->stamp, false) : AXLE_NOT_READY;
    return status == AXLE_NOT_READY ? stream_report_failure(stream) : status;
}

static struct moment *first_moment(const struct track *track)
{
    return (struct moment *)track->moments.first;
}

/* NOLINTBEGIN(misc-no-recursion): the depth is that of a chain of streams */

static void read_first(struct track *track, axle_status status);

static bool lacks_record(const struct slice *slice)
{
    return slice->span.record.kind == AXLE_TRACE_WAIT && slice->marker &&
           !atomic_load(&slice->marker->passed_at) && slice->marker->stream->has_queue;
}

/* A wait has ended well, so all up to its record is complete, whatever the host has seen. */
static void read_up_to(const struct marker *record)
{
    struct track *track = record->stream->track;
    while (track && first_moment(track) && first_moment(track)->position <= record->position &&
           !atomic_load(&record->passed_at) && !atomic_load(&record->stream->abandoned))
        read_first(track, outcome_of(record->stream, first_moment(track)));
}

static void read_first(struct track *track, axle_status status)
{
    struct moment *moment = (struct moment *)list_pop(&track->moments);
    if (!track->moments.first)
        list_remove(&keeper_of(track)->tracks, &track->link);
    struct slice *slice = moment->slice;
    /* No two at once, or a viewer could not tell which slice an arrow is from. */
    track->latest = later(track->latest + 1, time_of(track, moment));
    if (moment == &slice->begin) {
        slice->span.record.begin_ns = track->latest;
        buffer_open(&track->tracer->buffer, &slice->span);
        return;
    }
    if (slice->status == AXLE_OK)
        slice->status = status;
    if (slice->status == AXLE_OK && lacks_record(slice))
        read_up_to(slice->marker);
    track->latest = end_slice(track, slice, track->latest);
    unref_stamp(slice->begin.stamp);
    unref_stamp(slice->end.stamp);
    free(slice);
    atomic_fetch_sub(&keeper_of(track)->unread, 1);
}

/* NOLINTEND(misc-no-recursion) */

static bool is_known_complete(const axle_stream *stream, const struct moment *moment)
{
    return !moment->stamp || place_is_passed(stream, moment->position);
}

static void read_track(struct track *track, bool asks)
{
    for (const struct moment *moment; (moment = first_moment(track));) {
        axle_status status = is_known_complete(track->stream, moment)
                                 ? outcome_of(track->stream, moment)
                             : asks ? ask(track->stream, moment->stamp, false)
                                    : AXLE_NOT_READY;
        if (status == AXLE_NOT_READY)
            return;
        read_first(track, status);
    }
}

bool moments_read_all(struct tracer *tracer, bool asks)
{
    struct timekeeper *keeper = &tracer->timekeeper;
    if (!process_delay_exit())
        return false;
    lock_acquire(&keeper->lock);
    size_t count = 0;
    LIST_FOR_EACH (link, &keeper->tracks)
        count++;
    bool more = false;
    for (struct link *link; count-- && (link = list_pop(&keeper->tracks));) {
        list_append(&keeper->tracks, link); /* reading may take out this one and others */
        struct track *track = CONTAINER_OF(link, struct track, link);
        bool may_ask = anyone_may_ask(track->stream) && !atomic_load(&track->stream->abandoned);
        read_track(track, asks && may_ask);
        more |= may_ask && track->clock && first_moment(track);
    }
    lock_release(&keeper->lock);
    process_allow_exit();
    return more;
}

/* A reference to the next stamp to wait for. NULL if there is none; the watcher must then end. */
static struct marker *next_to_watch(struct track *track)
{
    struct timekeeper *keeper = keeper_of(track);
    struct marker *stamp = NULL;
    lock_acquire(&keeper->lock);
    if (track->stream->track && anyone_may_ask(track->stream) && process_delay_exit()) {
        read_track(track, true);
        process_allow_exit();
        if (first_moment(track))
            marker_ref(stamp = first_moment(track)->stamp);
    }
    track->watched = stamp != NULL;
    if (!stamp && !track->stream->track)
        free(track);
    lock_release(&keeper->lock);
    return stamp;
}

static enum task_result run_watcher(struct task *task)
{
    struct track *track = CONTAINER_OF(task, struct track, watcher);
    axle_stream *stream = track->stream;
    axle_runtime *runtime = stream->device->runtime;
    for (struct marker *stamp; (stamp = next_to_watch(track));) {
        if (ask(stream, stamp, true) == AXLE_NOT_READY)
            flight_pause_for_capture();
        unref_stamp(stamp);
    }
    stream_unref(stream);
    runtime_unref(runtime);
    return TASK_DONE;
}

/* NULL if the driver gives none; the host's time must then do. */
static struct marker *record_stamp(const struct track *track)
{
    axle_stream *stream = track->stream;
    axle_device *device = stream->device;
    struct marker *stamp;
    if (marker_pool_take(device, track->clock ? MARKER_TIMING_EVENT : MARKER_EVENT, &stamp) !=
        AXLE_OK)
        return NULL;
    if (device->ops->queue_record(device->about.handle, stream->queue, stamp->event) == AXLE_OK)
        return stamp;
    marker_pool_return(stamp);
    return NULL;
}

void moments_add(struct track *track, struct slice *slice, struct moment *moment, bool stamped)
{
    axle_stream *stream = track->stream;
    struct timekeeper *keeper = keeper_of(track);
    if (!process_delay_exit())
        return;
    *moment = (struct moment){
        .slice = slice, .position = progress_value(&stream->executed) + 1, .time = clock_now()};
    stamped = stamped && !stream_has_failed(stream) && !stream_is_captured(stream);
    if (stamped)
        moment->stamp = record_stamp(track);

    lock_acquire(&keeper->lock);
    if (!track->moments.first)
        list_append(&keeper->tracks, &track->link);
    list_append(&track->moments, &moment->link);
    bool watches = moment->stamp && !track->clock && !track->watched && anyone_may_ask(stream);
    track->watched |= watches;
    /* This keeps the events few even if the writer is held up, or may not ask. */
    if (stamped && moment == &slice->end && ++track->since_reading % HOUSEKEEPING_INTERVAL == 0)
        read_track(track, true);
    lock_release(&keeper->lock);

    if (watches) {
        stream_ref(stream);
        runtime_ref(stream->device->runtime);
        track->watcher = (struct task){.lane = LANE_WAITING, .run = run_watcher};
        workers_submit(&track->watcher);
    }
    buffer_attract(&track->tracer->buffer);
    process_allow_exit();
}

uint64_t moments_end_at(struct track *track, struct slice *slice, uint64_t time)
{
    if (slice->status == AXLE_OK && lacks_record(slice) && process_delay_exit()) {
        lock_acquire(&keeper_of(track)->lock);
        read_up_to(slice->marker);
        lock_release(&keeper_of(track)->lock);
        process_allow_exit();
    }
    return end_slice(track, slice, time);
}

void moments_finish(struct track *track)
{
    struct timekeeper *keeper = keeper_of(track);
    lock_acquire(&keeper->lock);
    /* A foreign capture may have hidden the end of its work. Such events may be in use for ever. */
    LIST_FOR_EACH (link, &track->moments) {
        struct moment *moment = (struct moment *)link;
        if (is_known_complete(track->stream, moment))
            continue;
        if (marker_drop(moment->stamp))
            free(moment->stamp);
        moment->stamp = NULL;
    }
    read_track(track, false);
    track->stream->track = NULL;
    if (!track->watched)
        free(track);
    lock_release(&keeper->lock);
}

#include "stream/submit.h"

#include "base/error.h"
#include "stream/direct.h"
#include "stream/execute.h"
#include "stream/flight.h"
#include "stream/host_queue.h"
#include "stream/observer.h"
#include "stream/place.h"
#include "stream/replay.h"
#include "stream/replay_order.h"
#include "stream/shared.h"

/* All functions up to stream_submit run under the stream's lock. */

static uint64_t next_position(const axle_stream *stream)
{
    return atomic_load_explicit(&stream->queued, memory_order_relaxed) + 1;
}

static bool may_go_direct(const axle_stream *stream, const struct command *command)
{
    return stream->has_queue && stream_holds_nothing(stream) && !stream_has_failed(stream) &&
           !device_is_lost(stream->device) && !command_runs_on_host(stream->device, command) &&
           (command->kind != COMMAND_REPLAY || !command->replay.script->needs_host) &&
           (command->kind != COMMAND_WAIT || execute_can_join(stream, command->marker));
}

void submit_foreign_work(axle_stream *stream)
{
    direct_count(stream, next_position(stream), false);
}

static axle_status submit_direct(axle_stream *stream, const struct command *command)
{
    uint64_t position = next_position(stream);
    bool begun = false;
    bool waits = command->kind == COMMAND_WAIT;
    if (waits)
        observe_begin(stream, command);
    axle_status status = command->kind == COMMAND_REPLAY
                             ? replay_directly(stream, command, &begun)
                             : execute_on_backend(stream, command, position, &begun);
    if (waits)
        observe_end(stream, command, status);
    if (status != AXLE_OK && !begun) {
        if (stream_is_observed(stream)) /* the observer's own work is queued */
            submit_foreign_work(stream);
        return status;
    }
    if (status != AXLE_OK) { /* too late to refuse */
        stream_fail(stream, position, status);
        /* The driver does not have its end, so a runner skips the rest and waits for the driver. */
        if (command->kind == COMMAND_REPLAY) {
            if (submit_hold(stream, command) == AXLE_OK)
                return AXLE_OK;
            flight_drain(stream, position);
        }
    }
    direct_count(stream, position, command_record(command) != NULL);
    return AXLE_OK;
}

axle_status submit_hold(axle_stream *stream, const struct command *command)
{
    uint64_t position = next_position(stream);
    TRY(command_buffer_push(&stream->buffer, command));
    if (command_marker(command))
        marker_ref(command_marker(command));
    if (stream->has_queue && (command->kind == COMMAND_RECORD || command->kind == COMMAND_REPLAY ||
                              command_runs_on_host(stream->device, command)))
        atomic_store_explicit(&stream->covered, position, memory_order_release);
    atomic_store(&stream->queued, position);
    host_queue_kick(stream);
    return AXLE_OK;
}

static bool has_room(axle_stream *stream)
{
    if (next_position(stream) > stream->room_until)
        stream->room_until = progress_value(&stream->executed) + AXLE_MAX_QUEUE_DEPTH;
    return next_position(stream) <= stream->room_until;
}

/* Lets go of the lock while it waits. */
static axle_status wait_for_room(axle_stream *stream)
{
    if (execute_calling_stream())
        return FAIL(AXLE_ERROR_LIMIT,
                    "the stream holds %d commands, and a host function may not wait for room",
                    AXLE_MAX_QUEUE_DEPTH);
    uint64_t target = next_position(stream) - AXLE_MAX_QUEUE_DEPTH;
    lock_release(&stream->lock);
    axle_status status = progress_wait(&stream->executed, target, NO_DEADLINE);
    lock_acquire(&stream->lock);
    return status;
}

axle_status submit_now(axle_stream *stream, const struct command *command)
{
    if (command_record(command))
        command_record(command)->position = next_position(stream);
    if (may_go_direct(stream, command)) {
        axle_status status = submit_direct(stream, command);
        if (status != AXLE_ERROR_DEVICE_LOST) /* that sticks, and queuing still succeeds (S6) */
            return status;
        if (command_record(command)) /* an observer's work has taken that position */
            command_record(command)->position = next_position(stream);
    }
    return submit_hold(stream, command);
}

axle_status submit_locked(axle_stream *stream, const struct command *command)
{
    while (!has_room(stream))
        TRY(wait_for_room(stream));
    return command->kind == COMMAND_REPLAY ? replay_order_submit(stream, command->replay)
                                           : submit_now(stream, command);
}

/* Positions alone settle some records and waits, with no command. */
static bool needs_no_command(axle_stream *stream, const struct command *command)
{
    if (command->kind == COMMAND_RECORD && !stream->has_queue && !command->marker->timed) {
        command->marker->position = stream_queued(stream);
        return true;
    }
    if (command->kind != COMMAND_WAIT)
        return false;
    const struct marker *marker = command->marker;
    return !marker->captured && marker_is_complete(marker) && !marker_has_failed(marker);
}

/* Without a queue, only the runner can tell when a stream gets past what it holds. */
static bool observe_without_command(axle_stream *stream, const struct command *command)
{
    if (!stream->has_queue && stream_is_busy(stream))
        return false;
    stream->observer->elide(stream, command);
    return true;
}

axle_status stream_submit(axle_stream *stream, const struct command *command)
{
    if (needs_no_command(stream, command) &&
        (!stream_is_observed(stream) || observe_without_command(stream, command)))
        return AXLE_OK;
    TRY(stream_lock(stream, NO_DEADLINE));
    if (__builtin_expect(stream_is_shared(stream) || command_joins_capture(command), 0))
        return shared_submit(stream, command);
    axle_status status = submit_locked(stream, command);
    lock_release(&stream->lock);
    return status;
}

axle_status submit_record(axle_stream *stream, bool timed, struct marker **out)
{
    struct command command; /* clearing all of it would be much of a record's cost */
    command.kind = COMMAND_RECORD;
    TRY(marker_create(stream, timed, &command.marker));
    axle_status status = stream_submit(stream, &command);
    if (status == AXLE_OK)
        *out = command.marker;
    else
        marker_unref(command.marker);
    return status;
}

axle_status submit_wait(axle_stream *stream, struct marker *marker)
{
    if (marker->stream == stream)
        return AXLE_OK;
    /* Holding the stream until that capture ends could hang the thread that is to end it. */
    TRY(marker_refuse_hidden(marker));
    place_prepare_wait(stream, marker);
    struct command command;
    command.kind = COMMAND_WAIT;
    command.marker = marker;
    if (!place_lies_behind(stream, marker))
        return stream_submit(stream, &command);
    stream_ref(stream); /* its last release may take effect in there */
    axle_status status = stream_submit(stream, &command);
    if (status == AXLE_OK)
        place_note_wait(stream, marker);
    stream_unref(stream);
    return status;
}

static bool find_cover(const axle_stream *stream, uint64_t *out_position)
{
    uint64_t queued = stream_queued(stream);
    *out_position = queued;
    if (!stream->has_queue || progress_reached(stream->completed, queued))
        return true;
    *out_position = atomic_load(&stream->covered);
    return *out_position >= queued;
}

/* It needs no room, and a driver's refusal becomes the stream's failure: a sync must end. A record
 * may block, so only a caller without a deadline makes it itself. */
static axle_status record_cover(axle_stream *stream, uint64_t deadline, uint64_t *out_position)
{
    struct command command = {.kind = COMMAND_RECORD};
    TRY(marker_create(stream, false, &command.marker));
    command.marker->is_cover = true;
    command.marker->position = next_position(stream);
    axle_status status = AXLE_OK;
    if (deadline != NO_DEADLINE || !may_go_direct(stream, &command) ||
        submit_direct(stream, &command) != AXLE_OK) {
        command.marker->position = next_position(stream); /* as in submit_now */
        status = submit_hold(stream, &command);
    }
    *out_position = command.marker->position;
    marker_unref(command.marker);
    return status;
}

axle_status stream_cover_locked(axle_stream *stream, uint64_t deadline, uint64_t *out_position)
{
    if (find_cover(stream, out_position))
        return AXLE_OK;
    bool shared = stream_is_shared(stream) && stream_holds_nothing(stream);
    if (shared)
        TRY(shared_refuse_capture(stream, "sync"));
    if (shared && deadline != 0 && !stream_has_failed(stream) && !device_is_lost(stream->device)) {
        axle_status status = shared_cover(stream, out_position);
        if (status == AXLE_OK || status == AXLE_ERROR_INVALID_STATE)
            return status;
    }
    if (deadline != NO_DEADLINE && stream->device->ops->queue_poll) {
        *out_position = next_position(stream) - 1;
        axle_status status = stream_holds_nothing(stream) ? flight_poll_queue(stream, *out_position)
                                                          : AXLE_NOT_READY;
        if (status == AXLE_OK || (status == AXLE_NOT_READY && deadline_passed(deadline)))
            return status;
    }
    return record_cover(stream, deadline, out_position);
}

axle_status stream_cover(axle_stream *stream, uint64_t lock_deadline, uint64_t deadline,
                         uint64_t *out_position)
{
    if (find_cover(stream, out_position))
        return AXLE_OK;
    TRY(stream_lock(stream, lock_deadline));
    axle_status status = stream_cover_locked(stream, deadline, out_position);
    lock_release(&stream->lock);
    return status;
}

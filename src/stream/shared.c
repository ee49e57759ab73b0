#include "stream/shared.h"

#include "base/error.h"
#include "stream/direct.h"
#include "stream/execute.h"
#include "stream/marker.h"
#include "stream/place.h"
#include "stream/release.h"
#include "stream/submit.h"
#include "stream/sync.h"

axle_status shared_not_while_captured(const char *action)
{
    return FAIL(AXLE_ERROR_INVALID_STATE, "cannot %s while foreign code captures the stream",
                action);
}

axle_status shared_await_empty(axle_stream *stream, uint64_t deadline)
{
    while (!stream_holds_nothing(stream)) {
        if (deadline_passed(deadline))
            return AXLE_NOT_READY;
        uint64_t queued = stream_queued(stream);
        lock_release(&stream->lock);
        axle_status status = progress_wait(&stream->executed, queued, deadline);
        lock_acquire(&stream->lock);
        TRY(status);
    }
    return AXLE_OK;
}

/* Under the stream's lock. A stream that only joined a capture is Axle's alone again after it. */
static bool still_captured(axle_stream *stream)
{
    if (stream_is_captured(stream))
        return true;
    if (atomic_load(&stream->sharing) & SHARING_JOINED)
        atomic_fetch_and(&stream->sharing, ~SHARING_JOINED);
    return false;
}

/* A graph cannot wait for work outside it. But it runs only after the capture, so it is enough that
 * the caller waits. */
static axle_status wait_on_host(axle_stream *stream, struct marker *marker)
{
    lock_release(&stream->lock);
    axle_status status = sync_marker(marker, NO_DEADLINE);
    lock_acquire(&stream->lock);
    return status;
}

static axle_status join_capture(axle_stream *stream, const struct marker *marker)
{
    if (!device_reaches_events_of(stream->device, marker->device))
        return FAIL(AXLE_ERROR_INVALID_STATE,
                    "the event was recorded in a foreign capture on %s, which %s cannot join",
                    marker->device->name, stream->device->name);
    if (!askers_enter(&marker->stream->askers))
        return FAIL(AXLE_ERROR_INVALID_STATE,
                    "the event was recorded in a foreign capture, on a stream that is gone");
    axle_status status =
        DEVICE_CALL(stream->device, "wait for an event", queue_wait, stream->queue, marker->event);
    askers_leave(&marker->stream->askers);
    TRY(status);
    atomic_fetch_or(&stream->sharing, SHARING_JOINED);
    return AXLE_OK;
}

static axle_status pass_through(axle_stream *stream, const struct command *command)
{
    if (command->kind == COMMAND_WAIT)
        return command->marker->captured ? join_capture(stream, command->marker)
                                         : wait_on_host(stream, command->marker);
    if (command->kind == COMMAND_REPLAY)
        return shared_not_while_captured("replay a graph");
    if (command_runs_on_host(stream->device, command))
        return shared_not_while_captured(command->kind == COMMAND_CALL ? "call a host function"
                                         : command->kind == COMMAND_FREE
                                             ? "free"
                                             : "do what only the host can");
    if (command->kind == COMMAND_RECORD) {
        command->marker->captured = true;
        return DEVICE_CALL(stream->device, "record an event", queue_record, stream->queue,
                           command->marker->event);
    }
    bool begun;
    return execute_on_backend(stream, command, 0, &begun);
}

/* Until the driver can take the wait, or it is over. The stream holds nothing meanwhile, since a
 * host function before that record may yet queue on it. */
static axle_status await_source(axle_stream *stream, struct marker *marker)
{
    if (execute_can_join(stream, marker))
        return AXLE_OK;
    if (execute_is_behind_caller(marker))
        return FAIL(AXLE_ERROR_WOULD_DEADLOCK,
                    "a host function cannot make a shared stream wait for an event behind it");
    lock_release(&stream->lock);
    axle_status status = AXLE_OK;
    if (device_reaches_events_of(stream->device, marker->device))
        status = progress_wait(&marker->stream->executed, marker->position, NO_DEADLINE);
    if (status == AXLE_OK && !execute_can_join(stream, marker))
        sync_marker(marker, NO_DEADLINE); /* the wait will take over its failure */
    lock_acquire(&stream->lock);
    TRY(status);
    return shared_await_empty(stream, NO_DEADLINE);
}

static axle_status submit_and_wait(axle_stream *stream, const struct command *command)
{
    bool joins = command_joins_capture(command);
    if (stream == execute_calling_stream()) /* the call that queued this function waits */
        return joins ? FAIL(AXLE_ERROR_INVALID_STATE,
                            "a host function cannot make its stream join a capture")
                     : submit_locked(stream, command);
    TRY(shared_await_empty(stream, NO_DEADLINE));
    if (still_captured(stream) || joins)
        return pass_through(stream, command);
    if (!stream_is_shared(stream))
        return submit_locked(stream, command);
    if (command->kind == COMMAND_WAIT)
        TRY(await_source(stream, command->marker));
    if (command_runs_on_host(stream->device, command) || place_is_next(stream))
        submit_foreign_work(stream);
    TRY(submit_locked(stream, command));
    return shared_await_empty(stream, NO_DEADLINE);
}

axle_status shared_submit(axle_stream *stream, const struct command *command)
{
    release_postpone(stream);
    axle_status status = submit_and_wait(stream, command);
    lock_release(&stream->lock);
    release_resume(stream);
    return status;
}

axle_status shared_hand_out(axle_stream *stream, void **out_native)
{
    if (stream == execute_calling_stream())
        return FAIL(AXLE_ERROR_WOULD_DEADLOCK,
                    "a host function or native command cannot take its own stream's handle");
    TRY(stream_lock(stream, NO_DEADLINE));
    release_postpone(stream);
    atomic_fetch_or(&stream->sharing, SHARING_HANDLE);
    axle_status status = shared_await_empty(stream, NO_DEADLINE);
    if (status == AXLE_OK)
        *out_native =
            stream->device->ops->queue_native(stream->device->about.handle, stream->queue);
    lock_release(&stream->lock);
    release_resume(stream);
    return status;
}

axle_status shared_catch_up(axle_stream *stream, uint64_t deadline)
{
    if (!stream_is_shared(stream))
        return AXLE_OK;
    TRY(stream_lock(stream, deadline));
    axle_status status = shared_await_empty(stream, deadline);
    if (status == AXLE_OK && still_captured(stream))
        status = shared_not_while_captured("sync");
    else if (status == AXLE_OK && stream_is_shared(stream))
        submit_foreign_work(stream);
    lock_release(&stream->lock);
    return status;
}

axle_status shared_cover(axle_stream *stream, uint64_t *out_position)
{
    struct marker *marker;
    TRY(flight_list_reserve(&stream->flight));
    TRY(marker_create(stream, false, &marker));
    axle_status status =
        DEVICE_CALL(stream->device, "record an event", queue_record, stream->queue, marker->event);
    if (status == AXLE_OK)
        status = shared_refuse_capture(stream, "sync");
    if (status != AXLE_OK) {
        marker->captured = true; /* or it may be, so its event is not used again */
        marker_unref(marker);
        return status;
    }
    *out_position = marker->position = stream_queued(stream) + 1;
    flight_list_append(&stream->flight, (struct flight_entry){marker, *out_position, false});
    direct_count(stream, *out_position, true);
    return AXLE_OK;
}

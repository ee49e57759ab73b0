#include "stream/execute.h"

#include "base/error.h"
#include "os/float_mode.h"
#include "stream/flight.h"
#include "stream/observer.h"

#include <pthread.h>

static _Thread_local const axle_stream *calling_stream;

const axle_stream *execute_calling_stream(void)
{
    return calling_stream;
}

const axle_stream *execute_set_calling_stream(const axle_stream *stream)
{
    const axle_stream *before = calling_stream;
    calling_stream = stream;
    return before;
}

axle_status execute_function_result(const char *function, axle_status status)
{
    if (status == AXLE_OK)
        return AXLE_OK;
    return FAIL(error_as_failure(status), "%s returned %s (%d)%s%s", function,
                axle_status_name(status), status, *axle_last_error() ? " after: " : "",
                axle_last_error());
}

bool execute_can_join(const axle_stream *stream, const struct marker *marker)
{
    return device_reaches_events_of(stream->device, marker->device) &&
           marker_is_with_driver(marker) && !stream_has_failed(stream) &&
           !stream_failed_by(marker->stream, marker->position) && !marker_is_hidden(marker);
}

axle_status execute_launch_failed(const axle_kernel *kernel, axle_status status)
{
    status = device_failed(kernel->device, status, "run a kernel");
    error_append(" (kernel %s)", kernel->info.name);
    return status;
}

axle_status execute_observed_work(axle_stream *stream, const struct command *command,
                                  bool *out_begun)
{
    stream->observer->begin(stream, command);
    axle_status status = execute_work(stream->device, stream->queue, command, out_begun);
    stream->observer->end(stream, command, status);
    return status;
}

axle_status execute_on_backend(axle_stream *stream, const struct command *command,
                               uint64_t position, bool *out_begun)
{
    if (stream_is_observed(stream)) {
        if (command->kind == COMMAND_RECORD || command->kind == COMMAND_RANGE)
            stream->observer->pass(stream, command);
        if (command->kind == COMMAND_RANGE)
            return AXLE_OK;
        if (position && !command_only_orders(command) && command->kind != COMMAND_TURN)
            return execute_observed_work(stream, command, out_begun);
    }
    if (command->kind == COMMAND_RECORD)
        return flight_record(stream, command->marker);
    if (command->kind == COMMAND_WAIT)
        return flight_wait(stream, command->marker, position);
    return command->kind == COMMAND_TURN
               ? AXLE_OK
               : execute_work(stream->device, stream->queue, command, out_begun);
}

static axle_status call_host_function(axle_stream *stream, const struct call *call,
                                      uint64_t position)
{
    error_clear();
    axle_status so_far = stream_status_at(stream, position);
    struct float_mode found = float_mode_reset();
    calling_stream = stream;
    axle_status status = call->function(call->user, so_far);
    /* If it forked and this is the child, the commands that follow are the parent's (P5). */
    if (stream->handle.epoch != atomic_load(&process_epoch) && !process_exiting())
        pthread_exit(NULL);
    calling_stream = NULL;
    float_mode_restore(found);
    return execute_function_result("a host function", status);
}

axle_status execute_on_host(axle_stream *stream, const struct command *command, uint64_t position)
{
    if (command->kind == COMMAND_RECORD) {
        command->marker->time = clock_now();
        if (stream_is_observed(stream))
            stream->observer->pass(stream, command);
        return AXLE_OK;
    }
    axle_status status = AXLE_OK;
    enum lane lane = workers_leave();
    bool runs = command->kind == COMMAND_CALL || command->kind == COMMAND_FREE ||
                !stream_has_failed(stream);
    if (runs)
        observe_begin(stream, command);
    if (command->kind == COMMAND_CALL) {
        status = call_host_function(stream, &command->call, position);
    } else if (process_delay_exit()) {
        if (command->kind == COMMAND_FREE)
            status = allocations_destroy(stream->device, command->allocation);
        else if (runs)
            status = command->kind == COMMAND_COPY
                         ? transfer_copy_now(&command->copy)
                         : transfer_fill_now(stream->device, &command->fill);
        process_allow_exit();
    }
    if (runs && !process_exiting())
        observe_end(stream, command, status);
    workers_enter(lane);
    return status;
}

/* False if the command failed, or the process is exiting. */
static bool hand_over(axle_stream *stream, const struct command *command, uint64_t position)
{
    if (!execute_enter_backend(stream))
        return false;
    bool begun;
    axle_status status = execute_on_backend(stream, command, position, &begun);
    execute_note(stream, position, status);
    execute_leave_backend(stream);
    return status == AXLE_OK;
}

bool execute_held(axle_stream *stream, const struct command *command, uint64_t position)
{
    execute_note_loss(stream, position);
    bool on_host = command_runs_on_host(stream->device, command);
    bool refused = false;
    if (command->kind == COMMAND_WAIT) {
        if (execute_can_join(stream, command->marker))
            return hand_over(stream, command, position);
        if (!marker_is_complete(command->marker))
            return false;
        execute_note(stream, position, marker_status(command->marker));
        if (!stream_has_failed(stream))
            return true;
    } else if (!on_host && !stream_has_failed(stream)) {
        if (hand_over(stream, command, position))
            return true;
        refused = true;
    } else if (command->kind == COMMAND_RANGE) {
        stream->observer->pass(stream, command);
    }

    /* The command ends here, so the driver must first be done, even with a part that it took. */
    if (stream->has_queue && !process_exiting() &&
        (refused || !progress_reached(stream->completed, position - 1)))
        flight_drain(stream, position - 1);
    if (on_host && !process_exiting())
        execute_note(stream, position, execute_on_host(stream, command, position));
    if (process_exiting())
        return false;
    if (stream->has_queue)
        progress_raise(stream->completed, position);
    return true;
}

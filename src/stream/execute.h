/* Carrying out one command: through the backend, or on the host. */
#ifndef STREAM_EXECUTE_H
#define STREAM_EXECUTE_H

#include "stream/stream.h"

/* Whether the backend cannot do it, so that the host does, once all before it is complete. */
static inline bool command_runs_on_host(const axle_device *device, const struct command *command)
{
    switch (command->kind) {
    case COMMAND_LAUNCH:
    case COMMAND_WAIT:
    case COMMAND_REPLAY:
    case COMMAND_TURN:
    case COMMAND_RANGE:
        return false;
    case COMMAND_COPY:
        return !transfer_can_submit(device, &command->copy);
    case COMMAND_FILL:
        return !device_is_native(device, AXLE_CAPABILITY_FILL);
    case COMMAND_RECORD:
        return command->marker->kind == MARKER_PLAIN;
    default:
        return true;
    }
}

/* Whether the stream's driver can itself wait for that marker. */
bool execute_can_join(const axle_stream *stream, const struct marker *marker);

/* The backend's own result, and the words for a failure. */
static inline axle_status execute_launch(void *queue, const axle_kernel *kernel,
                                         const axle_launch *shape, const axle_arg *args,
                                         uint32_t count)
{
    const axle_device *device = kernel->device;
    return device->ops->launch(device->about.handle, queue, kernel->native, shape, args, count);
}

axle_status execute_launch_failed(const axle_kernel *kernel, axle_status status);

/* Hands a launch, copy or fill to the backend. *out_begun is set if it failed with a part queued.
 */
static inline axle_status execute_work(axle_device *device, void *queue,
                                       const struct command *command, bool *out_begun)
{
    const struct launch *launch = &command->launch;
    if (command->kind == COMMAND_COPY)
        return transfer_submit(device, queue, &command->copy, out_begun);
    if (command->kind == COMMAND_FILL)
        return transfer_submit_fill(device, queue, &command->fill, out_begun);
    axle_status status =
        execute_launch(queue, launch->kernel, &launch->shape, launch->args, launch->count);
    return status == AXLE_OK ? AXLE_OK : execute_launch_failed(launch->kernel, status);
}

/* Likewise on the stream's queue, where its observer sees it. */
axle_status execute_observed_work(axle_stream *stream, const struct command *command,
                                  bool *out_begun);

/* Likewise for these, a record, a wait or a range. A command that is captured has position 0. */
axle_status execute_on_backend(axle_stream *stream, const struct command *command,
                               uint64_t position, bool *out_begun);

/* The driver has finished all before it. On a failed stream frees still happen and host functions
 * are told; the rest is skipped (S6). */
axle_status execute_on_host(axle_stream *stream, const struct command *command, uint64_t position);

/* Bracket the runner's calls of the backend. False if the process is exiting, which does not wait
 * for CPU kernels. */
static inline bool execute_enter_backend(const axle_stream *stream)
{
    return stream->task.lane != LANE_WAITING || process_delay_exit();
}

static inline void execute_leave_backend(const axle_stream *stream)
{
    if (stream->task.lane == LANE_WAITING)
        process_allow_exit();
}

static inline void execute_note(axle_stream *stream, uint64_t position, axle_status status)
{
    if (status != AXLE_OK)
        stream_fail(stream, position, status);
}

static inline void execute_note_loss(axle_stream *stream, uint64_t position)
{
    if (device_is_lost(stream->device) && !stream_has_failed(stream))
        stream_fail(stream, position, FAIL(AXLE_ERROR_DEVICE_LOST, "the device is lost"));
}

/* Carries out a held command other than a replay, and makes any failure the stream's. A wait's
 * marker must be complete or joinable. False if the command has to be tried again, or the process
 * is exiting. */
bool execute_held(axle_stream *stream, const struct command *command, uint64_t position);

/* The stream whose host function or native command this thread is running, or NULL. Setting it
 * gives the one before. */
const axle_stream *execute_calling_stream(void);
const axle_stream *execute_set_calling_stream(const axle_stream *stream);

/* Whether the record is queued behind the function that this thread is running. */
static inline bool execute_is_behind_caller(const struct marker *marker)
{
    return marker->stream == execute_calling_stream() &&
           !progress_reached(&marker->stream->executed, marker->position);
}

/* Words the result of such a function. */
axle_status execute_function_result(const char *function, axle_status status);

#endif

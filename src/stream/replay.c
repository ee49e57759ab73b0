#include "stream/replay.h"

#include "sched/parallel.h"
#include "stream/execute.h"
#include "stream/flight.h"
#include "stream/observer.h"

enum {
    NODES_BETWEEN_YIELDS = 32
};

/* The usual case, in a loop of its own: launches that no graph of the backend's holds. */
static axle_status hand_over_launches(axle_stream *stream, const struct script *script,
                                      uint32_t *at, uint32_t end, bool *out_begun)
{
    __typeof__(stream->device->ops->launch) launch_kernel = stream->device->ops->launch;
    void *device = stream->device->about.handle;
    const struct node *first = &script->nodes[*at];
    const struct node *node = first;
    axle_status status;
    do {
        const struct launch *launch = &node->command.launch;
        status = launch_kernel(device, stream->queue, launch->kernel->native, &launch->shape,
                               launch->args, launch->count);
    } while (status == AXLE_OK && ++node < script->nodes + end && !node->part &&
             node->command.kind == COMMAND_LAUNCH && !process_exiting());
    *out_begun = node != first;
    *at += (uint32_t)(node - first);
    return status == AXLE_OK ? AXLE_OK : execute_launch_failed(node->command.launch.kernel, status);
}

/* Hands over the nodes from *at on, up to `end` or one that the host must run. */
static axle_status hand_over(axle_stream *stream, const struct script *script, uint32_t *at,
                             uint32_t end, bool *out_begun)
{
    axle_device *device = stream->device;
    while (*at < end && !script->nodes[*at].on_host && !process_exiting()) {
        const struct node *node = &script->nodes[*at];
        bool begun = false;
        axle_status status = AXLE_OK;
        if (node->part && !node->part->stale) {
            status = DEVICE_CALL(device, "launch a graph", graph_launch, stream->queue,
                                 node->part->graph);
            *at = node->part->end;
        } else if (node->command.kind == COMMAND_LAUNCH && !stream_is_observed(stream)) {
            status = hand_over_launches(stream, script, at, end, &begun);
        } else if (command_only_orders(&node->command)) {
            ++*at;
            continue;
        } else {
            status = stream_is_observed(stream)
                         ? execute_observed_work(stream, &node->command, &begun)
                         : execute_work(device, stream->queue, &node->command, &begun);
            ++*at;
        }
        *out_begun |= begun || status == AXLE_OK;
        TRY(status);
    }
    return AXLE_OK;
}

axle_status replay_directly(axle_stream *stream, const struct command *command, bool *out_begun)
{
    const struct replay *replay = &command->replay;
    uint32_t at = 0;
    TRY(script_catch_up(replay->script, replay->number));
    observe_begin(stream, command);
    axle_status status = hand_over(stream, replay->script, &at, replay->script->count, out_begun);
    observe_end(stream, command, status);
    TRY(status);
    return flight_record(stream, replay->end);
}

static void continue_on_backend(axle_stream *stream, const struct replay *replay, uint64_t position)
{
    struct script *script = replay->script;
    uint32_t at = stream->replay_at;
    uint32_t end =
        script->count - at > NODES_BETWEEN_YIELDS ? at + NODES_BETWEEN_YIELDS : script->count;
    bool begun = false;
    axle_status status = at ? AXLE_OK : script_catch_up(script, replay->number);
    struct float_mode found = parallel_begin_series();
    if (status == AXLE_OK)
        status = hand_over(stream, script, &at, end, &begun);
    parallel_end_series(found);
    stream->replay_at = at;
    execute_note(stream, position, status);
}

/* The driver may have a part of this very replay, so the positions do not tell that it is idle. */
static void drain(axle_stream *stream, uint64_t position)
{
    if (stream->has_queue && !process_exiting())
        flight_drain(stream, position - 1);
}

static void run_on_host(axle_stream *stream, const struct command *command, uint64_t position)
{
    drain(stream, position);
    if (!process_exiting())
        execute_note(stream, position, execute_on_host(stream, command, position));
}

bool replay_continue(axle_stream *stream, const struct command *command, uint64_t position)
{
    const struct replay *replay = &command->replay;
    const struct script *script = replay->script;
    execute_note_loss(stream, position);
    bool calls = replay_calls_next(stream, replay);
    if (stream_has_failed(stream)) {
        while (stream->replay_at < script->count && !replay_calls_next(stream, replay))
            stream->replay_at++;
    } else if (execute_enter_backend(stream)) {
        continue_on_backend(stream, replay, position);
        execute_leave_backend(stream);
    }

    if (stream->replay_at < script->count) {
        const struct node *node = &script->nodes[stream->replay_at];
        /* A guest must first have the chance to leave a host function to a worker. */
        if (node->on_host && (calls || node->command.kind != COMMAND_CALL)) {
            run_on_host(stream, &node->command, position);
            stream->replay_at++;
        }
        return false;
    }
    stream->replay_at = 0;
    observe_end(stream, command, AXLE_OK);
    if (stream_has_failed(stream))
        drain(stream, position);
    return execute_held(stream, &(struct command){.kind = COMMAND_RECORD, .marker = replay->end},
                        position);
}

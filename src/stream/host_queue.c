/* A stream can run when it holds commands and is not parked. Whoever makes that true (a caller, the
 * stream that it waited for, a guest that lets go) then reads `scheduled`. A worker that clears
 * `scheduled` then reads whether it can run. So one of them always schedules it. */
#include "stream/host_queue.h"

#include "stream/execute.h"
#include "stream/flight.h"
#include "stream/observer.h"
#include "stream/replay.h"
#include "stream/settle.h"

static bool can_run(const axle_stream *stream)
{
    /* queued first: a direct submission raises executed before it. */
    uint64_t queued = stream_queued(stream);
    return !progress_reached(&stream->executed, queued) && !atomic_load(&stream->parked) &&
           !process_exiting();
}

static bool claim(axle_stream *stream)
{
    if (atomic_load(&stream->running) || !can_run(stream) ||
        atomic_exchange(&stream->running, true))
        return false;
    if (can_run(stream)) /* the last runner may have parked it meanwhile */
        return true;
    atomic_store(&stream->running, false);
    return false;
}

static void unpark(struct progress_waiter *waiter)
{
    axle_stream *stream = CONTAINER_OF(waiter, axle_stream, parking);
    atomic_store(&stream->parked, false);
    host_queue_kick(stream);
    stream_unref(stream);
}

axle_stream *host_queue_parked_by(struct progress_waiter *waiter)
{
    return waiter->reached == unpark ? CONTAINER_OF(waiter, axle_stream, parking) : NULL;
}

/* A parked stream uses no thread. False if the target is reached already. */
static bool park(axle_stream *stream, struct progress *progress, uint64_t target)
{
    stream->parking = (struct progress_waiter){.target = target, .reached = unpark};
    stream_ref(stream);
    atomic_store(&stream->parked, true);
    if (progress_subscribe(progress, &stream->parking))
        return true;
    atomic_store(&stream->parked, false);
    stream_unref(stream);
    return false;
}

/* False if the marker is complete or the driver can wait for it. */
static bool park_for(axle_stream *stream, struct marker *marker)
{
    axle_stream *source = marker->stream;
    if (!progress_reached(&source->executed, marker->position) &&
        park(stream, &source->executed, marker->position))
        return true;
    if (marker_is_complete(marker) || execute_can_join(stream, marker) || !process_delay_exit())
        return false;
    bool complete = settle_if_complete(marker);
    process_allow_exit();
    if (complete)
        return false;
    flight_watch(marker);
    return park(stream, source->completed, marker->position);
}

enum outcome {
    RAN,
    MUST_RETRY,
    STUCK
};

static bool calls_next(const axle_stream *stream, const struct command *command)
{
    return command->kind == COMMAND_CALL ||
           (command->kind == COMMAND_REPLAY && replay_calls_next(stream, &command->replay));
}

static inline enum outcome try_command(axle_stream *stream, const struct command *command,
                                       uint64_t position, bool guest)
{
    if (process_exiting() || (guest && calls_next(stream, command)) ||
        (command->kind == COMMAND_WAIT && park_for(stream, command->marker)) ||
        (command->kind == COMMAND_TURN && park(stream, &stream->turns, position)))
        return STUCK;
    bool ran = command->kind == COMMAND_REPLAY ? replay_continue(stream, command, position)
                                               : execute_held(stream, command, position);
    return ran ? RAN : MUST_RETRY;
}

static enum outcome run_front(axle_stream *stream, uint64_t position, bool guest)
{
    const struct command *command = command_buffer_front(&stream->buffer);
    bool observed = stream_is_observed(stream) &&
                    (command->kind == COMMAND_WAIT || command->kind == COMMAND_REPLAY);
    if (observed && !stream->front_began) {
        stream->front_began = true;
        stream->observer->begin(stream, command);
    }
    enum outcome outcome = try_command(stream, command, position, guest);
    if (outcome != RAN)
        return outcome;
    if (observed) {
        stream->front_began = false;
        if (command->kind == COMMAND_WAIT) /* a replay has ended before its record */
            stream->observer->end(stream, command, AXLE_OK);
    }
    marker_unref(command_marker(command));
    command_buffer_pop(&stream->buffer, command);
    /* After the last command the stream may retire and the runtime go, at once. */
    progress_advance(&stream->executed, position);
    return RAN;
}

static bool guest_should_yield(const axle_stream *stream)
{
    return workers_guest_should_yield(stream->task.lane, atomic_load(&stream->scheduled));
}

static bool worker_should_yield(axle_stream *stream, uint64_t *slice_end)
{
    if (atomic_load_explicit(&stream->wanted, memory_order_relaxed))
        return atomic_exchange(&stream->wanted, false);
    return workers_should_yield(stream->task.lane, slice_end);
}

/* Runs a claimed stream up to `end`, and lets go of it. */
static void run_claimed(axle_stream *stream, uint64_t end, bool guest)
{
    uint64_t done = progress_value(&stream->executed);
    uint64_t slice_end = 0;
    enum outcome outcome = RAN;
    while (done < end && outcome != STUCK) {
        outcome = run_front(stream, done + 1, guest);
        done += outcome == RAN;
        if (done < end &&
            (guest ? guest_should_yield(stream) : worker_should_yield(stream, &slice_end)))
            break;
    }
    atomic_store(&stream->running, false);
}

static enum task_result run_task(struct task *task)
{
    axle_stream *stream = CONTAINER_OF(task, axle_stream, task);
    bool claimed = claim(stream);
    if (claimed) {
        run_claimed(stream, stream_queued(stream), false);
        if (can_run(stream))
            return TASK_AGAIN;
    }
    atomic_store(&stream->scheduled, false);
    if (can_run(stream) && !atomic_load(&stream->running) &&
        !atomic_exchange(&stream->scheduled, true))
        return TASK_AGAIN;
    stream_unref(stream);
    return claimed ? TASK_DONE : TASK_NEEDLESS;
}

void host_queue_schedule(axle_stream *stream)
{
    if (!can_run(stream) || atomic_exchange(&stream->scheduled, true))
        return;
    stream_ref(stream);
    stream->task.run = run_task;
    workers_submit(&stream->task);
}

/* Waking a worker and being woken by it costs more than most CPU commands do, and a core that
 * only waits is a core lost. So the waiting thread takes the stream over. */
void host_queue_help(axle_stream *stream, uint64_t position)
{
    uint64_t spin_until = 0;
    workers_enter(stream->task.lane);
    while (!progress_reached(&stream->executed, position) && can_run(stream) &&
           !guest_should_yield(stream)) {
        if (claim(stream)) {
            run_claimed(stream, position, true);
            break;
        }
        if (!spin_until && workers_have_many_cores())
            spin_until = clock_now() + WAIT_SPIN;
        if (deadline_passed(spin_until))
            break;
        if (!atomic_load(&stream->wanted))
            atomic_store(&stream->wanted, true);
        cpu_relax();
    }
    host_queue_kick(stream);
    workers_leave();
}

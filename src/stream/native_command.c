#include "stream/native_command.h"

#include "base/error.h"
#include "stream/execute.h"
#include "stream/observer.h"
#include "stream/release.h"
#include "stream/shared.h"
#include "stream/submit.h"

#include <pthread.h>

struct lending {
    axle_stream *stream;
    _Atomic pthread_t *lent_to;
    axle_native_fn function;
    void *user;
    bool ran;
};

static axle_status call_function(void *user, void *native_stream)
{
    struct lending *lending = user;
    lending->ran = true;
    error_clear();
    atomic_store_explicit(lending->lent_to, pthread_self(), memory_order_relaxed);
    const axle_stream *outer = execute_set_calling_stream(lending->stream);
    axle_status status = lending->function(lending->user, native_stream);
    execute_set_calling_stream(outer);
    atomic_store_explicit(lending->lent_to, 0, memory_order_relaxed);
    return status;
}

static axle_status lend_queue(struct lending *lending, void *queue)
{
    axle_device *device = lending->stream->device;
    axle_status status =
        device->ops->queue_call(device->about.handle, queue, call_function, lending);
    if (!lending->ran)
        return device_result(device, status, "run a native command");
    return execute_function_result("a native command", status);
}

axle_status native_command_lend(axle_stream *stream, void *queue, _Atomic pthread_t *lent_to,
                                axle_native_fn function, void *user)
{
    return lend_queue(&(struct lending){stream, lent_to, function, user, false}, queue);
}

/* The caller owns the driver's queue. */
static axle_status lend(struct lending *lending)
{
    axle_stream *stream = lending->stream;
    if (stream_has_failed(stream))
        return stream_report_failure(stream);
    static const struct command turn = {.kind = COMMAND_TURN};
    bool observed = stream_is_observed(stream) && !stream_is_captured(stream);
    if (observed)
        stream->observer->begin(stream, &turn);
    axle_status status = lend_queue(lending, stream->queue);
    if (observed)
        stream->observer->end(stream, &turn, status);
    return status;
}

/* Waiting for the stream to hold nothing might never end, since other threads go on queuing. So it
 * holds a turn, at which the runner stands aside. */
static axle_status take_turn(struct lending *lending)
{
    axle_stream *stream = lending->stream;
    axle_status status = submit_hold(stream, &(struct command){.kind = COMMAND_TURN});
    uint64_t position = stream_queued(stream);
    lock_release(&stream->lock);
    TRY(status);
    TRY(progress_wait(&stream->executed, position - 1, NO_DEADLINE));
    status = lend(lending);
    progress_advance(&stream->turns, position);
    /* Or a run of native commands would each find the last one's turn still held. */
    TRY(progress_wait(&stream->executed, position, NO_DEADLINE));
    return status;
}

/* Takes over the stream's lock. */
static axle_status run_locked(struct lending *lending)
{
    axle_stream *stream = lending->stream;
    if (!stream_is_shared(stream) && !stream_holds_nothing(stream))
        return take_turn(lending);
    axle_status status = shared_await_empty(stream, NO_DEADLINE);
    if (status == AXLE_OK)
        status = lend(lending);
    if (lending->ran && !stream_is_captured(stream))
        submit_foreign_work(stream);
    lock_release(&stream->lock);
    return status;
}

axle_status native_command_run(axle_stream *stream, axle_native_fn function, void *user)
{
    if (stream == execute_calling_stream())
        return FAIL(AXLE_ERROR_WOULD_DEADLOCK,
                    "a host function or native command cannot run one on its own stream");
    TRY(stream_lock(stream, NO_DEADLINE));
    release_postpone(stream);
    axle_status status =
        run_locked(&(struct lending){stream, &stream->lent_to, function, user, false});
    release_resume(stream);
    return status;
}

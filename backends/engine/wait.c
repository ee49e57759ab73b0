/* Asking whether work has ended. A wait spins or sleeps as the program has set the context to.
 *
 * ROCm 5 refuses to wait for anything, or to query a stream, while any stream is captured. It does
 * answer a query of an event. */
#include "engine.h"

#include <time.h>

typedef vendor_result (*query_fn)(void *object);

static vendor_result query_until_over(query_fn query, void *object)
{
    vendor_result code;
    while ((code = engine_tolerate(query(object))) == CODE_NOT_READY)
        nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    return code;
}

/* The core takes a failure for the end of the work, which only the loss of the device proves. */
static bool may_still_run(axle_status status)
{
    return status != AXLE_OK && status != AXLE_ERROR_DEVICE_LOST &&
           status != AXLE_ERROR_INVALID_STATE;
}

static axle_status conclude_poll(enum axle_call call, vendor_result code, query_fn query,
                                 void *object)
{
    if (code == CODE_NOT_READY)
        return AXLE_NOT_READY;
    axle_status status = engine_result(call, code);
    return may_still_run(status) && engine_tolerate(query(object)) == CODE_NOT_READY
               ? AXLE_NOT_READY
               : status;
}

static axle_status conclude_wait(enum axle_call call, vendor_result code, query_fn query,
                                 void *object)
{
    axle_status status = engine_result(call, code);
    if (may_still_run(status))
        query_until_over(query, object);
    return status;
}

axle_status wait_poll_event(void *device, void *event)
{
    struct visit visit;
    TRY(enter_or_lose(device, &visit));
    vendor_result code = engine_tolerate(engine_calls.EventQuery(event));
    return leave(&visit, conclude_poll(AXLE_CALL_EventQuery, code, engine_calls.EventQuery, event));
}

axle_status wait_for_event(void *device, void *event)
{
    struct visit visit;
    TRY(enter_or_lose(device, &visit));
    enum axle_call call = AXLE_CALL_EventSynchronize;
    vendor_result code = engine_tolerate(engine_calls.EventSynchronize(event));
    if (code == CODE_CAPTURE_UNSUPPORTED) {
        call = AXLE_CALL_EventQuery;
        code = query_until_over(engine_calls.EventQuery, event);
    }
    return leave(&visit, conclude_wait(call, code, engine_calls.EventQuery, event));
}

static bool refused_for_other_capture(void *device, void *queue, vendor_result code)
{
    return engine_tolerate(code) == CODE_CAPTURE_UNSUPPORTED && !queue_is_captured(device, queue);
}

axle_status wait_poll_queue(void *device, void *queue)
{
    vendor_stream stream = ((struct queue *)queue)->stream;
    struct visit visit;
    TRY(enter_or_lose(device, &visit));
    vendor_result code = engine_calls.StreamQuery(stream);
    if (refused_for_other_capture(device, queue, code))
        return leave(&visit, AXLE_ERROR_UNSUPPORTED);
    return leave(&visit,
                 conclude_poll(AXLE_CALL_StreamQuery, code, engine_calls.StreamQuery, stream));
}

static axle_status finish_by_event(void *device, void *queue)
{
    void *event;
    if (event_create(device, 0, &event) != AXLE_OK)
        return AXLE_ERROR_DEVICE_LOST; /* as in enter_or_lose */
    axle_status status = event_record(device, queue, event) == AXLE_OK
                             ? wait_for_event(device, event)
                             : AXLE_ERROR_DEVICE_LOST;
    event_destroy(device, event);
    return status;
}

axle_status wait_for_queue(void *device, void *queue)
{
    vendor_stream stream = ((struct queue *)queue)->stream;
    struct visit visit;
    TRY(enter_or_lose(device, &visit));
    vendor_result code = engine_calls.StreamSynchronize(stream);
    if (refused_for_other_capture(device, queue, code))
        return leave(&visit, finish_by_event(device, queue));
    return leave(
        &visit, conclude_wait(AXLE_CALL_StreamSynchronize, code, engine_calls.StreamQuery, stream));
}

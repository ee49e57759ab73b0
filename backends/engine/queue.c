/* Streams, ours and adopted ones. Ours never synchronise with the default stream. */
#include "engine.h"

#include <stdlib.h>

static axle_status wrap(vendor_stream stream, bool adopted, void **out)
{
    struct queue *queue = malloc(sizeof *queue);
    if (!queue)
        return FAIL_NO_MEMORY();
    *queue = (struct queue){stream, adopted};
    *out = queue;
    return AXLE_OK;
}

static axle_status create(const struct device *device, int32_t priority, void **out)
{
    vendor_stream stream;
    if (priority == AXLE_PRIORITY_NORMAL || device->least_priority == device->greatest_priority)
        TRY(CALL(StreamCreate, &stream, STREAM_NON_BLOCKING));
    else
        TRY(CALL(StreamCreateWithPriority, &stream, STREAM_NON_BLOCKING,
                 priority > 0 ? device->greatest_priority : device->least_priority));
    axle_status status = wrap(stream, false, out);
    if (status != AXLE_OK)
        engine_calls.StreamDestroy(stream);
    return status;
}

axle_status queue_create(void *device, int32_t priority, void **out)
{
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit, create(device, priority, out));
}

/* An old library cannot tell, and then the caller is believed. */
static axle_status check_owner(const struct device *device, vendor_stream stream)
{
    vendor_context context = device->context;
    int owner = device->handle;
    vendor_result code = HAS(StreamGetCtx)      ? engine_calls.StreamGetCtx(stream, &context)
                         : HAS(StreamGetDevice) ? engine_calls.StreamGetDevice(stream, &owner)
                                                : CODE_SUCCESS;
    axle_status status =
        engine_result(HAS(StreamGetCtx) ? AXLE_CALL_StreamGetCtx : AXLE_CALL_StreamGetDevice, code);
    if (status != AXLE_OK) /* that code is about the stream's context, which need not be ours */
        return code == CODE_CONTEXT_DESTROYED ? AXLE_ERROR_INVALID_ARGUMENT : status;
    if (context != device->context || owner != device->handle)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "it belongs to another device or context");
    return AXLE_OK;
}

axle_status queue_adopt(void *device, void *native_stream, void **out)
{
    if ((uintptr_t)native_stream == STREAM_PER_THREAD)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                    "the per-thread default stream is another stream on each thread");
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    TRY(leave(&visit, check_owner(device, native_stream)));
    return wrap(native_stream, true, out);
}

void queue_destroy(void *device, void *pointer)
{
    struct queue *queue = pointer;
    struct visit visit;
    if (!queue->adopted && enter_relaxed(device, &visit) == AXLE_OK) {
        engine_tolerate(engine_calls.StreamDestroy(queue->stream));
        leave(&visit, AXLE_OK);
    }
    free(queue);
}

void *queue_native(void *device, void *queue)
{
    return ((struct queue *)queue)->stream;
}

axle_status queue_call(void *device, void *queue, axle_native_fn function, void *user)
{
    struct visit visit;
    TRY(enter(device, &visit));
    visit.switched = true; /* the function may switch */
    return leave(&visit, function(user, ((struct queue *)queue)->stream));
}

/* The default stream is out of use while a stream that synchronises with it is captured. */
int32_t queue_is_captured(void *device, void *queue)
{
    vendor_capture_status capture = CAPTURE_NONE;
    struct visit visit;
    if (!HAS(StreamIsCapturing) || enter(device, &visit) != AXLE_OK)
        return false;
    vendor_result code = engine_calls.StreamIsCapturing(((struct queue *)queue)->stream, &capture);
    if (code != CODE_SUCCESS)
        capture = engine_tolerate(code) == CODE_CAPTURE_IMPLICIT;
    leave(&visit, AXLE_OK);
    return capture != CAPTURE_NONE;
}

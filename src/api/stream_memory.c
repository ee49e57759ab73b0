/* The entry points that allocate and free in a stream's order. */
#include "graph/capture_commands.h"
#include "layers/layers.h"
#include "pool/alloc.h"
#include "pool/free.h"

static inline axle_status alloc(const struct operation *operation)
{
    axle_stream *stream = operation->stream;
    return stream_is_capturing(stream)
               ? capture_alloc(stream, operation->pool, operation->size, operation->out)
               : pool_alloc(operation->pool, stream, operation->size, operation->out);
}

axle_status axle_stream_alloc(axle_stream *stream, size_t size, void **out)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE(out);
    return RUN_ON(stream, alloc, OPERATION_ALLOC, .size = size, .out = (void *)out);
}

axle_status axle_stream_alloc_from(axle_stream *stream, axle_pool *pool, size_t size, void **out)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE_HANDLE(pool, HANDLE_POOL);
    REQUIRE(out);
    TRY(device_check_same(pool->pools->device, "the pool", stream->device, "the stream"));
    return RUN_ON(stream, alloc, OPERATION_ALLOC, .pool = pool, .size = size, .out = (void *)out);
}

static inline axle_status give_up(const struct operation *operation)
{
    axle_stream *stream = operation->stream;
    return stream_is_capturing(stream) ? capture_free(stream, operation->pointer)
                                       : pool_free(stream, operation->pointer);
}

axle_status axle_stream_free(axle_stream *stream, void *pointer)
{
    if (process_exiting() || (!stream && !pointer)) /* like a release (P4, P7) */
        return AXLE_OK;
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    if (!pointer)
        return AXLE_OK;
    TRY(stream_check_reentry(stream));
    return RUN_ON(stream, give_up, OPERATION_FREE, .pointer = pointer);
}

static axle_status use(const struct operation *operation)
{
    axle_status status = pool_add_user(operation->device, operation->pointer, operation->stream);
    return status == AXLE_ERROR_NOT_FOUND ? AXLE_OK : status;
}

axle_status axle_stream_use(axle_stream *stream, axle_device *device, const void *pointer)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(pointer);
    if (device->runtime != stream->device->runtime)
        return device_mismatch(device, "the memory", stream->device, "the stream");
    return RUN(device, use, OPERATION_USE, .stream = stream, .pointer = (void *)pointer);
}

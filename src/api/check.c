/* The entry points of axle/check.h. */
#include "base/sized.h"
#include "layers/layers.h"

static axle_status do_nothing(const struct operation *operation)
{
    (void)operation;
    return AXLE_OK;
}

axle_status axle_memory_mark_part(axle_device *device, const void *pointer, size_t size)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    if (size == 0)
        return AXLE_OK;
    TRY(allocations_check_range(pointer, size));
    return RUN(device, do_nothing, OPERATION_MARK_PART, .pointer = (void *)pointer, .size = size);
}

axle_status axle_stream_mark_access(axle_stream *stream, axle_device *device, const void *pointer,
                                    size_t size, uint32_t flags)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    if (device) {
        REQUIRE_HANDLE(device, HANDLE_DEVICE);
        if (device->runtime != stream->device->runtime)
            return device_mismatch(device, "the memory", stream->device, "the stream");
    }
    TRY(check_flags(flags, AXLE_ACCESS_READ | AXLE_ACCESS_WRITE, "flags"));
    if (!flags)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                    "flags is 0; give AXLE_ACCESS_READ or AXLE_ACCESS_WRITE");
    if (size == 0)
        return AXLE_OK;
    TRY(allocations_check_range(pointer, size));
    struct access access = {device, pointer, size, flags & AXLE_ACCESS_WRITE};
    return RUN_ON(stream, do_nothing, OPERATION_MARK_ACCESS, .access = &access);
}

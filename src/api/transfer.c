/* The entry points that copy and fill. */
#include "base/error.h"
#include "base/sized.h"
#include "check/check.h"
#include "layers/layers.h"
#include "stream/direct.h"

#include <string.h>

static axle_status check_same_runtime(const axle_device *a, const axle_device *b)
{
    return a && b && a->runtime != b->runtime ? device_mismatch(a, a->name, b, b->name) : AXLE_OK;
}

static axle_status copy_now(const struct operation *operation)
{
    return transfer_copy_now(&operation->command->copy);
}

/* A NULL stream means a blocking copy. */
static axle_status copy_region(axle_stream *stream, axle_device *dst_device, void *dst,
                               axle_device *src_device, const void *src, const axle_region *region)
{
    if (dst_device)
        REQUIRE_HANDLE(dst_device, HANDLE_DEVICE);
    if (src_device)
        REQUIRE_HANDLE(src_device, HANDLE_DEVICE);
    TRY(check_same_runtime(dst_device, src_device));
    if (stream)
        TRY(check_same_runtime(stream->device, dst_device ? dst_device : src_device));

    struct command command;
    command.kind = COMMAND_COPY;
    command.copy = (struct copy){
        .dst = {dst_device, dst, {region->dst_pitch[0], region->dst_pitch[1]}},
        .src = {src_device, (char *)src, {region->src_pitch[0], region->src_pitch[1]}},
        .extent = {region->extent[0], region->extent[1], region->extent[2]},
    };
    if (copy_is_empty(&command.copy))
        return AXLE_OK;
    TRY(copy_prepare(&command.copy));
    if (stream)
        return layers_submit(stream, &command);
    if (!dst_device && !src_device) {
        TRY(check_host_copy(&command));
        return transfer_copy_now(&command.copy);
    }
    return RUN(dst_device ? dst_device : src_device, copy_now, OPERATION_BLOCKING_COPY,
               .command = &command);
}

static axle_status read_region(const axle_region *region, axle_region *out)
{
    REQUIRE(region);
    TRY(SIZED_READ(out, region, axle_region, src_pitch));
    return check_flags(out->flags, 0, "the region's flags");
}

axle_status axle_memory_copy(axle_device *dst_device, void *dst, axle_device *src_device,
                             const void *src, size_t size)
{
    axle_region row = {.extent = {size, 1, 1}};
    return copy_region(NULL, dst_device, dst, src_device, src, &row);
}

axle_status axle_memory_copy_strided(axle_device *dst_device, void *dst, axle_device *src_device,
                                     const void *src, const axle_region *region)
{
    axle_region ours;
    TRY(read_region(region, &ours));
    return copy_region(NULL, dst_device, dst, src_device, src, &ours);
}

axle_status axle_stream_copy(axle_stream *stream, axle_device *dst_device, void *dst,
                             axle_device *src_device, const void *src, size_t size)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    axle_device *device = stream->device;
    uint64_t position = 0;
    /* Any other device's handle would have to be checked first. */
    if ((dst_device == device ? src_device == device || !src_device
                              : src_device == device && !dst_device) &&
        copy_row_is_plain(dst, src, size) && !device_has_layers(device))
        position = direct_begin(stream, false);
    if (position) {
        axle_status status = DEVICE_CALL(device, "copy", copy, stream->queue, dst, src, size,
                                         transfer_direction(device, dst_device, src_device));
        direct_end(stream, position, status);
        if (direct_is_final(status))
            return status;
    }
    axle_region row = {.extent = {size, 1, 1}};
    return copy_region(stream, dst_device, dst, src_device, src, &row);
}

axle_status axle_stream_copy_strided(axle_stream *stream, axle_device *dst_device, void *dst,
                                     axle_device *src_device, const void *src,
                                     const axle_region *region)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    axle_region ours;
    TRY(read_region(region, &ours));
    return copy_region(stream, dst_device, dst, src_device, src, &ours);
}

axle_status axle_stream_fill(axle_stream *stream, void *dst, const void *pattern,
                             size_t pattern_size, size_t size)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    if (size == 0)
        return AXLE_OK;
    REQUIRE(dst);
    REQUIRE(pattern);
    if (pattern_size == 0 || pattern_size > LARGEST_PATTERN || (pattern_size & (pattern_size - 1)))
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "pattern_size is %zu; it must be 1, 2, 4, 8 or 16",
                    pattern_size);
    if (((uintptr_t)dst | size) & (pattern_size - 1))
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                    "dst (%p) and size (%zu) must be multiples of pattern_size (%zu)", dst, size,
                    pattern_size);
    if (size > PTRDIFF_MAX || size > UINTPTR_MAX - (uintptr_t)dst)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "the size is too large: dst overflows");

    struct command command;
    command.kind = COMMAND_FILL;
    command.fill = (struct fill){.dst = dst, .size = size, .pattern_size = pattern_size};
    memcpy(command.fill.pattern, pattern, pattern_size);
    return layers_submit(stream, &command);
}

#include "device/transfer.h"

#include "base/error.h"
#include "device/channel.h"

#include <stdlib.h>
#include <string.h>

enum {
    STAGING_BYTES = 4 << 20,
    FILL_SEED_BYTES = 4096
};

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

bool transfer_can_submit(const axle_device *device, const struct copy *copy)
{
    const axle_device *dst = copy->dst.device;
    const axle_device *src = copy->src.device;
    if (dst == device)
        return src == device || device_is_host(src);
    return device_is_host(dst) &&
           (src == device || (device_is_host(src) && device_is_host(device)));
}

static uint32_t direction_of(const axle_device *device, const struct copy *copy)
{
    if (copy->dst.device == device)
        return copy->src.device == device ? AXLE_COPY_ON_DEVICE : AXLE_COPY_TO_DEVICE;
    return AXLE_COPY_TO_HOST;
}

axle_status transfer_submit(axle_device *device, void *queue, const struct copy *copy,
                            bool *out_begun)
{
    const struct copy_end *dst = &copy->dst;
    const struct copy_end *src = &copy->src;
    uint32_t direction = direction_of(device, copy);
    size_t rows = copy_row_count(copy);
    if (rows == 1)
        return DEVICE_CALL(device, "copy", copy, queue, dst->address, src->address, copy->extent[0],
                           direction);
    if (device_is_native(device, AXLE_CAPABILITY_STRIDED_COPY)) {
        axle_region region = {
            .struct_size = sizeof region,
            .extent = {copy->extent[0], copy->extent[1], copy->extent[2]},
            .dst_pitch = {dst->pitch[0], dst->pitch[1]},
            .src_pitch = {src->pitch[0], src->pitch[1]},
        };
        return DEVICE_CALL(device, "copy", copy_strided, queue, dst->address, src->address, &region,
                           direction);
    }
    for (size_t row = 0; row < rows; row++) {
        *out_begun = row > 0;
        TRY(DEVICE_CALL(device, "copy", copy, queue, copy_row(copy, dst, row),
                        copy_row(copy, src, row), copy->extent[0], direction));
    }
    return AXLE_OK;
}

static axle_status copy_with(axle_device *device, const struct copy *copy)
{
    struct channel *channel;
    bool begun;
    TRY(channel_take(device, &channel));
    return channel_return(device, channel, transfer_submit(device, channel->queue, copy, &begun));
}

/* One piece, of whole rows of one slice or of part of one row, goes to the host and on. */
static axle_status stage_piece(const struct copy *copy, size_t row, size_t offset, size_t width,
                               size_t rows, char *staging)
{
    struct copy_end host = {NULL, staging, {width, width * rows}};
    struct copy leg = {host, copy->src, {width, rows, 1}};
    leg.src.address = copy_row(copy, &copy->src, row) + offset;
    TRY(copy_with(leg.src.device, &leg));
    leg = (struct copy){copy->dst, host, {width, rows, 1}};
    leg.dst.address = copy_row(copy, &copy->dst, row) + offset;
    return copy_with(leg.dst.device, &leg);
}

static axle_status copy_staged(const struct copy *copy)
{
    size_t width = lesser(copy->extent[0], STAGING_BYTES);
    size_t most_rows = STAGING_BYTES / width;
    char *staging = malloc(STAGING_BYTES); /* a small copy touches only its start */
    if (!staging)
        return FAIL_NO_MEMORY("a copy between two devices");
    axle_status status = AXLE_OK;
    for (size_t row = 0, rows; row < copy_row_count(copy) && status == AXLE_OK; row += rows) {
        rows = lesser(most_rows, copy->extent[1] - row % copy->extent[1]);
        for (size_t at = 0; at < copy->extent[0] && status == AXLE_OK; at += width)
            status = stage_piece(copy, row, at, lesser(width, copy->extent[0] - at), rows, staging);
    }
    free(staging);
    return status;
}

axle_status transfer_copy_now(const struct copy *copy)
{
    axle_device *dst = copy->dst.device;
    axle_device *src = copy->src.device;
    if (dst && transfer_can_submit(dst, copy))
        return copy_with(dst, copy);
    if (src && transfer_can_submit(src, copy))
        return copy_with(src, copy);
    if (dst && src)
        return copy_staged(copy);
    for (size_t row = 0; row < copy_row_count(copy); row++)
        memcpy(copy_row(copy, &copy->dst, row), copy_row(copy, &copy->src, row), copy->extent[0]);
    return AXLE_OK;
}

/* Uploads one page of the pattern, and then doubles it on the device. */
axle_status transfer_fill_now(axle_device *device, const struct fill *fill)
{
    unsigned char seed[FILL_SEED_BYTES];
    size_t done = lesser(fill->size, sizeof seed);
    for (size_t i = 0; i < done; i += fill->pattern_size)
        memcpy(seed + i, fill->pattern, fill->pattern_size);

    struct channel *channel;
    TRY(channel_take(device, &channel));
    axle_status status = DEVICE_CALL(device, "fill", copy, channel->queue, fill->dst, seed, done,
                                     AXLE_COPY_TO_DEVICE);
    for (size_t step; done < fill->size && status == AXLE_OK; done += step) {
        step = lesser(done, fill->size - done);
        status = DEVICE_CALL(device, "fill", copy, channel->queue, fill->dst + done, fill->dst,
                             step, AXLE_COPY_ON_DEVICE);
    }
    return channel_return(device, channel, status);
}

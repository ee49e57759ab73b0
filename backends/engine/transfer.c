/* Copies and fills. A device's pointer may be to pinned or shared memory, so the driver is left to
 * infer the direction wherever it can. */
#include "engine.h"

#include <string.h>

static vendor_copy_kind kind_of(uint32_t direction, bool inferred)
{
    if (inferred)
        return KIND_INFERRED;
    return direction == AXLE_COPY_TO_DEVICE ? KIND_TO_DEVICE
           : direction == AXLE_COPY_TO_HOST ? KIND_TO_HOST
                                            : KIND_ON_DEVICE;
}

static axle_status copy_row(const struct device *device, vendor_stream stream, void *dst, void *src,
                            size_t size, uint32_t direction)
{
    if (HAS(CopyOfKind))
        return CALL(CopyOfKind, dst, src, size, kind_of(direction, device->unified), stream);
    if (device->unified || !HAS(CopyToDevice) || !HAS(CopyToHost) || !HAS(CopyOnDevice))
        return CALL(Copy, dst, src, size, stream);
    if (direction == AXLE_COPY_TO_DEVICE)
        return CALL(CopyToDevice, dst, src, size, stream);
    return direction == AXLE_COPY_TO_HOST ? CALL(CopyToHost, dst, src, size, stream)
                                          : CALL(CopyOnDevice, dst, src, size, stream);
}

axle_status transfer_copy(void *device, void *queue, void *dst, const void *src, size_t size,
                          uint32_t direction)
{
    struct visit visit;
    TRY(enter(device, &visit));
    return leave(&visit, copy_row(device, ((struct queue *)queue)->stream, dst, (void *)src, size,
                                  direction));
}

static bool pitches_fit(const struct device *device, const size_t pitch[2], size_t slices)
{
    size_t most = (size_t)device->known.attributes[AXLE_ATTRIBUTE_PITCH];
    return pitch[0] <= most && (slices == 1 || (!HAS(Copy2D) && pitch[1] % pitch[0] == 0 &&
                                                pitch[1] / pitch[0] <= INT32_MAX));
}

static struct copy_3d_end end_of(const struct device *device, const void *address,
                                 const size_t pitch[2], bool on_host)
{
    struct copy_3d_end end = {.pitch = pitch[0], .height = pitch[1] / pitch[0]};
    end.memory_type = device->unified ? MEMORY_INFERRED : on_host ? MEMORY_HOST : MEMORY_DEVICE;
    *(end.memory_type == MEMORY_HOST ? &end.host : &end.device) = address;
    return end;
}

static axle_status copy_region(const struct device *device, vendor_stream stream, void *dst,
                               const void *src, const axle_region *region, uint32_t direction)
{
    const size_t *extent = region->extent;
    if (HAS(Copy2D))
        return CALL(Copy2D, dst, region->dst_pitch[0], src, region->src_pitch[0], extent[0],
                    extent[1],
                    kind_of(direction,
                            device->unified && !(axle_vendor.quirks & AXLE_QUIRK_NO_INFERRED_2D)),
                    stream);
    struct copy_3d copy = {
        .src = end_of(device, src, region->src_pitch, direction == AXLE_COPY_TO_DEVICE),
        .dst = end_of(device, dst, region->dst_pitch, direction == AXLE_COPY_TO_HOST),
        .width = extent[0],
        .height = extent[1],
        .depth = extent[2],
    };
    return CALL(Copy3D, &copy, stream);
}

static bool touches_pages(struct device *device, struct device *peer, const void *dst,
                          const void *src)
{
    return range_holds(device, dst) || range_holds(device, src) || range_holds(peer, dst) ||
           range_holds(peer, src);
}

/* No manual says that a pitched copy may span mappings. If one is refused, it goes row by row. */
static axle_status submit_region(struct device *device, struct device *peer, void *queue, void *dst,
                                 const void *src, const axle_region *region, uint32_t direction)
{
    if (!pitches_fit(device, region->dst_pitch, region->extent[2]) ||
        !pitches_fit(device, region->src_pitch, region->extent[2]))
        return AXLE_ERROR_UNSUPPORTED;
    struct visit visit;
    TRY(enter(device, &visit));
    axle_status status = leave(
        &visit, copy_region(device, ((struct queue *)queue)->stream, dst, src, region, direction));
    return status == AXLE_ERROR_INVALID_ARGUMENT && touches_pages(device, peer, dst, src)
               ? AXLE_ERROR_UNSUPPORTED
               : status;
}

axle_status transfer_strided(void *device, void *queue, void *dst, const void *src,
                             const axle_region *region, uint32_t direction)
{
    return submit_region(device, device, queue, dst, src, region, direction);
}

/* Without access to the peer, the driver takes the copy through the host. */
static bool reaches(struct device *device, struct device *peer)
{
    atomic_uchar *state = &device->peers[peer->known.ordinal];
    if (atomic_load(state) == PEER_UNKNOWN)
        device_open_peer(device, peer);
    return atomic_load(state) == PEER_OPEN;
}

axle_status transfer_peer(void *pointer, void *queue, void *dst_device, void *dst, void *src_device,
                          const void *src, const axle_region *region)
{
    struct device *device = pointer;
    struct device *to = dst_device;
    struct device *from = src_device;
    struct device *peer = to == device ? from : to;
    bool direct = reaches(device, peer);
    if (region->extent[1] > 1 || region->extent[2] > 1)
        return direct && device->unified && (HAS(Copy2D) || HAS(Copy3D))
                   ? submit_region(device, peer, queue, dst, src, region, AXLE_COPY_ON_DEVICE)
                   : AXLE_ERROR_UNSUPPORTED;
    vendor_stream stream = ((struct queue *)queue)->stream;
    size_t size = region->extent[0];
    /* In a capture a peer copy is refused, or run at once. A plain one between the two is not, but
     * it takes virtual memory only with access to the peer. */
    bool plain = device->unified && (direct || queue_is_captured(device, queue));
    if (plain && !direct && touches_pages(device, peer, dst, src))
        return FAIL(AXLE_ERROR_INVALID_STATE,
                    "the two devices have no path between them, so the driver cannot capture a "
                    "copy of a pool's virtual memory; use a pool with AXLE_POOL_PLAIN_MEMORY");
    struct visit visit;
    TRY(enter(device, &visit));
    if (plain)
        return leave(&visit, copy_row(device, stream, dst, (void *)src, size, AXLE_COPY_ON_DEVICE));
    return leave(&visit, HAS(CopyBetweenDevices) ? CALL(CopyBetweenDevices, dst, to->known.ordinal,
                                                        src, from->known.ordinal, size, stream)
                                                 : CALL(CopyBetweenContexts, dst, to->context,
                                                        (void *)src, from->context, size, stream));
}

static axle_status fill(vendor_stream stream, void *dst, const void *pattern, size_t pattern_size,
                        size_t size)
{
    union {
        uint8_t byte;
        uint16_t half;
        uint32_t word;
    } value = {.word = 0};
    memcpy(&value, pattern, pattern_size);
    if (pattern_size == 4)
        return CALL(Fill32, dst, value.word, size / 4, stream);
    if (pattern_size == 2)
        return CALL(Fill16, dst, value.half, size / 2, stream);
    return HAS(FillBytes) ? CALL(FillBytes, dst, value.byte, size, stream)
                          : CALL(Fill8, dst, value.byte, size, stream);
}

axle_status transfer_fill(void *device, void *queue, void *dst, const void *pattern,
                          size_t pattern_size, size_t size)
{
    struct visit visit;
    TRY(enter(device, &visit));
    return leave(&visit, fill(((struct queue *)queue)->stream, dst, pattern, pattern_size, size));
}

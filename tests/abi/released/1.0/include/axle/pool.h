/* Pools: device memory that is allocated and freed in a stream's order (M3, M6).
 *
 * A pool takes segments from the driver, cuts them into blocks, and keeps what is freed. A freed
 * block goes at once to the stream that freed it. It goes to another stream only when that free is
 * complete, or that stream has waited for an event that follows it. During a capture it goes to
 * no other. */
#ifndef AXLE_POOL_H
#define AXLE_POOL_H

#include <axle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /* Segments are plain allocations even where there is virtual memory. Vendors' calls that share
     * memory between processes need that. */
    AXLE_POOL_PLAIN_MEMORY = 1
};

typedef struct axle_pool_options {
    uint32_t struct_size, flags;
    uint64_t limit; /* the most bytes that it may reserve; 0 for no limit */
} axle_pool_options;

/* Options may be NULL. A new pool reserves nothing. */
AXLE_API axle_status axle_pool_create(axle_device *device, const axle_pool_options *options,
                                      axle_pool **out);
AXLE_API axle_status axle_pool_retain(axle_pool *pool);

/* Never waits. Its live blocks stay valid until they are freed, and its memory goes back to the
 * driver once all of them are, and the streams are seen past those frees. */
AXLE_API void axle_pool_release(axle_pool *pool);

/* The pool of axle_stream_alloc. It belongs to the device: retain and release do nothing to it. */
AXLE_API axle_status axle_device_get_pool(axle_device *device, axle_pool **out);

/* Device memory that is usable in this stream's order. Size 0 gives NULL (M1). On a capturing
 * stream both take it from the graph's pool (G4), and the second refuses any other with
 * AXLE_ERROR_INVALID_STATE.
 * AXLE_ERROR_OUT_OF_MEMORY does not stick. Before it is given, the call waits for queued frees and
 * gives back what the device's pools cache; a host function does not wait for frees that wait for
 * it. Inside the stream's own native command, these and a free give AXLE_ERROR_WOULD_DEADLOCK. */
AXLE_API axle_status axle_stream_alloc(axle_stream *stream, size_t size, void **out);
AXLE_API axle_status axle_stream_alloc_from(axle_stream *stream, axle_pool *pool, size_t size,
                                            void **out);

/* Does not wait: frees when the stream gets here, even if it has failed. Takes device memory of any
 * pool of the stream's device, or from axle_memory_alloc (M3). */
AXLE_API axle_status axle_stream_free(axle_stream *stream, void *pointer);

/* Says that this stream, of any device, uses the block that pointer points into. However that is
 * freed, it is not used again until the work that this stream has by then is complete. Does nothing
 * to memory that is in no pool, or if this stream frees it. PyTorch calls this record_stream.
 * AXLE_ERROR_INVALID_ARGUMENT: pointer is in a part of a pool that is not allocated. */
AXLE_API axle_status axle_stream_use(axle_stream *stream, axle_device *device, const void *pointer);

/* In bytes, but for the counts. A block's size is rounded up to AXLE_MEMORY_ALIGNMENT, or to the
 * device's pointer_alignment if that is larger. */
typedef struct axle_pool_info {
    uint32_t struct_size, flags; /* AXLE_POOL_*, as it was created */
    axle_device *device;
    uint64_t limit;    /* 0 if there is none */
    uint64_t in_use;   /* allocated, and not freed by a call yet */
    uint64_t cached;   /* reserved - in_use */
    uint64_t reserved; /* held of the driver's */
    uint64_t peak_in_use, peak_reserved;
    uint64_t block_count, segment_count;                /* in use, and held */
    uint64_t allocation_total, driver_allocation_total; /* blocks, and times that it grew, ever */
} axle_pool_info;

AXLE_API axle_status axle_pool_get_info(axle_pool *pool, axle_pool_info *out);

/* Sets the peaks to the present values. */
AXLE_API axle_status axle_pool_reset_peaks(axle_pool *pool);

/* Gives idle memory back to the driver until at most keep_bytes are reserved, or none is left. It
 * does not wait for queued frees, though the driver may wait for the device. */
AXLE_API axle_status axle_pool_trim(axle_pool *pool, uint64_t keep_bytes);

/* 0 lifts the limit. If the pool holds more, it is trimmed once; blocks in use stay. */
AXLE_API axle_status axle_pool_set_limit(axle_pool *pool, uint64_t limit);

#ifdef __cplusplus
}
#endif
#endif

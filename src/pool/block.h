/* A pool's records of its memory. They live on the host, so the device's memory is never touched.
 */
#ifndef POOL_BLOCK_H
#define POOL_BLOCK_H

#include "device/allocations.h"

/* Small blocks have segments of their own, or one that lives long would pin a large segment. */
enum size_class {
    CLASS_SMALL,
    CLASS_LARGE
};

#define LARGEST_SMALL_BLOCK ((size_t)128 << 10)
#define SMALL_SEGMENT ((size_t)2 << 20)

static inline enum size_class class_for(size_t size)
{
    return size <= LARGEST_SMALL_BLOCK ? CLASS_SMALL : CLASS_LARGE;
}

/* One allocation of the driver's, or one range of its virtual memory. */
struct segment {
    struct link link; /* in its pool */
    axle_pool *pool;
    struct allocation *allocation;
    struct block *first;
    struct block **signposts; /* for lookups; NULL until one needs them */
};

/* A stream that uses a block. It has a position from the block's free on, at the latest. */
struct fence {
    struct fence *next;
    axle_stream *stream; /* a reference */
    uint64_t position;
    bool is_last_owners; /* for work from before the block was allocated, not for a stated use */
};

/* A piece of a segment. It is live, in the device's table; or free, on a shelf; or in between. */
struct block {
    char *base;
    size_t size;
    struct block *before, *after; /* its neighbours */
    struct shelf *shelf;          /* NULL unless it is free */
    struct block *next;           /* in its bin, its chain of the table, or among the spares */
    struct block **referrer;      /* what points at it in its bin */
    uint16_t bin, size_class;
    uint64_t capture; /* if it was allocated in one, its pool's capture_total then; else 0 */

    struct link link; /* in its shelf's order, or in a list of those in between */
    /* Work of that stream, up to this position, may use the memory. In a live block it is the work
     * of the last owner. On a shelf, the stream is the shelf's. */
    uint64_t stream_id, position;
    struct fence *fences;
    struct segment *segment; /* NULL in a spare */
};

#define NO_STREAM UINT64_MAX
#define NO_POSITION UINT64_MAX

static inline struct block *block_of(struct link *link)
{
    return CONTAINER_OF(link, struct block, link);
}

#endif

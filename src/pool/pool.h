/* Pools, and what a device's pools share.
 *
 * A free block lies on one of its pool's shelves:
 *   a stream's   that stream freed it, and may use it at once
 *   idle         no queued work uses it, so anyone may
 *   a capture's  one of its streams freed it, and may use it in that capture
 *   the graphs'  replays use it, and so may later captures
 * The pages of a range that have no memory behind them lie on one more, which serves no request.
 * A block that must wait for several streams is on none, but in limbo. Nothing is done when a
 * stream advances. Blocks move on only in a sweep, which comes when a request finds none. */
#ifndef POOL_POOL_H
#define POOL_POOL_H

#include "base/error.h"
#include "pool/shelf.h"
#include "stream/replay_order.h"
#include "stream/stream.h"

struct axle_pool {
    struct handle handle;
    struct pools *pools;
    struct link link; /* in there */
    bool of_device;
    uint32_t flags;

    uint64_t limit; /* UINT64_MAX if there is none */
    uint64_t in_use, reserved, peak_in_use, peak_reserved;
    uint64_t block_count, segment_count, allocation_total, driver_allocation_total;
    uint64_t promised; /* of the limit, for segments that the driver is being asked for */

    struct list segments, shelves, limbo;
    size_t shelf_count, swept_shelf_count; /* now, and after the last sweep */
    struct shelf idle, of_graphs, unmapped;
    uint32_t capture_count, graph_count;   /* the second includes the first */
    uint64_t capture_total, captures_over; /* begun ever, and before its last graph last went */
    struct replay_order replays;

    /* Once it is released, a worker gives its memory back as that becomes idle. */
    bool released, draining;
    struct task drain;
    struct progress_waiter drain_waiter;
    axle_stream *drain_stream; /* a reference to the one that it waits for */
};

struct pools {
    struct lock lock; /* for all of this, the pools and the streams' shelves; never in a driver */
    struct block_table table;
    axle_device *device;
    uint64_t unit, largest_block; /* every size is a multiple of the first */
    struct list all, spare_shelves;
    uint32_t spare_shelf_count;
    uint32_t leaving;    /* threads that are giving segments back */
    uint64_t left_total; /* times that one has */
    struct list starved; /* the streams' functions that are waiting for memory */
    axle_pool of_device;
};

axle_status pools_create(axle_device *device, struct pools **out);

/* NULL if no pool was ever asked for. */
static inline struct pools *pools_if_any(const axle_device *device)
{
    return atomic_load_explicit(&device->pools, memory_order_acquire);
}

static inline axle_status pools_of(axle_device *device, struct pools **out)
{
    *out = pools_if_any(device);
    return __builtin_expect(*out != NULL, 1) ? AXLE_OK : pools_create(device, out);
}

static inline axle_pool *pool_of(struct link *link)
{
    return CONTAINER_OF(link, axle_pool, link);
}

/* A limit of 0 is none. */
axle_status pool_create(axle_device *device, uint32_t flags, uint64_t limit, axle_pool **out);
void pool_set_limit(axle_pool *pool, uint64_t limit);
void pool_get_info(axle_pool *pool, axle_pool_info *out);
void pool_reset_peaks(axle_pool *pool);
uint64_t pools_count_in_use(axle_device *device);

/* The rest runs under the lock. */

/* The pool has no segment, and so no shelf. */
void pool_destroy(axle_pool *pool);

struct shelf *pool_find_later_shelf(const axle_pool *pool, axle_stream *stream);

/* NULL if it has none. It is the stream's first afterwards, so other pools cost this one nothing.
 */
static inline struct shelf *pool_find_shelf(const axle_pool *pool, axle_stream *stream)
{
    struct shelf *first = stream->shelves;
    return !first || first->pool == pool ? first : pool_find_later_shelf(pool, stream);
}

/* A stream's shelf lasts until the stream is past its last position. */
struct shelf *pool_find_shelf_by_id(const axle_pool *pool, uint64_t stream_id);
void pool_remove_shelf(struct shelf *shelf);

/* The stream's shelf, ready for a block that is free from that position on. */
axle_status pool_shelf_at(axle_pool *pool, axle_stream *stream, uint64_t position,
                          struct shelf **out);

/* What its limit still allows. */
static inline uint64_t pool_room(const axle_pool *pool)
{
    uint64_t taken = pool->reserved + pool->promised;
    return taken < pool->limit ? pool->limit - taken : 0;
}

/* Puts a new segment's one block, which is a spare, on that shelf. */
void pool_add_segment(axle_pool *pool, struct segment *segment, enum size_class size_class,
                      struct shelf *shelf);

/* Takes out a segment that is one free block, and puts it in the list. */
void pool_remove_segment(struct segment *segment, struct list *out);

void pool_count_growth(axle_pool *pool, uint64_t size);

static inline bool pool_block_is_graphs(const axle_pool *pool, const struct block *block)
{
    return block->capture > pool->captures_over;
}

#endif

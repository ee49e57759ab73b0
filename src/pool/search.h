/* Looking among the free blocks that a request may use (M6). All here runs under the lock. */
#ifndef POOL_SEARCH_H
#define POOL_SEARCH_H

#include "pool/pool.h"

/* A stream's part in a capture, whose lock the caller holds. */
struct captor {
    struct shelf *shelf;
    struct lock *lock;
    const atomic_bool *ended; /* the shelf and the pool may be gone then */
};

struct request {
    axle_pool *pool;
    axle_stream *stream;    /* NULL in a capture */
    struct shelf *captured; /* this and the next are NULL outside one */
    const struct captor *captor;
    size_t size;
};

/* May be NULL. It changes whenever the lock was let go, and in a sweep. */
static inline struct shelf *request_shelf(const struct request *request)
{
    return request->stream ? pool_find_shelf(request->pool, request->stream) : request->captured;
}

static inline bool request_may_use(const struct request *request, const struct shelf *own,
                                   const struct block *block)
{
    const struct shelf *shelf = block ? block->shelf : NULL;
    return shelf && (shelf == own || shelf == &request->pool->idle ||
                     (request->captured && shelf == &request->pool->of_graphs));
}

static inline struct block *smaller_block(struct block *a, struct block *b)
{
    return !b || (a && a->size <= b->size) ? a : b;
}

/* Where the best fit starts, or NULL. */
__attribute__((always_inline)) static inline struct block *
search_bins(const struct request *request, enum size_class size_class, size_t tries)
{
    const axle_pool *pool = request->pool;
    const struct shelf *own = request_shelf(request);
    size_t size = request->size;
    unsigned bin = bin_for(size_class, size);
    struct block *mine = own ? bins_find(&own->bins, bin, size, tries) : NULL;
    if (mine && mine->size == size)
        return mine;
    if (request->captured)
        mine = smaller_block(mine, bins_find(&pool->of_graphs.bins, bin, size, tries));
    struct block *block = smaller_block(mine, bins_find(&pool->idle.bins, bin, size, tries));
    /* Starting at a neighbour from another shelf leaves no hole there. */
    return block && request_may_use(request, own, block->before) ? block->before : block;
}

/* These sweep first, and then look everywhere. They give where the free blocks that fit start. */
struct block *search_own_class(const struct request *request);
struct block *search_both_classes(const struct request *request);

/* The unmapped block at which the fewest new bytes, *out_size, make room; NULL if there is none. */
struct block *search_gap(const struct request *request, size_t *out_size);

#endif

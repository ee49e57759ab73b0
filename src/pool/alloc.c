#include "pool/alloc.h"

#include "pool/pending.h"
#include "pool/ranges.h"
#include "pool/search.h"
#include "pool/segments.h"
#include "stream/execute.h"
#include "stream/shared.h"

#include <inttypes.h>

enum {
    MOST_TRIES = 8
};

/* All here but the two entry points runs under the lock. */

static axle_status look_and_search(const struct request *request, struct block **out)
{
    struct pending pending = {0};
    axle_status status = pending_add_pool(&pending, request->pool);
    if (pending.count) {
        lock_release(&request->pool->pools->lock);
        pending_look(&pending);
        lock_acquire(&request->pool->pools->lock);
        *out = search_own_class(request);
    }
    pending_clear(&pending);
    return status;
}

/* Another thread may take a part of the room while the driver makes it, so it looks again. What
 * ranges cannot give, such as the last bytes of a limit, a plain segment may. */
static axle_status grow(const struct request *request, bool generous, struct block **out,
                        bool *at_limit)
{
    axle_pool *pool = request->pool;
    while (ranges_serve(pool, request->size)) {
        size_t size;
        struct block *gap = search_gap(request, &size);
        if (!ranges_grow(pool, gap, size, generous))
            break;
        if ((*out = search_own_class(request)))
            return AXLE_OK;
    }
    return segments_grow(pool, request->size, out, at_limit);
}

static struct block *search_after_others(const struct request *request)
{
    segments_await_others(request->pool);
    return search_both_classes(request);
}

/* Everything that can be done without waiting for a stream. The driver's refusal is not final if it
 * has got memory back since, but other threads must not keep this one trying for ever. */
static axle_status squeeze(const struct request *request, struct block **out, bool *at_limit)
{
    axle_pool *pool = request->pool;
    if ((*out = search_after_others(request)))
        return AXLE_OK;
    for (int tries = 1;; tries++) {
        bool all = !*at_limit;
        TRY(all ? segments_give_back_all(pool->pools) : segments_give_back(pool, 0));
        uint64_t left_total = pool->pools->left_total;
        axle_status status = grow(request, false, out, at_limit);
        if (status != AXLE_ERROR_OUT_OF_MEMORY)
            return status;
        if ((*out = search_after_others(request)))
            return AXLE_OK;
        bool is_final = *at_limit || (all && left_total == pool->pools->left_total);
        if (is_final || tries == MOST_TRIES)
            return status;
    }
}

/* A host function or native command that waits for memory, and holds its stream meanwhile. */
struct starved {
    struct link link;
    axle_stream *stream;
};

/* Until a stream has advanced, or none is left. The program cannot see these waits, so it cannot
 * avoid a circle of them; the function that would close one does without that memory. */
static axle_status await_frees(struct pools *pools, struct pending *pending)
{
    struct starved self = {.stream = (axle_stream *)execute_calling_stream()};
    if (self.stream)
        list_append(&pools->starved, &self.link);
    axle_status status = AXLE_NOT_READY;
    while (status == AXLE_NOT_READY) {
        if (self.stream)
            LIST_FOR_EACH (link, &pools->starved)
                pending_drop_held(pending, CONTAINER_OF(link, struct starved, link)->stream);
        if (!pending->count)
            break;
        lock_release(&pools->lock);
        status = pending_wait(pending);
        lock_acquire(&pools->lock);
    }
    if (self.stream)
        list_remove(&pools->starved, &self.link);
    return status == AXLE_NOT_READY ? AXLE_OK : status;
}

/* A host function before one of those frees may need the capture. */
static axle_status await_frees_outside(const struct captor *captor, struct pools *pools,
                                       struct pending *pending)
{
    lock_release(captor->lock);
    axle_status status = await_frees(pools, pending);
    lock_release(&pools->lock);
    lock_acquire(captor->lock);
    lock_acquire(&pools->lock);
    return atomic_load(captor->ended) ? FAIL(AXLE_ERROR_INVALID_STATE,
                                             "the capture ended while this call waited for memory")
                                      : status;
}

/* It lists the frees to wait for only once, or twice if the limit is not all that is in the way. So
 * it ends, however many more are queued. */
static axle_status last_step(const struct request *request, struct block **out, bool at_limit)
{
    struct pools *pools = request->pool->pools;
    struct pending pending = {0};
    bool lists_all = !at_limit;
    axle_status status =
        lists_all ? pending_add_device(&pending, pools) : pending_add_pool(&pending, request->pool);
    while (status == AXLE_OK &&
           (status = squeeze(request, out, &at_limit)) == AXLE_ERROR_OUT_OF_MEMORY) {
        if (!at_limit && !lists_all) {
            lists_all = true;
            status = pending_add_device(&pending, pools);
        } else if (pending.count) {
            status = request->captor ? await_frees_outside(request->captor, pools, &pending)
                                     : await_frees(pools, &pending);
        }
    }
    pending_clear(&pending);
    return status;
}

__attribute__((noinline)) static axle_status find_or_grow(struct request request,
                                                          struct block **out)
{
    axle_pool *pool = request.pool;
    if (!(*out = search_own_class(&request)))
        TRY(look_and_search(&request, out));
    if (*out)
        return AXLE_OK;
    bool at_limit;
    axle_status status = grow(&request, true, out, &at_limit);
    if (status == AXLE_ERROR_OUT_OF_MEMORY && request.size <= pool->limit)
        status = last_step(&request, out, at_limit);
    if (status == AXLE_ERROR_OUT_OF_MEMORY)
        error_set("a pool of %s with %" PRIu64 " bytes in use and %" PRIu64
                  " cached has no room for %zu more: %s",
                  pool->pools->device->name, pool->in_use, pool->reserved - pool->in_use,
                  request.size, axle_last_error());
    return status;
}

__attribute__((always_inline)) static inline axle_status take(const struct request *request,
                                                              void **out)
{
    axle_pool *pool = request->pool;
    struct block_table *table = &pool->pools->table;
    struct block *block = search_bins(request, class_for(request->size), QUICK_TRIES);
    if (__builtin_expect(!block, 0)) {
        struct block *found;
        TRY(find_or_grow(*request, &found));
        block = found;
    }
    TRY(block_table_reserve(table));
    shelf_carve(table, block, request->size);
    block->stream_id = request->stream ? request->stream->id : NO_STREAM;
    block->capture = request->captured ? pool->capture_total : 0;
    block_table_add(table, block);
    pool->block_count++;
    pool->allocation_total++;
    pool->in_use += block->size;
    if (pool->peak_in_use < pool->in_use)
        pool->peak_in_use = pool->in_use;
    *out = block->base;
    return AXLE_OK;
}

__attribute__((always_inline)) static inline axle_status serve(struct request request, void **out)
{
    if (__builtin_expect(request.size == 0, 0)) {
        *out = NULL;
        return AXLE_OK;
    }
    struct pools *pools = request.pool->pools;
    if (__builtin_expect(request.size > pools->largest_block, 0))
        return allocations_refuse_size(pools->device, request.size, pools->largest_block);
    request.size = (request.size + pools->unit - 1) & -pools->unit;
    lock_acquire(&pools->lock);
    axle_status status = take(&request, out);
    lock_release(&pools->lock);
    return status;
}

axle_status pool_alloc(axle_pool *pool, axle_stream *stream, size_t size, void **out)
{
    /* Commands behind a native command's turn may still need what their stream has freed. */
    TRY(stream_check_reentry(stream));
    TRY(shared_refuse_capture(stream, "allocate"));
    if (!pool) {
        struct pools *pools;
        TRY(pools_of(stream->device, &pools));
        pool = &pools->of_device;
    }
    return serve((struct request){pool, stream, NULL, NULL, size}, out);
}

axle_status pool_alloc_captured(axle_pool *pool, const struct captor *captor, size_t size,
                                void **out)
{
    return serve((struct request){pool, NULL, captor->shelf, captor, size}, out);
}

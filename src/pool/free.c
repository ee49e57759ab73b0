#include "pool/free.h"

#include "pool/lifetime.h"
#include "pool/lookup.h"
#include "pool/sweep.h"
#include "stream/late_free.h"
#include "stream/place.h"
#include "stream/release.h"
#include "stream/shared.h"

#include <stdlib.h>

/* The static functions up to free_quickly run under the lock. */

__attribute__((cold)) static axle_status refuse(struct pools *pools, const void *pointer)
{
    struct block *block;
    TRY(lookup_block(pools, pointer, &block));
    return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "%p is inside the allocation at %p; give its start",
                pointer, (void *)block->base);
}

static inline void end_life(axle_pool *pool, struct block **place)
{
    pool->in_use -= (*place)->size;
    pool->block_count--;
    block_table_remove(&pool->pools->table, place);
}

static struct fence **find_fence(struct block *block, const axle_stream *stream)
{
    struct fence **place = &block->fences;
    while (*place && (*place)->stream != stream)
        place = &(*place)->next;
    return place;
}

/* One that the stream has already is never at an earlier position. */
static axle_status add_fence(struct block *block, axle_stream *stream, uint64_t position)
{
    if (*find_fence(block, stream))
        return AXLE_OK;
    struct fence *fence = malloc(sizeof *fence);
    if (!fence)
        return FAIL_NO_MEMORY("a pool's records");
    stream_ref(stream);
    atomic_fetch_add(&stream->promised_places, position == NO_POSITION);
    *fence = (struct fence){block->fences, stream, position, position != NO_POSITION};
    block->fences = fence;
    return AXLE_OK;
}

/* The stream that frees a block is behind its own use of it. */
static void remove_own_fence(struct block *block, axle_stream *stream)
{
    struct fence **place = find_fence(block, stream);
    struct fence *fence = *place;
    if (!fence)
        return;
    *place = fence->next;
    atomic_fetch_sub(&stream->promised_places, 1);
    stream_unref(stream);
    free(fence);
}

/* Makes the block the stream's. The work of its last owner may still be queued on the stream that
 * allocated it, and if this one is not known to follow that, the block waits for both. */
static axle_status rehome(struct block *block, axle_stream *stream, uint64_t position)
{
    axle_pool *pool = block->segment->pool;
    struct shelf *own;
    sweep_if_crowded(pool);
    TRY(pool_shelf_at(pool, stream, position, &own));
    const struct shelf *last = block->position && block->stream_id != stream->id
                                   ? pool_find_shelf_by_id(pool, block->stream_id)
                                   : NULL;
    if (last && !place_is_passed(last->stream, block->position) &&
        place_awaited(stream, last->stream) < block->position)
        TRY(add_fence(block, last->stream, block->position));
    remove_own_fence(block, stream);
    block->stream_id = stream->id;
    block->position = own->last_position;
    return AXLE_OK;
}

/* The block is no one's meanwhile. Until it is put somewhere, it keeps its pool from going. */
static void place_fences(struct pools *pools, struct block *block)
{
    if (!block->fences)
        return;
    lock_release(&pools->lock);
    for (struct fence *fence = block->fences; fence; fence = fence->next)
        if (fence->position == NO_POSITION) {
            fence->position = place_fix_from_outside(fence->stream);
            atomic_fetch_sub(&fence->stream->promised_places, 1);
        }
    lock_acquire(&pools->lock);
}

static void let_go(struct block *block)
{
    axle_pool *pool = block->segment->pool;
    sweep_let_go(pool, block);
    pool_drain_if_released(pool);
}

/* Ends the life of the block at `place`. The stream may be NULL. */
static axle_status claim(struct block **place, axle_stream *stream, uint64_t position)
{
    struct block *block = *place;
    axle_pool *pool = block->segment->pool;
    if (stream)
        TRY(rehome(block, stream, position));
    end_life(pool, place);
    place_fences(pool->pools, block);
    return AXLE_OK;
}

__attribute__((noinline)) static axle_status free_any(struct pools *pools, void *pointer,
                                                      axle_stream *stream, uint64_t position)
{
    struct block **place = block_table_find(&pools->table, pointer);
    struct block *block = *place;
    if (!block)
        return refuse(pools, pointer);
    TRY(claim(place, stream, position));
    let_go(block);
    return AXLE_OK;
}

/* For a block that only this stream has had to do with. */
static inline bool free_quickly(struct pools *pools, void *pointer, axle_stream *stream,
                                uint64_t position)
{
    struct block **place = block_table_find(&pools->table, pointer);
    struct block *block = *place;
    if (!block || block->fences || block->stream_id != stream->id)
        return false;
    axle_pool *pool = block->segment->pool;
    struct shelf *shelf = pool_find_shelf(pool, stream);
    if (!shelf || pool->released)
        return false;
    shelf_last_until(shelf, position);
    end_life(pool, place);
    shelf_put(&pools->table, shelf, block);
    return true;
}

/* A pool that runs out should wait for this free too, so the stream gets a shelf that lasts until
 * it is done. */
__attribute__((noinline)) static axle_status free_other(struct pools *pools, axle_stream *stream,
                                                        void *pointer)
{
    struct shelf *shelf;
    release_postpone(stream);
    axle_status status = late_free_queue(stream, pointer);
    if (status == AXLE_OK) {
        lock_acquire(&pools->lock);
        sweep_if_crowded(&pools->of_device);
        pool_shelf_at(&pools->of_device, stream, stream_queued(stream), &shelf);
        lock_release(&pools->lock);
    }
    release_resume(stream);
    return status;
}

axle_status pool_free(axle_stream *stream, void *pointer)
{
    struct pools *pools;
    TRY(pools_of(stream->device, &pools));
    TRY(shared_refuse_capture(stream, "free"));
    uint64_t position = place_fix(stream);
    lock_acquire(&pools->lock);
    axle_status status = free_quickly(pools, pointer, stream, position)
                             ? AXLE_OK
                             : free_any(pools, pointer, stream, position);
    lock_release(&pools->lock);
    return status == AXLE_ERROR_NOT_FOUND ? free_other(pools, stream, pointer) : status;
}

axle_status pool_free_now(axle_device *device, void *pointer)
{
    struct pools *pools = pools_if_any(device);
    if (!pools)
        return AXLE_ERROR_NOT_FOUND;
    lock_acquire(&pools->lock);
    axle_status status = free_any(pools, pointer, NULL, 0);
    lock_release(&pools->lock);
    return status;
}

/* A graph may be replayed on any stream, so it follows none of the work that its streams had before
 * the capture. That work may use a block of an earlier capture. */
static axle_status free_of_graphs(struct block **place, axle_stream *stream, uint64_t position,
                                  struct shelf *shelf)
{
    struct block *block = *place;
    axle_pool *pool = block->segment->pool;
    if (block->capture != pool->capture_total && !place_is_passed(stream, position))
        return free_any(pool->pools, block->base, stream, position);
    remove_own_fence(block, stream);
    if (block->fences)
        return free_any(pool->pools, block->base, NULL, 0);
    end_life(pool, place);
    shelf_put(&pool->pools->table, shelf, block);
    return AXLE_OK;
}

axle_status pool_free_captured(axle_stream *stream, void *pointer, axle_pool *pool,
                               struct shelf *shelf, struct list *kept)
{
    struct pools *pools = pool->pools;
    uint64_t position = place_fix(stream);
    if (!stream_is_shared(stream)) /* whose places are always new, and so never passed */
        place_look(stream, position);
    axle_status status;
    lock_acquire(&pools->lock);
    struct block **place = block_table_find(&pools->table, pointer);
    struct block *block = *place;
    if (!block)
        status = refuse(pools, pointer);
    else if (block->segment->pool == pool && pool_block_is_graphs(pool, block))
        status = free_of_graphs(place, stream, position, shelf);
    else if ((status = claim(place, stream, position)) == AXLE_OK)
        list_append(kept, &block->link);
    lock_release(&pools->lock);
    return status;
}

void pool_let_go_kept(struct pools *pools, struct list *kept)
{
    lock_acquire(&pools->lock);
    for (struct link *link; (link = list_pop(kept));)
        let_go(block_of(link));
    lock_release(&pools->lock);
}

axle_status pool_add_user(axle_device *device, const void *pointer, axle_stream *stream)
{
    struct pools *pools = pools_if_any(device);
    if (!pools)
        return AXLE_ERROR_NOT_FOUND;
    struct block *block;
    lock_acquire(&pools->lock);
    axle_status status = lookup_block(pools, pointer, &block);
    if (status == AXLE_OK)
        status = add_fence(block, stream, NO_POSITION);
    lock_release(&pools->lock);
    return status;
}

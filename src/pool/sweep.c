#include "pool/sweep.h"

#include "stream/place.h"

#include <stdlib.h>

enum {
    FEW_SHELVES = 16
};

void sweep_drop_fence(struct block *block)
{
    struct fence *fence = block->fences;
    block->fences = fence->next;
    stream_unref(fence->stream);
    free(fence);
}

static bool drop_passed_fences(struct block *block)
{
    while (block->fences && place_is_passed(block->fences->stream, block->fences->position))
        sweep_drop_fence(block);
    return !block->fences;
}

/* NULL if it must wait. An open capture may have used a graphs' block on one of its streams, and
 * must not get it again on another. */
static struct shelf *destination(axle_pool *pool, struct block *block)
{
    if (!drop_passed_fences(block))
        return NULL;
    struct shelf *home = block->position ? pool_find_shelf_by_id(pool, block->stream_id) : NULL;
    if (home && place_is_passed(home->stream, block->position))
        home = NULL;
    if (pool_block_is_graphs(pool, block))
        return home || pool->capture_count ? NULL : &pool->of_graphs;
    return home ? home : &pool->idle;
}

/* A block that has passed between streams is likely to go back once its own free is waited for. So
 * it is not joined to a neighbour, which would give both the later one's position. */
void sweep_let_go(axle_pool *pool, struct block *block)
{
    struct shelf *shelf = destination(pool, block);
    if (shelf && shelf->stream)
        shelf_put_apart(shelf, block);
    else if (shelf)
        shelf_put(&pool->pools->table, shelf, block);
    else
        list_append(&pool->limbo, &block->link);
}

static void sweep_shelf(struct shelf *shelf)
{
    axle_pool *pool = shelf->pool;
    bool all_passed = place_is_passed(shelf->stream, shelf->last_position);
    while (shelf->order.first &&
           (all_passed || place_is_passed(shelf->stream, block_of(shelf->order.first)->position)))
        shelf_move(&pool->pools->table, block_of(shelf->order.first), &pool->idle);
    if (all_passed)
        pool_remove_shelf(shelf);
}

void sweep_pool(axle_pool *pool)
{
    struct list limbo = pool->limbo;
    pool->limbo = (struct list){0};
    for (struct link *link; (link = list_pop(&limbo));)
        sweep_let_go(pool, block_of(link));
    for (struct link *link = pool->shelves.first, *next; link; link = next) {
        next = link->next;
        sweep_shelf(shelf_of(link));
    }
    pool->swept_shelf_count = pool->shelf_count;
}

void sweep_if_crowded(axle_pool *pool)
{
    if (pool->shelf_count >= 2 * pool->swept_shelf_count + FEW_SHELVES)
        sweep_pool(pool);
}

axle_stream *sweep_next_awaited(const axle_pool *pool, uint64_t *out_position)
{
    LIST_FOR_EACH (link, &pool->shelves) {
        *out_position = shelf_of(link)->last_position;
        if (!atomic_load(&shelf_of(link)->stream->abandoned))
            return shelf_of(link)->stream;
    }
    LIST_FOR_EACH (link, &pool->limbo) {
        const struct fence *fence = block_of(link)->fences;
        if (fence && !atomic_load(&fence->stream->abandoned)) {
            *out_position = fence->position;
            return fence->stream;
        }
    }
    return NULL;
}

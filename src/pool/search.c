#include "pool/search.h"

#include "pool/sweep.h"
#include "stream/place.h"

/* Neighbours on different shelves are not joined, but may fit together. */
static struct block *find_run(const struct request *request, const struct shelf *through,
                              enum size_class size_class)
{
    const struct shelf *own = request_shelf(request);
    LIST_FOR_EACH (link, &through->order) {
        struct block *start = block_of(link);
        if (request_may_use(request, own, start->before))
            start = start->before;
        if (start->size_class != size_class || request_may_use(request, own, start->before))
            continue; /* an earlier block of the run leads to its start */
        size_t size = 0;
        for (const struct block *block = start; request_may_use(request, own, block);
             block = block->after)
            if ((size += block->size) >= request->size)
                return start;
    }
    return NULL;
}

/* Moves a block to the stream's shelf from that of a stream which it has waited for. */
static struct block *find_behind(const struct request *request, enum size_class size_class)
{
    axle_pool *pool = request->pool;
    LIST_FOR_EACH (each, &pool->shelves) {
        uint64_t behind = place_awaited(request->stream, shelf_of(each)->stream);
        LIST_FOR_EACH (link, &shelf_of(each)->order) {
            struct block *block = block_of(link);
            struct shelf *own;
            if (block->position > behind)
                break;
            if (block->size < request->size || block->size_class != size_class ||
                pool_shelf_at(pool, request->stream, place_note(request->stream), &own) != AXLE_OK)
                continue;
            shelf_move(&pool->pools->table, block, own);
            return search_bins(request, size_class, SIZE_MAX);
        }
    }
    return NULL;
}

/* Whether the block is in limbo only for this stream's own earlier work, and for a free that is
 * over or that it has waited for. That is so when the stream that freed it followed this one by way
 * of a third. */
static bool has_come_round(const struct request *request, const struct block *block)
{
    const struct fence *fence = block->fences;
    if (!fence || fence->next || !fence->is_last_owners || fence->stream != request->stream ||
        pool_block_is_graphs(request->pool, block))
        return false;
    const struct shelf *home = pool_find_shelf_by_id(request->pool, block->stream_id);
    return !home || place_is_passed(home->stream, block->position) ||
           place_awaited(request->stream, home->stream) >= block->position;
}

static struct block *find_in_limbo(const struct request *request, enum size_class size_class)
{
    axle_pool *pool = request->pool;
    LIST_FOR_EACH (link, &pool->limbo) {
        struct block *block = block_of(link);
        struct shelf *own;
        if (block->size < request->size || block->size_class != size_class ||
            !has_come_round(request, block) ||
            pool_shelf_at(pool, request->stream, place_note(request->stream), &own) != AXLE_OK)
            continue;
        list_remove(&pool->limbo, link);
        sweep_drop_fence(block);
        shelf_put(&pool->pools->table, own, block);
        return search_bins(request, size_class, SIZE_MAX);
    }
    return NULL;
}

static struct block *search(const struct request *request, enum size_class size_class)
{
    if (size_class == CLASS_SMALL && request->size > SMALL_SEGMENT)
        return NULL;
    struct block *block = search_bins(request, size_class, SIZE_MAX);
    if (!block && request_shelf(request))
        block = find_run(request, request_shelf(request), size_class);
    if (!block)
        block = request->captured ? find_run(request, &request->pool->of_graphs, size_class)
                                  : find_behind(request, size_class);
    return block ? block : find_in_limbo(request, size_class);
}

struct block *search_own_class(const struct request *request)
{
    sweep_pool(request->pool);
    return search(request, class_for(request->size));
}

struct block *search_both_classes(const struct request *request)
{
    struct block *block = search_own_class(request);
    return block ? block : search(request, !class_for(request->size));
}

struct block *search_gap(const struct request *request, size_t *out_size)
{
    const struct shelf *own = request_shelf(request);
    struct block *best = NULL;
    *out_size = request->size;
    LIST_FOR_EACH (link, &request->pool->unmapped.order) {
        struct block *gap = block_of(link);
        size_t before = 0;
        size_t after = 0;
        for (struct block *b = gap->before; request_may_use(request, own, b); b = b->before)
            before += b->size;
        for (struct block *b = gap->after; request_may_use(request, own, b); b = b->after)
            after += b->size;
        if (before >= request->size || before + gap->size + after < request->size)
            continue;
        size_t size = request->size - before < gap->size ? request->size - before : gap->size;
        if (!best || size < *out_size || (size == *out_size && gap->base < best->base)) {
            best = gap;
            *out_size = size;
        }
    }
    return best;
}

#include "pool/pool.h"

#include <stdlib.h>

enum {
    MOST_SPARE_SHELVES = 16
};

static void init(axle_pool *pool, struct pools *pools, uint64_t limit)
{
    handle_init(&pool->handle, HANDLE_POOL, &pools->device->handle);
    pool->pools = pools;
    pool->limit = limit ? limit : UINT64_MAX;
    list_append(&pools->all, &pool->link);
}

static void forget_segment(struct segment *segment)
{
    for (struct block *block = segment->first; block; block = block->after)
        for (struct fence *fence = block->fences, *next; fence; fence = next) {
            next = fence->next;
            stream_unref(fence->stream);
            free(fence);
        }
    free((void *)segment->signposts);
    free(segment);
}

/* The device frees the segments' memory, with all its other allocations. */
static void finish(struct pools *pools)
{
    for (struct link *each = pools->all.first, *next; each; each = next) {
        next = each->next;
        axle_pool *pool = pool_of(each);
        for (struct link *link; (link = list_pop(&pool->segments));)
            forget_segment(CONTAINER_OF(link, struct segment, link));
        pool_destroy(pool);
    }
    for (struct link *link; (link = list_pop(&pools->spare_shelves));)
        free(shelf_of(link));
    block_table_finish(&pools->table);
    free(pools);
}

axle_status pools_create(axle_device *device, struct pools **out)
{
    struct pools *pools = calloc(1, sizeof *pools);
    if (!pools || block_table_init(&pools->table) != AXLE_OK) {
        free(pools);
        return FAIL_NO_MEMORY("a pool");
    }
    pools->device = device;
    uint32_t for_kernels = device->about.pointer_alignment;
    pools->unit = for_kernels > AXLE_MEMORY_ALIGNMENT ? for_kernels : AXLE_MEMORY_ALIGNMENT;
    pools->largest_block = device->about.max_allocation & -pools->unit;
    pools->of_device.of_device = true;
    init(&pools->of_device, pools, 0);
    *out = NULL;
    if (atomic_compare_exchange_strong(&device->pools, out, pools)) {
        device->finish_pools = finish;
        *out = pools;
    } else {
        finish(pools);
    }
    return AXLE_OK;
}

axle_status pool_create(axle_device *device, uint32_t flags, uint64_t limit, axle_pool **out)
{
    struct pools *pools;
    TRY(pools_of(device, &pools));
    axle_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return FAIL_NO_MEMORY("a pool");
    pool->flags = flags;
    runtime_ref(device->runtime);
    lock_acquire(&pools->lock);
    init(pool, pools, limit);
    lock_release(&pools->lock);
    *out = pool;
    return AXLE_OK;
}

void pool_destroy(axle_pool *pool)
{
    while (pool->shelves.first)
        pool_remove_shelf(shelf_of(pool->shelves.first));
    list_remove(&pool->pools->all, &pool->link);
    if (!pool->of_device)
        handle_free(&pool->handle);
}

void pool_set_limit(axle_pool *pool, uint64_t limit)
{
    lock_acquire(&pool->pools->lock);
    pool->limit = limit ? limit : UINT64_MAX;
    lock_release(&pool->pools->lock);
}

void pool_get_info(axle_pool *pool, axle_pool_info *out)
{
    lock_acquire(&pool->pools->lock);
    *out = (axle_pool_info){
        .flags = pool->flags,
        .device = pool->pools->device,
        .limit = pool->limit == UINT64_MAX ? 0 : pool->limit,
        .in_use = pool->in_use,
        .cached = pool->reserved - pool->in_use,
        .reserved = pool->reserved,
        .peak_in_use = pool->peak_in_use,
        .peak_reserved = pool->peak_reserved,
        .block_count = pool->block_count,
        .segment_count = pool->segment_count,
        .allocation_total = pool->allocation_total,
        .driver_allocation_total = pool->driver_allocation_total,
    };
    lock_release(&pool->pools->lock);
}

void pool_reset_peaks(axle_pool *pool)
{
    lock_acquire(&pool->pools->lock);
    pool->peak_in_use = pool->in_use;
    pool->peak_reserved = pool->reserved;
    lock_release(&pool->pools->lock);
}

uint64_t pools_count_in_use(axle_device *device)
{
    struct pools *pools = pools_if_any(device);
    if (!pools)
        return 0;
    uint64_t in_use = 0;
    lock_acquire(&pools->lock);
    LIST_FOR_EACH (link, &pools->all)
        in_use += pool_of(link)->in_use;
    lock_release(&pools->lock);
    return in_use;
}

struct shelf *pool_find_later_shelf(const axle_pool *pool, axle_stream *stream)
{
    struct shelf **place = &stream->shelves;
    while (*place && (*place)->pool != pool)
        place = &(*place)->sibling;
    struct shelf *shelf = *place;
    if (shelf) {
        *place = shelf->sibling;
        shelf->sibling = stream->shelves;
        stream->shelves = shelf;
    }
    return shelf;
}

struct shelf *pool_find_shelf_by_id(const axle_pool *pool, uint64_t stream_id)
{
    LIST_FOR_EACH (link, &pool->shelves)
        if (shelf_of(link)->stream->id == stream_id)
            return shelf_of(link);
    return NULL;
}

static axle_status add_shelf(axle_pool *pool, axle_stream *stream, struct shelf **out)
{
    struct link *spare = list_pop(&pool->pools->spare_shelves);
    struct shelf *shelf = spare ? shelf_of(spare) : calloc(1, sizeof *shelf);
    if (!shelf)
        return FAIL_NO_MEMORY("a pool's records");
    pool->pools->spare_shelf_count -= spare != NULL;
    stream_ref(stream);
    shelf->pool = pool;
    shelf->stream = stream;
    shelf->last_position = 0;
    shelf->sibling = stream->shelves;
    stream->shelves = shelf;
    list_append(&pool->shelves, &shelf->link);
    pool->shelf_count++;
    *out = shelf;
    return AXLE_OK;
}

axle_status pool_shelf_at(axle_pool *pool, axle_stream *stream, uint64_t position,
                          struct shelf **out)
{
    if (!(*out = pool_find_shelf(pool, stream)))
        TRY(add_shelf(pool, stream, out));
    shelf_last_until(*out, position);
    return AXLE_OK;
}

void pool_remove_shelf(struct shelf *shelf)
{
    struct pools *pools = shelf->pool->pools;
    pool_find_shelf(shelf->pool, shelf->stream); /* makes it the first */
    shelf->stream->shelves = shelf->sibling;
    shelf->pool->shelf_count--;
    stream_unref(shelf->stream);
    list_remove(&shelf->pool->shelves, &shelf->link);
    if (pools->spare_shelf_count == MOST_SPARE_SHELVES) {
        free(shelf);
        return;
    }
    pools->spare_shelf_count++;
    list_append(&pools->spare_shelves, &shelf->link);
}

void pool_add_segment(axle_pool *pool, struct segment *segment, enum size_class size_class,
                      struct shelf *shelf)
{
    struct block_table *table = &pool->pools->table;
    struct block *block = segment->first = block_table_take_spare(table);
    *block = (struct block){.base = segment->allocation->base,
                            .size = segment->allocation->size,
                            .size_class = size_class,
                            .segment = segment};
    segment->pool = pool;
    allocations_set_segment(pool->pools->device, segment->allocation, segment);
    list_append(&pool->segments, &segment->link);
    pool->segment_count++;
    shelf_put(table, shelf, block);
}

void pool_remove_segment(struct segment *segment, struct list *out)
{
    axle_pool *pool = segment->pool;
    shelf_remove(segment->first);
    block_table_keep_spare(&pool->pools->table, segment->first);
    allocations_set_segment(pool->pools->device, segment->allocation, NULL);
    list_remove(&pool->segments, &segment->link);
    pool->segment_count--;
    free((void *)segment->signposts);
    list_append(out, &segment->link);
}

void pool_count_growth(axle_pool *pool, uint64_t size)
{
    pool->driver_allocation_total++;
    pool->reserved += size;
    if (pool->peak_reserved < pool->reserved)
        pool->peak_reserved = pool->reserved;
}

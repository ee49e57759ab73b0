/* A shelf holds free blocks that the same parties may use: splitting them, and joining them. */
#ifndef POOL_SHELF_H
#define POOL_SHELF_H

#include "pool/bins.h"
#include "pool/block_table.h"

/* All zeros is an empty shelf of no stream. */
struct shelf {
    axle_pool *pool;
    axle_stream *stream;    /* a reference to the one that freed these blocks, or NULL */
    struct shelf *sibling;  /* the stream's shelf in another pool */
    uint64_t last_position; /* that any block was put here with */
    struct list order;      /* the blocks, by position */
    struct link link;       /* in its pool, or among the spares */
    struct bins bins;
};

static inline struct shelf *shelf_of(struct link *link)
{
    return CONTAINER_OF(link, struct shelf, link);
}

static inline void shelf_last_until(struct shelf *shelf, uint64_t position)
{
    if (shelf->last_position < position)
        shelf->last_position = position;
}

static inline void shelf_remove(struct block *block)
{
    bins_remove(&block->shelf->bins, block);
    list_remove(&block->shelf->order, &block->link);
    block->shelf = NULL;
}

/* Neither is on a shelf. */
static inline void block_swallow_next(struct block_table *table, struct block *block)
{
    struct block *after = block->after;
    block->size += after->size;
    block->after = after->after;
    if (block->after)
        block->after->before = block;
    block_table_keep_spare(table, after);
}

/* The block gets the shelf's last position. */
static inline void shelf_put_apart(struct shelf *shelf, struct block *block)
{
    block->shelf = shelf;
    block->position = shelf->last_position;
    list_append(&shelf->order, &block->link);
    bins_add(&shelf->bins, block);
}

/* Likewise, but it is joined. That is only to neighbours on this shelf: joining
 * an idle one would make that wait for this one's stream. */
static inline void shelf_put(struct block_table *table, struct shelf *shelf, struct block *block)
{
    if (block->after && block->after->shelf == shelf) {
        shelf_remove(block->after);
        block_swallow_next(table, block);
    }
    if (block->before && block->before->shelf == shelf) {
        block = block->before;
        shelf_remove(block);
        block_swallow_next(table, block);
    }
    shelf_put_apart(shelf, block);
}

static inline void shelf_move(struct block_table *table, struct block *block, struct shelf *to)
{
    shelf_remove(block);
    shelf_put(table, to, block);
}

/* Takes a free block off its shelf, and leaves there what it has past `size`. Uses a spare. */
static inline void shelf_cut(struct block_table *table, struct block *block, size_t size)
{
    if (block->size > size) {
        struct block *rest = block_table_take_spare(table);
        rest->base = block->base + size;
        rest->size = block->size - size;
        rest->before = block;
        rest->after = block->after;
        rest->shelf = block->shelf;
        rest->size_class = block->size_class;
        rest->position = block->position;
        rest->fences = NULL;
        rest->segment = block->segment;
        if (rest->after)
            rest->after->before = rest;
        block->after = rest;
        block->size = size;
        list_insert_after(&rest->shelf->order, &block->link, &rest->link);
        bins_add(&rest->shelf->bins, rest);
    }
    shelf_remove(block);
}

/* Makes one block of `size` bytes from the free ones that start here, whatever their shelves. Its
 * position is the latest of theirs. */
static inline void shelf_carve(struct block_table *table, struct block *block, size_t size)
{
    shelf_cut(table, block, size);
    while (block->size < size) {
        struct block *after = block->after;
        shelf_cut(table, after, size - block->size);
        if (after->position > block->position)
            block->position = after->position;
        block_swallow_next(table, block);
    }
}

#endif

/* Moving freed blocks on, once the streams are past them. */
#ifndef POOL_SWEEP_H
#define POOL_SWEEP_H

#include "pool/pool.h"

/* The first of them. */
void sweep_drop_fence(struct block *block);

/* These run under the lock, and go by what is known without asking a driver. */

void sweep_pool(axle_pool *pool);

/* Comes before a stream may get a shelf. If no request misses, nothing else would ever remove those
 * of the streams that have gone. */
void sweep_if_crowded(axle_pool *pool);

/* For a block whose fences all have positions. It goes to a shelf, or else into limbo. */
void sweep_let_go(axle_pool *pool, struct block *block);

/* A stream that some freed block waits for, and the position; NULL if there is none. */
axle_stream *sweep_next_awaited(const axle_pool *pool, uint64_t *out_position);

#endif

/* Finding a block for a request (M6). */
#ifndef POOL_ALLOC_H
#define POOL_ALLOC_H

#include "pool/search.h"

/* A NULL pool stands for the device's. The second form is for a stream of a capture, whose lock it
 * lets go of while it waits for frees. */
axle_status pool_alloc(axle_pool *pool, axle_stream *stream, size_t size, void **out);
axle_status pool_alloc_captured(axle_pool *pool, const struct captor *captor, size_t size,
                                void **out);

#endif

/* Where a tensor's elements lie. Strides count elements, and NULL means packed rows. */
#ifndef COMMON_STRIDES_H
#define COMMON_STRIDES_H

#include <stdbool.h>
#include <stdint.h>

/* The shape must have passed find_reach. */
void pack_strides(uint32_t ndim, const int64_t *shape, int64_t *out);

/* The last axis that is not as in packed rows, with the stride that it would have there; else -1.
 * The stride of an axis with one element does not matter, nor any of an empty tensor. */
int32_t find_loose_axis(uint32_t ndim, const int64_t *shape, const int64_t *strides,
                        uint64_t *out_packed);

/* In bytes. All are 0 for an empty tensor. */
struct reach {
    int64_t low, high; /* from the first element's address; high is past the last byte */
    int64_t size;      /* of all elements */
};

/* False if a size is negative, or something overflows. */
bool find_reach(uint32_t ndim, const int64_t *shape, const int64_t *strides, int64_t item_size,
                struct reach *out);

#endif

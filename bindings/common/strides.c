#include "strides.h"

static bool is_empty_shape(uint32_t ndim, const int64_t *shape)
{
    for (uint32_t axis = 0; axis < ndim; axis++)
        if (shape[axis] == 0)
            return true;
    return false;
}

void pack_strides(uint32_t ndim, const int64_t *shape, int64_t *out)
{
    int64_t packed = 1;
    for (uint32_t axis = ndim; axis--;) {
        out[axis] = packed;
        packed *= shape[axis] ? shape[axis] : 1;
    }
}

int32_t find_loose_axis(uint32_t ndim, const int64_t *shape, const int64_t *strides,
                        uint64_t *out_packed)
{
    *out_packed = 1;
    if (!strides || is_empty_shape(ndim, shape))
        return -1;
    for (uint32_t axis = ndim; axis--;) {
        if (shape[axis] != 1 && (uint64_t)strides[axis] != *out_packed)
            return (int32_t)axis;
        *out_packed *= (uint64_t)shape[axis];
    }
    return -1;
}

/* An empty axis counts as one element meanwhile, so that the other axes are checked too. */
bool find_reach(uint32_t ndim, const int64_t *shape, const int64_t *strides, int64_t item_size,
                struct reach *out)
{
    struct reach reach = {0, item_size, item_size};
    for (uint32_t axis = ndim; axis--;) {
        int64_t count = shape[axis] ? shape[axis] : 1;
        int64_t step = reach.size;
        int64_t length;
        if (count < 0 || (strides && __builtin_mul_overflow(strides[axis], item_size, &step)) ||
            __builtin_mul_overflow(count - 1, step, &length) ||
            __builtin_mul_overflow(count, reach.size, &reach.size))
            return false;
        int64_t *end = length < 0 ? &reach.low : &reach.high;
        if (__builtin_add_overflow(*end, length, end))
            return false;
    }
    int64_t span;
    *out = is_empty_shape(ndim, shape) ? (struct reach){0} : reach;
    return !__builtin_sub_overflow(reach.high, reach.low, &span);
}

#include "tensor.h"

#include "common/fail.h"

axle_status check_flags(uint64_t flags)
{
    return flags & ~(uint64_t)(AXLE_TENSOR_READ_ONLY | AXLE_TENSOR_COPIED | AXLE_TENSOR_PADDED)
               ? FAIL(AXLE_ERROR_UNSUPPORTED, "the tensor has a flag that this library lacks")
               : AXLE_OK;
}

axle_status check_tensor(const axle_tensor *tensor, struct reach *out)
{
    if (tensor->ndim > AXLE_TENSOR_MAX_DIMS)
        return FAIL(AXLE_ERROR_LIMIT, "the tensor has %d axes; the most is %d",
                    (int32_t)tensor->ndim, AXLE_TENSOR_MAX_DIMS);
    if (tensor->ndim && !tensor->shape)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "the tensor's shape is NULL");
    int bits = tensor->dtype.bits * tensor->dtype.lanes;
    if (!bits)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "the tensor's dtype has no bits or no lanes");
    if (!find_reach(tensor->ndim, tensor->shape, tensor->strides, (bits + 7) / 8, out))
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "the tensor's sizes are negative, or overflow");
    if (out->size && bits % 8 && !(tensor->flags & AXLE_TENSOR_PADDED))
        *out = (struct reach){0, 1, 1};
    if (out->size && !tensor->data)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "the tensor has elements, but its data is NULL");
    return AXLE_OK;
}

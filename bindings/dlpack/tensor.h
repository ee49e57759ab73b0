/* What both ways check. */
#ifndef DLPACK_TENSOR_H
#define DLPACK_TENSOR_H

#include "common/dtypes.h"
#include "common/strides.h"

_Static_assert(AXLE_TENSOR_READ_ONLY == DLPACK_FLAG_BITMASK_READ_ONLY &&
                   AXLE_TENSOR_COPIED == DLPACK_FLAG_BITMASK_IS_COPIED &&
                   AXLE_TENSOR_PADDED == DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED,
               "the flags are DLPack's");

axle_status check_flags(uint64_t flags);

/* The reach of packed elements of less than a byte is only that of the first. */
axle_status check_tensor(const axle_tensor *tensor, struct reach *out);

#endif

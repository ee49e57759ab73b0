/* A kernel sees only a tensor's address, so all else must be as it expects. */
#include "arguments.h"
#include "common/strides.h"

#include <inttypes.h>
#include <stdbool.h>

static bool can_reach(DLDevice device, DLDevice memory)
{
    switch (memory.device_type) {
    case kDLCPU:
        return device.device_type == kDLCPU;
    case kDLCUDAHost:
    case kDLCUDAManaged:
        return device.device_type == kDLCPU || device.device_type == kDLCUDA;
    case kDLROCMHost:
        return device.device_type == kDLCPU || device.device_type == kDLROCM;
    default:
        return memory.device_type == device.device_type && memory.device_id == device.device_id;
    }
}

static enum fault check_dense(const DLTensor *tensor)
{
    uint64_t dense;
    int32_t axis = find_loose_axis((uint32_t)tensor->ndim, tensor->shape, tensor->strides, &dense);
    return axis < 0 ? NO_FAULT
                    : FAULT(VALUE_ERROR,
                            "must be contiguous, but its axis %d has the stride %" PRId64
                            ", not %" PRIu64,
                            axis, tensor->strides[axis], dense);
}

enum fault read_tensor(const DLTensor *tensor, uint32_t type, DLDevice device, union scalar *out)
{
    axle_dtype wanted = axle_dlpack_dtype(type);
    axle_dtype dtype = from_dl_dtype(tensor->dtype);
    if (wanted.bits && !same_dtype(dtype, wanted))
        return FAULT(TYPE_ERROR, "must be a tensor of %s, not of %s", name_dtype(wanted).text,
                     name_dtype(dtype).text);
    if (!can_reach(device, tensor->device))
        return FAULT(VALUE_ERROR, "must be on %s, not on %s", name_device(device).text,
                     name_device(tensor->device).text);
    out->bits = (uintptr_t)tensor->data + tensor->byte_offset;
    if (wanted.bits && out->bits % (wanted.bits / 8U))
        return FAULT(VALUE_ERROR, "must be aligned to %d bytes", wanted.bits / 8);
    return check_dense(tensor);
}

#include "common/fail.h"
#include "common/sized.h"
#include "devices.h"
#include "tensor.h"

#include <axle/axle.h>

/* These types do not say whose context or whose device a tensor is in. */
static axle_status check_allocated(const axle_tensor *tensor, struct reach reach, DLDevice where)
{
    if ((where.device_type != kDLExtDev && where.device_type != kDLOneAPI) || !reach.size)
        return AXLE_OK;
    uintptr_t low = (uintptr_t)tensor->data + (uintptr_t)reach.low;
    axle_allocation found = {.struct_size = sizeof found};
    axle_status status = axle_memory_lookup(tensor->device, (void *)low, &found);
    if (status != AXLE_ERROR_NOT_FOUND)
        TRY(status);
    if (status != AXLE_OK ||
        (uint64_t)(reach.high - reach.low) > found.size - (low - (uintptr_t)found.base))
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                    "the tensor on %s is not within memory that this runtime allocated there",
                    name_device(where).text);
    return AXLE_OK;
}

static axle_status check_device(axle_device *device, DLDevice where)
{
    axle_device_info info = {.struct_size = sizeof info, .name = "the host"};
    bool same;
    TRY(is_device_of(device, where, &same));
    /* PyTorch's PrivateUse1 numbers every device in this way, whatever else DLPack calls it. */
    axle_device *numbered = NULL;
    if (device && !same)
        TRY(axle_device_get_info(device, &info));
    if (device && !same && where.device_type == kDLExtDev)
        axle_device_at(info.runtime, (uint32_t)where.device_id, &numbered);
    return same || (device && numbered == device)
               ? AXLE_OK
               : FAIL(AXLE_ERROR_INVALID_ARGUMENT, "the tensor is on DLPack's %s, not on %s",
                      name_device(where).text, info.name);
}

static axle_status import(axle_device *device, const DLTensor *theirs, uint64_t flags,
                          axle_tensor *out)
{
    axle_tensor tensor = {.flags = (uint32_t)flags,
                          .data = (void *)((uintptr_t)theirs->data + theirs->byte_offset),
                          .dtype = from_dl_dtype(theirs->dtype),
                          .ndim = (uint32_t)theirs->ndim,
                          .shape = theirs->shape,
                          .strides = theirs->strides};
    struct reach reach;
    bool host;
    TRY(check_flags(flags));
    TRY(check_tensor(&tensor, &reach));
    TRY(kind_of_type((int32_t)theirs->device.device_type, &tensor.kind, &host));
    if (!host) {
        tensor.device = device;
        TRY(check_device(device, theirs->device));
        TRY(check_allocated(&tensor, reach, theirs->device));
    }
    return WRITE_SIZED(out, &tensor, axle_tensor, strides);
}

axle_status axle_dlpack_import(axle_device *device, const DLManagedTensorVersioned *managed,
                               axle_tensor *out)
{
    REQUIRE(managed);
    REQUIRE(out);
    if (managed->version.major != DLPACK_MAJOR_VERSION)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "the tensor is of DLPack %u, and this library reads %d",
                    managed->version.major, DLPACK_MAJOR_VERSION);
    return import(device, &managed->dl_tensor, managed->flags, out);
}

axle_status axle_dlpack_import_legacy(axle_device *device, const DLManagedTensor *managed,
                                      axle_tensor *out)
{
    REQUIRE(managed);
    REQUIRE(out);
    return import(device, &managed->dl_tensor, 0, out);
}

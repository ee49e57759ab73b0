#include "common/fail.h"
#include "common/sized.h"
#include "tensor.h"

#include <axle/axle.h>

#include <stdlib.h>

/* It has both structs, and the consumer gets one. */
struct loan {
    DLManagedTensorVersioned versioned;
    DLManagedTensor legacy;
    axle_runtime *runtime;
    axle_release_fn release;
    void *user;
    int64_t sizes[]; /* the shape, and then the strides */
};

static void end_loan(struct loan *loan)
{
    if (loan->release)
        loan->release(loan->user);
    axle_runtime_release(loan->runtime);
    free(loan);
}

static void delete_versioned(DLManagedTensorVersioned *managed)
{
    if (managed)
        end_loan(managed->manager_ctx);
}

static void delete_legacy(DLManagedTensor *managed)
{
    if (managed)
        end_loan(managed->manager_ctx);
}

/* All but the shape and the strides. */
static axle_status describe(const axle_tensor *tensor, DLTensor *out)
{
    struct reach reach;
    int32_t type, id;
    TRY(check_flags(tensor->reserved ? UINT64_MAX : tensor->flags));
    TRY(check_tensor(tensor, &reach));
    TRY(axle_dlpack_get_device(tensor->device, tensor->kind, &type, &id));
    /* The offset stays 0, since some consumers ignore it. */
    *out = (DLTensor){.data = reach.size ? tensor->data : NULL,
                      .device = {(DLDeviceType)type, id},
                      .ndim = (int32_t)tensor->ndim,
                      .dtype = {tensor->dtype.code, tensor->dtype.bits, tensor->dtype.lanes}};
    return AXLE_OK;
}

static axle_status retain_runtime(axle_device *device, axle_runtime **out)
{
    axle_device_info info = {.struct_size = sizeof info};
    if (device) {
        TRY(axle_device_get_info(device, &info));
        TRY(axle_runtime_retain(info.runtime));
    }
    *out = info.runtime;
    return AXLE_OK;
}

static axle_status lend(const axle_tensor *given, uint32_t refused_flags, axle_release_fn release,
                        void *user, struct loan **out)
{
    axle_tensor tensor;
    DLTensor described;
    axle_runtime *runtime;
    TRY(READ_SIZED(&tensor, given, axle_tensor, strides));
    TRY(describe(&tensor, &described));
    if (tensor.flags & refused_flags)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "legacy DLPack cannot say that a tensor is %s",
                    tensor.flags & AXLE_TENSOR_READ_ONLY ? "read-only" : "padded");
    TRY(retain_runtime(tensor.device, &runtime));
    struct loan *loan = malloc(sizeof *loan + 2 * sizeof(int64_t) * tensor.ndim);
    if (!loan) {
        axle_runtime_release(runtime);
        return FAIL_NO_MEMORY("a tensor");
    }
    described.shape = loan->sizes;
    described.strides = loan->sizes + tensor.ndim;
    *loan = (struct loan){.versioned = {.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
                                        .manager_ctx = loan,
                                        .deleter = delete_versioned,
                                        .flags = tensor.flags,
                                        .dl_tensor = described},
                          .legacy = {described, loan, delete_legacy},
                          .runtime = runtime,
                          .release = release,
                          .user = user};
    pack_strides(tensor.ndim, tensor.shape, described.strides);
    for (uint32_t axis = 0; axis < tensor.ndim; axis++) {
        described.shape[axis] = tensor.shape[axis];
        if (tensor.strides)
            described.strides[axis] = tensor.strides[axis];
    }
    *out = loan;
    return AXLE_OK;
}

axle_status axle_dlpack_export(const axle_tensor *tensor, axle_release_fn release, void *user,
                               DLManagedTensorVersioned **out)
{
    REQUIRE(tensor);
    REQUIRE(out);
    struct loan *loan;
    TRY(lend(tensor, 0, release, user, &loan));
    *out = &loan->versioned;
    return AXLE_OK;
}

axle_status axle_dlpack_export_legacy(const axle_tensor *tensor, axle_release_fn release,
                                      void *user, DLManagedTensor **out)
{
    REQUIRE(tensor);
    REQUIRE(out);
    struct loan *loan;
    TRY(lend(tensor, AXLE_TENSOR_READ_ONLY | AXLE_TENSOR_PADDED, release, user, &loan));
    *out = &loan->legacy;
    return AXLE_OK;
}

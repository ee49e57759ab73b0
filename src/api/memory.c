/* The entry points that allocate, free and look up memory. */
#include "base/error.h"
#include "base/sized.h"
#include "layers/layers.h"
#include "pool/free.h"
#include "pool/lookup.h"
#include "pool/segments.h"

static axle_status alloc(const struct operation *operation)
{
    axle_device *device = operation->device;
    size_t size = operation->size;
    axle_status status = allocations_create(device, size, operation->memory_kind, operation->out);
    struct pools *pools = pools_if_any(device);
    if (status != AXLE_ERROR_OUT_OF_MEMORY || size > device->about.max_allocation || !pools)
        return status;
    TRY(segments_trim_all(pools));
    return allocations_create(device, size, operation->memory_kind, operation->out);
}

axle_status axle_memory_alloc(axle_device *device, size_t size, uint32_t kind, void **out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(out);
    return RUN(device, alloc, OPERATION_ALLOC, .memory_kind = kind, .size = size,
               .out = (void *)out);
}

static axle_status give_up(const struct operation *operation)
{
    axle_device *device = operation->device;
    bool registered = operation->kind == OPERATION_UNREGISTER;
    axle_status status =
        registered ? AXLE_ERROR_NOT_FOUND : pool_free_now(device, operation->pointer);
    if (status != AXLE_ERROR_NOT_FOUND)
        return status;
    struct allocation *allocation;
    TRY(allocations_claim(device, operation->pointer, registered, &allocation));
    return allocations_destroy(device, allocation);
}

static axle_status check_and_give_up(axle_device *device, void *pointer, enum operation_kind kind)
{
    if (process_exiting() || (!device && !pointer)) /* like a release (P4, P7) */
        return AXLE_OK;
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    return pointer ? RUN(device, give_up, kind, .pointer = pointer) : AXLE_OK;
}

axle_status axle_memory_free(axle_device *device, void *pointer)
{
    return check_and_give_up(device, pointer, OPERATION_FREE);
}

static axle_status take_in(const struct operation *operation)
{
    return allocations_register(operation->device, operation->pointer, operation->size);
}

axle_status axle_memory_register(axle_device *device, void *pointer, size_t size)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    if (size == 0)
        return AXLE_OK;
    TRY(allocations_check_range(pointer, size));
    return RUN(device, take_in, OPERATION_REGISTER, .pointer = pointer, .size = size);
}

axle_status axle_memory_unregister(axle_device *device, void *pointer)
{
    return check_and_give_up(device, pointer, OPERATION_UNREGISTER);
}

axle_status axle_memory_get_info(axle_device *device, axle_memory_info *out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(out);
    axle_memory_info info = {0};
    TRY(allocations_report(device, pools_count_in_use(device), &info));
    return SIZED_WRITE(out, &info, axle_memory_info, allocated);
}

axle_status axle_memory_lookup(axle_device *device, const void *pointer, axle_allocation *out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(pointer);
    REQUIRE(out);
    struct allocation found;
    axle_allocation info;
    if (allocations_find(device, pointer, &found))
        info = (axle_allocation){.kind = found.kind, .base = found.base, .size = found.size};
    else if (pool_lookup(device, pointer, &info) != AXLE_OK)
        return FAIL(AXLE_ERROR_NOT_FOUND, "%p is in no live allocation of %s", pointer,
                    device->name);
    return SIZED_WRITE(out, &info, axle_allocation, size);
}

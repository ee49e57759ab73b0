#include "device/backing.h"

#include "base/error.h"

#include <stdlib.h>

/* The functions for one kind of memory. Both are NULL for memory that the core provides. */
struct source {
    axle_status (*allocate)(void *device, size_t size, void **out);
    axle_status (*free)(void *device, void *pointer);
};

bool backing_pins_on_request(const axle_device *device)
{
    return device->ops->host_register &&
           device_is_native(device, AXLE_CAPABILITY_REGISTERED_MEMORY);
}

static axle_status leave_alone(void *device, void *pointer)
{
    (void)device;
    (void)pointer;
    return AXLE_OK;
}

static struct source source_of(const axle_device *device, uint32_t kind)
{
    const axle_backend *ops = device->ops;
    if (kind == AXLE_MEMORY_REGISTERED)
        return (struct source){NULL, backing_pins_on_request(device) ? ops->host_unregister
                                                                     : leave_alone};
    if (kind == AXLE_MEMORY_PINNED && !device_is_native(device, AXLE_CAPABILITY_PINNED_MEMORY))
        return (struct source){NULL, NULL};
    if (kind == AXLE_MEMORY_PINNED && ops->pinned_allocate)
        return (struct source){ops->pinned_allocate, ops->pinned_free};
    if (kind == AXLE_MEMORY_SHARED && ops->shared_allocate)
        return (struct source){ops->shared_allocate, ops->shared_free};
    return (struct source){ops->allocate, ops->free};
}

axle_status backing_acquire(axle_device *device, struct allocation *allocation)
{
    struct source source = source_of(device, allocation->kind);
    size_t size = allocation->size;
    size += allocation->is_guarded ? allocations_guard_size(device, size) : 0;
    size_t padding = 0;
    if (allocation->is_range) {
        TRY(DEVICE_CALL(device, "reserve addresses", range_reserve, size, &allocation->backing));
    } else if (!source.allocate) {
        if (posix_memalign(&allocation->backing, AXLE_MEMORY_ALIGNMENT, size) != 0)
            return FAIL(AXLE_ERROR_OUT_OF_MEMORY, "cannot allocate %zu bytes of host memory",
                        allocation->size);
    } else {
        if (device->about.allocation_alignment < AXLE_MEMORY_ALIGNMENT)
            padding = AXLE_MEMORY_ALIGNMENT - device->about.allocation_alignment;
        TRY(device_result(
            device, source.allocate(device->about.handle, size + padding, &allocation->backing),
            "allocate"));
    }
    if (!allocation->backing)
        return FAIL(AXLE_ERROR_BACKEND, "%s gave NULL for an allocation that succeeded",
                    device->name);
    size_t offset = -(uintptr_t)allocation->backing % AXLE_MEMORY_ALIGNMENT;
    allocation->base = (char *)allocation->backing + (offset <= padding ? offset : 0);
    return AXLE_OK;
}

axle_status backing_give_back(axle_device *device, struct allocation *allocation)
{
    struct source source = source_of(device, allocation->kind);
    void *backing = allocation->backing;
    size_t range_size = allocation->is_range ? allocation->size : 0;
    free(allocation);
    if (!source.free) {
        free(backing);
        return AXLE_OK;
    }
    atomic_fetch_add(&device->slow_calls, 1);
    axle_status status = range_size
                             ? device->ops->range_release(device->about.handle, backing, range_size)
                             : source.free(device->about.handle, backing);
    atomic_fetch_sub(&device->slow_calls, 1);
    return device_result(device, status, "free memory");
}

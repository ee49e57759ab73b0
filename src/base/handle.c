#include "base/handle.h"

#include "base/error.h"

#include <stdlib.h>

enum {
    MOST_KEPT = 4096
};

static void (*_Atomic report_released)(const struct handle *handle, enum handle_type type);

const char *handle_type_name(unsigned type)
{
    static const char *const names[] = {"a released handle", "a runtime", "a device",
                                        "a stream",          "an event",  "a module",
                                        "a kernel",          "a pool",    "a graph"};
    return type >= HANDLE_RELEASED && type <= HANDLE_GRAPH ? names[type - HANDLE_RELEASED]
                                                           : "no handle of Axle's";
}

void handle_init(struct handle *handle, enum handle_type type, const struct handle *owner)
{
    handle->checker_id = owner ? owner->checker_id : 0;
    atomic_init(&handle->type, type);
    atomic_init(&handle->user_refs, 1);
    /* A handle made while exit begins must not match the exiting epoch. */
    unsigned epoch = atomic_load(&process_epoch);
    handle->epoch = epoch == EPOCH_EXITING ? UINT32_MAX : epoch;
}

void handle_free(struct handle *handle)
{
    static _Atomic(struct handle *) kept[MOST_KEPT];
    static atomic_uint next;
    if (handle && handle->checker_id) {
        atomic_store(&handle->type, HANDLE_RELEASED);
        handle = atomic_exchange(&kept[atomic_fetch_add(&next, 1) % MOST_KEPT], handle);
    }
    free(handle);
}

void handle_watch_released(void (*function)(const struct handle *handle, enum handle_type type))
{
    report_released = function;
}

axle_status handle_refuse(const void *pointer, enum handle_type type, const char *name)
{
    const struct handle *handle = pointer;
    if (!handle)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "%s is NULL", name);
    unsigned found = (uintptr_t)pointer % sizeof(void *) ? 0 : atomic_load(&handle->type);
    if (found == HANDLE_RELEASED && report_released && handle_is_checked(handle)) {
        report_released(handle, type);
        return AXLE_ERROR_INVALID_ARGUMENT;
    }
    if (found != (unsigned)type)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "%s must be %s, but is %s", name,
                    handle_type_name(type), handle_type_name(found));
    if (process_exiting())
        return process_fail_exiting();
    return FAIL(AXLE_ERROR_FORKED, "%s was inherited through fork(); create a new runtime", name);
}

axle_status handle_retain(void *pointer, enum handle_type type, const char *name)
{
    if (!handle_usable(pointer, type))
        return handle_refuse(pointer, type, name);
    ref_take(&((struct handle *)pointer)->user_refs);
    return AXLE_OK;
}

bool handle_release(void *pointer, enum handle_type type)
{
    struct handle *handle = pointer;
    if (!handle_usable(handle, type) || !ref_drop(&handle->user_refs))
        return false;
    atomic_store_explicit(&handle->type, HANDLE_RELEASED, memory_order_relaxed);
    return true;
}

/* Allocation. Host memory is pinned for all of the vendor's devices, not only the one named. */
#include "engine.h"

/* A size far past all memory may count as an invalid value, and nothing else can. */
static axle_status allocated(enum axle_call call, vendor_result code)
{
    axle_status status = engine_result(call, code);
    return code == CODE_INVALID_VALUE ? AXLE_ERROR_OUT_OF_MEMORY : status;
}

axle_status memory_allocate(void *device, size_t size, void **out)
{
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit, allocated(AXLE_CALL_Malloc, engine_calls.Malloc(out, size)));
}

axle_status memory_allocate_shared(void *device, size_t size, void **out)
{
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit, allocated(AXLE_CALL_MallocManaged,
                                   engine_calls.MallocManaged(out, size, ATTACH_GLOBAL)));
}

axle_status memory_free(void *device, void *pointer)
{
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit, CALL(Free, pointer));
}

/* On HIP only mapped memory is coherent with kernels. */
axle_status memory_allocate_pinned(void *device, size_t size, void **out)
{
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit, allocated(AXLE_CALL_HostAlloc,
                                   engine_calls.HostAlloc(out, size, HOST_PORTABLE | HOST_MAPPED)));
}

axle_status memory_free_pinned(void *device, void *pointer)
{
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit, CALL(HostFree, pointer));
}

axle_status memory_register(void *device, void *pointer, size_t size)
{
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit, CALL(HostRegister, pointer, size, HOST_PORTABLE));
}

axle_status memory_unregister(void *device, void *pointer)
{
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit, CALL(HostUnregister, pointer));
}

/* Some drivers report more than the total. The core clamps that. */
axle_status memory_query_free(void *device, uint64_t *out_bytes)
{
    size_t free_bytes = 0;
    size_t total;
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    TRY(leave(&visit, CALL(MemGetInfo, &free_bytes, &total)));
    *out_bytes = free_bytes;
    return AXLE_OK;
}

#include "opencl.h"

#include <stdatomic.h>
#include <stdlib.h>

static bool list_allocation(struct device *device, void *pointer)
{
    if (device->allocation_count == device->allocation_room) {
        size_t room = device->allocation_room ? 2 * device->allocation_room : 64;
        void **grown = realloc(device->allocations, room * sizeof *grown);
        if (!grown)
            return false;
        device->allocations = grown;
        device->allocation_room = room;
    }
    device->allocations[device->allocation_count++] = pointer;
    atomic_fetch_add(&device->memory_version, 1);
    return true;
}

static axle_status allocate(struct device *device, cl_svm_mem_flags flags, size_t size, void **out)
{
    void *pointer = cl.SVMAlloc(device->context, CL_MEM_READ_WRITE | flags, size, 0);
    if (!pointer)
        return opencl_core->fail(AXLE_ERROR_OUT_OF_MEMORY, "clSVMAlloc of %zu bytes failed", size);
    pthread_mutex_lock(&device->memory_lock);
    bool listed = list_allocation(device, pointer);
    pthread_mutex_unlock(&device->memory_lock);
    if (!listed) {
        cl.SVMFree(device->context, pointer);
        return opencl_no_memory();
    }
    *out = pointer;
    return AXLE_OK;
}

axle_status opencl_allocate(void *device, size_t size, void **out)
{
    return allocate(device, 0, size, out);
}

axle_status opencl_allocate_for_host(void *device, size_t size, void **out)
{
    return allocate(device, CL_MEM_SVM_FINE_GRAIN_BUFFER, size, out);
}

axle_status opencl_free(void *handle, void *pointer)
{
    struct device *device = handle;
    pthread_rwlock_wrlock(&device->free_lock);
    pthread_mutex_lock(&device->memory_lock);
    size_t i = device->allocation_count - 1;
    while (device->allocations[i] != pointer)
        i--;
    device->allocations[i] = device->allocations[--device->allocation_count];
    atomic_fetch_add(&device->memory_version, 1);
    pthread_mutex_unlock(&device->memory_lock);
    pthread_rwlock_unlock(&device->free_lock);
    cl.SVMFree(device->context, pointer);
    return AXLE_OK;
}

axle_status opencl_declare_memory(struct device *device, cl_kernel kernel, uint64_t *version)
{
    if (*version == atomic_load(&device->memory_version))
        return AXLE_OK;
    pthread_mutex_lock(&device->memory_lock);
    axle_status status = CL_CALL(SetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                 device->allocation_count * sizeof(void *), device->allocations);
    if (status == AXLE_OK)
        *version = atomic_load(&device->memory_version);
    pthread_mutex_unlock(&device->memory_lock);
    return status;
}

axle_status opencl_copy(void *device, void *handle, void *dst, const void *src, size_t size,
                        uint32_t direction)
{
    struct queue *queue = handle;
    cl_event event = NULL;
    TRY(CL_CALL(EnqueueSVMMemcpy, queue->handle, CL_FALSE, dst, src, size, AFTER_LAST(queue),
                &event));
    return opencl_enqueued(queue, event);
}

axle_status opencl_fill(void *device, void *handle, void *dst, const void *pattern,
                        size_t pattern_size, size_t size)
{
    struct queue *queue = handle;
    cl_event event = NULL;
    TRY(CL_CALL(EnqueueSVMMemFill, queue->handle, dst, pattern, pattern_size, size,
                AFTER_LAST(queue), &event));
    return opencl_enqueued(queue, event);
}

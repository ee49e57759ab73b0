/* Kernels and launches. */
#include "opencl.h"

#include <stdlib.h>
#include <string.h>

/* A local parameter may not be given 0 bytes. */
enum {
    LEAST_SHARED_BYTES = 16
};

struct kernel {
    cl_kernel handle;
    axle_param *params;
    bool takes_shared; /* through one more parameter, which is not among params (K4) */
    /* Arguments are the kernel's state, from when they are set until it is enqueued. */
    pthread_mutex_t lock;
    uint64_t memory_version;
    axle_launch last_launch;
};

static axle_status describe_signature(struct kernel *kernel, axle_backend_kernel *out)
{
    cl_uint count = 0;
    cl_kernel_arg_address_qualifier last = 0;
    TRY(CL_CALL(GetKernelInfo, kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    if (count)
        TRY(CL_CALL(GetKernelArgInfo, kernel->handle, count - 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                    sizeof last, &last, NULL));
    kernel->takes_shared = last == CL_KERNEL_ARG_ADDRESS_LOCAL;
    out->param_count = count - kernel->takes_shared;
    TRY(opencl_describe_params(kernel->handle, out->param_count, &kernel->params));
    out->params = kernel->params;
    return AXLE_OK;
}

static axle_status describe_limits(const struct device *device, const struct kernel *kernel,
                                   axle_backend_kernel *out)
{
#define QUERY(name, result)                                                                      \
    CL_CALL(GetKernelWorkGroupInfo, kernel->handle, device->id, name, sizeof(result), &(result), \
            NULL)
    size_t threads = 0;
    size_t required[3] = {0};
    cl_ulong shared = 0;
    TRY(QUERY(CL_KERNEL_WORK_GROUP_SIZE, threads));
    TRY(QUERY(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required));
    TRY(QUERY(CL_KERNEL_LOCAL_MEM_SIZE, shared));
#undef QUERY
    if (shared > device->about.max_shared_bytes)
        return opencl_core->fail(AXLE_ERROR_LIMIT,
                                 "it declares %llu bytes of shared memory; the limit is %u",
                                 (unsigned long long)shared, device->about.max_shared_bytes);
    out->max_group_threads = (uint32_t)threads;
    out->static_shared_bytes = (uint32_t)shared;
    for (int i = 0; i < 3; i++)
        out->required_block[i] = (uint32_t)required[i];
    return AXLE_OK;
}

axle_status opencl_kernel_create(void *device, void *module, const char *name,
                                 axle_backend_kernel *out)
{
    cl_int code = CL_SUCCESS;
    cl_kernel handle = cl.CreateKernel(module, name, &code);
    if (code != CL_SUCCESS) {
        axle_status status = opencl_failure(code, "clCreateKernel");
        return opencl_core->fail(status, "%s for \"%s\"", opencl_core->last_error(), name);
    }
    struct kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        cl.ReleaseKernel(handle);
        return opencl_no_memory();
    }
    kernel->handle = handle;
    pthread_mutex_init(&kernel->lock, NULL);
    axle_status status = describe_signature(kernel, out);
    if (status == AXLE_OK)
        status = describe_limits(device, kernel, out);
    if (status == AXLE_OK)
        out->handle = kernel;
    else
        opencl_kernel_destroy(device, kernel);
    return status;
}

void opencl_kernel_destroy(void *device, void *handle)
{
    struct kernel *kernel = handle;
    cl.ReleaseKernel(kernel->handle);
    pthread_mutex_destroy(&kernel->lock);
    free(kernel->params);
    free(kernel);
}

static axle_status set_argument(cl_kernel kernel, cl_uint index, const axle_arg *arg)
{
    if (arg->kind == AXLE_ARG_VALUE)
        return CL_CALL(SetKernelArg, kernel, index, arg->size, arg->value);
    void *pointer;
    memcpy(&pointer, arg->value, sizeof pointer);
    return CL_CALL(SetKernelArgSVMPointer, kernel, index, pointer);
}

static axle_status enqueue(struct device *device, struct queue *queue, struct kernel *kernel,
                           const axle_launch *launch, const axle_arg *args, uint32_t count,
                           cl_event *out_event)
{
    for (uint32_t i = 0; i < count; i++)
        TRY(set_argument(kernel->handle, i, &args[i]));
    if (kernel->takes_shared)
        TRY(CL_CALL(SetKernelArg, kernel->handle, count,
                    launch->shared_bytes ? launch->shared_bytes : LEAST_SHARED_BYTES, NULL));
    TRY(opencl_declare_memory(device, kernel->handle, &kernel->memory_version));
    size_t local[3];
    size_t global[3];
    for (int i = 0; i < 3; i++) {
        local[i] = launch->block[i];
        global[i] = local[i] * launch->grid[i];
    }
    return CL_CALL(EnqueueNDRangeKernel, queue->handle, kernel->handle, 3, NULL, global, local,
                   AFTER_LAST(queue), out_event);
}

axle_status opencl_launch(void *device_handle, void *queue, void *handle, const axle_launch *launch,
                          const axle_arg *args, uint32_t count)
{
    struct kernel *kernel = handle;
    cl_event event = NULL;
    struct device *device = device_handle;
    pthread_mutex_lock(&kernel->lock);
    pthread_rwlock_rdlock(&device->free_lock);
    axle_status status = enqueue(device, queue, kernel, launch, args, count, &event);
    pthread_rwlock_unlock(&device->free_lock);
    if (status == AXLE_OK && memcmp(launch, &kernel->last_launch, sizeof *launch) != 0) {
        kernel->last_launch = *launch;
        opencl_set_new_shape(queue, event);
    }
    pthread_mutex_unlock(&kernel->lock);
    return status == AXLE_OK ? opencl_enqueued(queue, event) : status;
}

/* The calls that only HIP has. */
#include "runtime.h"

#include <string.h>

#define ARCHITECTURE "gfx90a:sramecc+:xnack-"
#define PROPERTIES_BYTES 792
#define MEMORY_OFFSET 256
#define ARCHITECTURE_OFFSET 396
#define HOST_PLACEMENT_FLAGS 0xe0000000U /* NUMA, coherent, not coherent */

/* The field, its offset and size, and its attribute. */
#define PROPERTIES(X)                  \
    X(sharedMemPerBlock, 264, 8, 74)   \
    X(warpSize, 276, 4, 87)            \
    X(maxThreadsPerBlock, 280, 4, 56)  \
    X(maxThreadsDim[0], 284, 4, 26)    \
    X(maxThreadsDim[1], 288, 4, 27)    \
    X(maxThreadsDim[2], 292, 4, 28)    \
    X(maxGridSize[0], 296, 4, 29)      \
    X(maxGridSize[1], 300, 4, 30)      \
    X(maxGridSize[2], 304, 4, 31)      \
    X(clockRate, 308, 4, 5)            \
    X(major, 328, 4, 23)               \
    X(minor, 332, 4, 61)               \
    X(multiProcessorCount, 336, 4, 63) \
    X(l2CacheSize, 340, 4, 19)         \
    X(pciBusID, 368, 4, 67)            \
    X(cooperativeLaunch, 656, 4, 10)   \
    X(memPitch, 712, 8, 58)            \
    X(managedMemory, 772, 4, 24)

#ifdef SIM_OWN_DECLARATIONS
typedef void hipUUID;
typedef void *hipModule_t, *hipFunction_t;
typedef unsigned hipFunction_attribute;
typedef void *hipGraphNode_t;
typedef struct {
    unsigned x, y, z;
} dim3;
typedef struct {
    dim3 blockDim;
    void **extra, *func;
    dim3 gridDim;
    void **kernelParams;
    unsigned sharedMemBytes;
} hipKernelNodeParams;
#endif

/* From HIP 6 the header describes another layout, under another symbol. */
#if !defined SIM_OWN_DECLARATIONS && HIP_VERSION_MAJOR < 6
#define SAME_OFFSET(field, offset, ...) \
    _Static_assert(offsetof(hipDeviceProp_t, field) == offset, #field);
PROPERTIES(SAME_OFFSET)
SAME_OFFSET(totalGlobalMem, MEMORY_OFFSET, )
SAME_OFFSET(gcnArchName, ARCHITECTURE_OFFSET, )
_Static_assert(sizeof(hipDeviceProp_t) == PROPERTIES_BYTES, "HIP 5's layout");
typedef hipDeviceProp_t properties;
#else
typedef void properties;
#endif

/* Some headers lack these. */
/* NOLINTBEGIN(readability-redundant-declaration) */
result hipGetDeviceProperties(properties *out, int device);
result hipStreamGetDevice(stream_handle stream, int *out);
result hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gx, unsigned gy,
                                        unsigned gz, unsigned bx, unsigned by, unsigned bz,
                                        unsigned shared, stream_handle stream, void **params);
/* NOLINTEND(readability-redundant-declaration) */

static CUresult get_properties(void *out, int device)
{
    static const struct property table[] = {PROPERTIES(PROPERTY)};
    CUresult code = fill_properties(out, PROPERTIES_BYTES, MEMORY_OFFSET, table,
                                    sizeof table / sizeof *table, device);
    if (!code)
        memcpy((char *)out + ARCHITECTURE_OFFSET, ARCHITECTURE, sizeof ARCHITECTURE);
    return code;
}

result hipGetDeviceProperties(properties *out, int device)
{
    FORWARD_AFTER(START_DRIVER, get_properties(out, device));
}

result hipInit(unsigned flags)
{
    FORWARD_AFTER(START_NOTHING, cuInit(flags));
}

result hipDeviceGetName(char *out, int size, int device)
{
    FORWARD_AFTER(START_DRIVER, cuDeviceGetName(out, size, device));
}

result hipDeviceGetUuid(hipUUID *out, int device)
{
    FORWARD_AFTER(START_DRIVER, cuDeviceGetUuid_v2((CUuuid *)out, device));
}

result hipDeviceTotalMem(size_t *out, int device)
{
    FORWARD_AFTER(START_DRIVER, cuDeviceTotalMem_v2(out, device));
}

result hipHostMalloc(void **out, size_t size, unsigned flags)
{
    FORWARD(allocates_nothing(out, size)
                ? 0
                : cuMemHostAlloc(out, size, flags & ~HOST_PLACEMENT_FLAGS));
}

result hipHostFree(void *pointer)
{
    FORWARD(cuMemFreeHost(pointer));
}

result hipMemsetD8Async(void *dst, unsigned char value, size_t count, stream_handle stream)
{
    FORWARD(cuMemsetD8Async((CUdeviceptr)dst, value, count, (CUstream)stream));
}

result hipMemsetD16Async(void *dst, unsigned short value, size_t count, stream_handle stream)
{
    FORWARD(cuMemsetD16Async((CUdeviceptr)dst, value, count, (CUstream)stream));
}

result hipMemsetD32Async(void *dst, int value, size_t count, stream_handle stream)
{
    FORWARD(cuMemsetD32Async((CUdeviceptr)dst, (unsigned)value, count, (CUstream)stream));
}

static CUresult get_stream_device(CUstream stream, int *out)
{
    CUcontext owner, before;
    CUresult code = cuStreamGetCtx(stream, &owner);
    if (code)
        return code;
    cuCtxGetCurrent(&before);
    cuCtxSetCurrent(owner);
    code = cuCtxGetDevice(out);
    cuCtxSetCurrent(before);
    return code;
}

result hipStreamGetDevice(stream_handle stream, int *out)
{
    FORWARD(get_stream_device((CUstream)stream, out));
}

result hipModuleLoadData(hipModule_t *out, const void *image)
{
    FORWARD(cuModuleLoadData((CUmodule *)out, image));
}

result hipModuleUnload(hipModule_t module)
{
    FORWARD(cuModuleUnload((CUmodule)module));
}

result hipModuleGetFunction(hipFunction_t *out, hipModule_t module, const char *name)
{
    FORWARD(cuModuleGetFunction((CUfunction *)out, (CUmodule)module, name));
}

result hipFuncGetAttribute(int *out, hipFunction_attribute which, hipFunction_t function)
{
    FORWARD(cuFuncGetAttribute(out, (CUfunction_attribute)which, (CUfunction)function));
}

result hipModuleLaunchKernel(hipFunction_t function, unsigned gx, unsigned gy, unsigned gz,
                             unsigned bx, unsigned by, unsigned bz, unsigned shared,
                             stream_handle stream, void **params, void **extra)
{
    FORWARD(cuLaunchKernel((CUfunction)function, gx, gy, gz, bx, by, bz, shared, (CUstream)stream,
                           params, extra));
}

result hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gx, unsigned gy,
                                        unsigned gz, unsigned bx, unsigned by, unsigned bz,
                                        unsigned shared, stream_handle stream, void **params)
{
    FORWARD(cuLaunchCooperativeKernel((CUfunction)function, gx, gy, gz, bx, by, bz, shared,
                                      (CUstream)stream, params));
}

result hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *out, hipFunction_t function,
                                                          int threads, size_t shared)
{
    FORWARD(
        cuOccupancyMaxActiveBlocksPerMultiprocessor(out, (CUfunction)function, threads, shared));
}

result hipStreamGetCaptureInfo_v2(stream_handle stream, capture_status *status,
                                  unsigned long long *id, hipGraph_t *graph,
                                  const hipGraphNode_t **nodes, size_t *count)
{
    FORWARD(cuStreamGetCaptureInfo_v2((CUstream)stream, (CUstreamCaptureStatus *)status,
                                      (cuuint64_t *)id, (CUgraph *)graph,
                                      (const CUgraphNode **)nodes, count));
}

result hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                       const hipKernelNodeParams *p)
{
    CUDA_KERNEL_NODE_PARAMS params = {
        p->func,       p->gridDim.x,  p->gridDim.y,      p->gridDim.z,    p->blockDim.x,
        p->blockDim.y, p->blockDim.z, p->sharedMemBytes, p->kernelParams, .extra = p->extra};
    FORWARD(cuGraphExecKernelNodeSetParams_v2((CUgraphExec)executable, (CUgraphNode)node, &params));
}

/* The calls that CUDA's runtime and HIP have in common. */
#include "runtime.h"

#include <pthread.h>
#include <string.h>

#define INVALID_PITCH ((CUresult)12)
#define INVALID_DIRECTION ((CUresult)21)
#define INSUFFICIENT_DRIVER ((CUresult)35)

#ifdef SIM_HIP
#define IS_HIP true
#define MAX_PITCH_ID 58
#define ERROR_NAME(number, driver, cuda, hip) {number, "hipError" #hip},
#else
#define IS_HIP false
#define MAX_PITCH_ID 11
#define ERROR_NAME(number, driver, cuda, hip) {number, "cudaError" #cuda},
#endif
#define CUDART_RELEASE 13000

enum {
    HOST_TO_HOST,
    HOST_TO_DEVICE,
    DEVICE_TO_HOST,
    DEVICE_TO_DEVICE,
    INFERRED
};

static _Thread_local int thread_device;
static _Thread_local CUresult last_error;

/* The runtime keeps one reference for as long as the process lives. */
static CUresult primary_context(int device, CUcontext *out)
{
    static pthread_mutex_t retaining = PTHREAD_MUTEX_INITIALIZER;
    static CUcontext retained[SIM_MAX_DEVICES];
    CUresult code = cuDeviceGet(&device, device);
    if (code)
        return code;
    pthread_mutex_lock(&retaining);
    if (!retained[device])
        code = cuDevicePrimaryCtxRetain(&retained[device], device);
    *out = retained[device];
    pthread_mutex_unlock(&retaining);
    return code;
}

static CUresult set_device(int device)
{
    CUcontext context;
    CUresult code = primary_context(device, &context);
    if (code)
        return code;
    thread_device = device;
    return cuCtxSetCurrent(context);
}

static CUresult get_device(int *out)
{
    CUresult code = out ? cuCtxGetDevice(out) : CUDA_ERROR_INVALID_VALUE;
    if (code != CUDA_ERROR_INVALID_CONTEXT)
        return code;
    *out = thread_device;
    return CUDA_SUCCESS;
}

CUresult begin(const char *call, enum start start)
{
    CUresult code = (CUresult)sim_control.intercept(call);
    if (code || start == START_NOTHING)
        return code;
    if (!IS_HIP && sim_control.version() < CUDART_RELEASE)
        return INSUFFICIENT_DRIVER;
    code = cuInit(0);
    if (code || start == START_DRIVER)
        return code;
    int device;
    CUcontext context;
    code = cuCtxGetDevice(&device);
    if (code == CUDA_ERROR_INVALID_CONTEXT)
        return set_device(thread_device);
    return code ? code : primary_context(device, &context);
}

/* Before 7, HIP keeps the result of the latest call; from 7, the latest real error. */
result finish(CUresult code)
{
    bool old_hip = IS_HIP && sim_control.version() < 70000000;
    if (old_hip || (code && !(IS_HIP && code == CUDA_ERROR_NOT_READY)))
        last_error = code;
    return (result)code;
}

result API(GetLastError)(void)
{
    sim_control.intercept(__func__);
    result code = (result)last_error;
    last_error = CUDA_SUCCESS;
    return code;
}

result API(PeekAtLastError)(void)
{
    sim_control.intercept(__func__);
    return (result)last_error;
}

const char *API(GetErrorName)(result code)
{
    static const struct {
        unsigned number;
        const char *name;
    } names[] = {{0, IS_HIP ? "hipSuccess" : "cudaSuccess"},
                 ERROR_NAME(9, , InvalidConfiguration, InvalidConfiguration)      /**/
                 ERROR_NAME(12, , InvalidPitchValue, InvalidPitchValue)           /**/
                 ERROR_NAME(21, , InvalidMemcpyDirection, InvalidMemcpyDirection) /**/
                 ERROR_NAME(35, , InsufficientDriver, InsufficientDriver)         /**/
                 SIM_ERRORS(ERROR_NAME)};
    sim_control.intercept(__func__);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i].number == code)
            return names[i].name;
    return IS_HIP ? "hipErrorUnknown" : "unrecognized error code";
}

result API(DeviceGetPCIBusId)(char *out, int size, int device)
{
    FORWARD_AFTER(START_DRIVER, cuDeviceGetPCIBusId(out, size, device));
}

CUresult fill_properties(void *out, size_t size, size_t memory_offset,
                         const struct property *properties, size_t count, int device)
{
    if (!out)
        return CUDA_ERROR_INVALID_VALUE;
    memset(out, 0, size);
    CUresult code = cuDeviceGetName(out, 256, device);
    if (!code)
        code = cuDeviceTotalMem_v2((size_t *)((char *)out + memory_offset), device);
    for (size_t i = 0; i < count && !code; i++) {
        int value = 0;
        code = cuDeviceGetAttribute(&value, (CUdevice_attribute)properties[i].id, device);
        size_t wide = (size_t)value; /* little-endian, so an int is its first bytes */
        memcpy((char *)out + properties[i].offset, &wide, properties[i].size);
    }
    return code;
}

bool allocates_nothing(void **out, size_t size)
{
    if (out && !size)
        *out = NULL;
    return out && !size;
}

result API(DriverGetVersion)(int *out)
{
    FORWARD_AFTER(START_NOTHING, cuDriverGetVersion(out));
}

static CUresult get_runtime_version(int *out)
{
    if (!out)
        return CUDA_ERROR_INVALID_VALUE;
    *out = IS_HIP ? sim_control.version() : CUDART_RELEASE;
    return CUDA_SUCCESS;
}

result API(RuntimeGetVersion)(int *out)
{
    FORWARD_AFTER(START_NOTHING, get_runtime_version(out));
}

result API(GetDeviceCount)(int *out)
{
    if (IS_HIP && out)
        *out = 0; /* CUDA leaves it unwritten on failure */
    FORWARD_AFTER(START_DRIVER, cuDeviceGetCount(out));
}

result API(GetDevice)(int *out)
{
    FORWARD_AFTER(START_DRIVER, get_device(out));
}

result API(SetDevice)(int device)
{
    FORWARD_AFTER(START_DRIVER, set_device(device));
}

result API(DeviceGetAttribute)(int *out, device_attribute which, int device)
{
    FORWARD_AFTER(START_DRIVER, cuDeviceGetAttribute(out, (CUdevice_attribute)which, device));
}

result API(DeviceCanAccessPeer)(int *out, int device, int peer)
{
    FORWARD_AFTER(START_DRIVER, cuDeviceCanAccessPeer(out, device, peer));
}

static CUresult enable_peer(int peer, unsigned flags)
{
    CUcontext context;
    CUresult code = primary_context(peer, &context);
    return code ? code : cuCtxEnablePeerAccess(context, flags);
}

result API(DeviceEnablePeerAccess)(int peer, unsigned flags)
{
    FORWARD(enable_peer(peer, flags));
}

result API(DeviceGetStreamPriorityRange)(int *least, int *greatest)
{
    FORWARD(cuCtxGetStreamPriorityRange(least, greatest));
}

result API(DeviceSynchronize)(void)
{
    FORWARD(cuCtxSynchronize());
}

result API(Malloc)(void **out, size_t size)
{
    FORWARD(allocates_nothing(out, size) ? 0 : cuMemAlloc_v2((CUdeviceptr *)out, size));
}

result API(MallocManaged)(void **out, size_t size, unsigned flags)
{
    FORWARD(cuMemAllocManaged((CUdeviceptr *)out, size, flags));
}

result API(Free)(void *pointer)
{
    FORWARD(cuMemFree_v2((CUdeviceptr)pointer));
}

result API(MemGetInfo)(size_t *free_bytes, size_t *total)
{
    FORWARD(cuMemGetInfo_v2(free_bytes, total));
}

result API(HostRegister)(void *pointer, size_t size, unsigned flags)
{
    FORWARD(cuMemHostRegister_v2(pointer, size, flags));
}

result API(HostUnregister)(void *pointer)
{
    FORWARD(cuMemHostUnregister(pointer));
}

static CUresult copy(void *dst, const void *src, size_t size, unsigned kind, CUstream stream)
{
    switch (kind) {
    case HOST_TO_DEVICE:
        return cuMemcpyHtoDAsync_v2((CUdeviceptr)dst, src, size, stream);
    case DEVICE_TO_HOST:
        return cuMemcpyDtoHAsync_v2(dst, (CUdeviceptr)src, size, stream);
    case DEVICE_TO_DEVICE:
        return cuMemcpyDtoDAsync_v2((CUdeviceptr)dst, (CUdeviceptr)src, size, stream);
    case HOST_TO_HOST:
    case INFERRED:
        return cuMemcpyAsync((CUdeviceptr)dst, (CUdeviceptr)src, size, stream);
    default:
        return INVALID_DIRECTION;
    }
}

result API(MemcpyAsync)(void *dst, const void *src, size_t size, copy_kind kind,
                        stream_handle stream)
{
    FORWARD(copy(dst, src, size, kind, (CUstream)stream));
}

static CUresult copy_2d(CUDA_MEMCPY3D *p, unsigned kind, CUstream stream)
{
    int device, limit = 0;
    CUresult code = get_device(&device);
    if (code || (code = cuDeviceGetAttribute(&limit, (CUdevice_attribute)MAX_PITCH_ID, device)))
        return code;
    if (kind > INFERRED)
        return INVALID_DIRECTION;
#ifdef SIM_HIP
    if (kind == INFERRED) /* HIP 5.6 to 6.0 would copy at the wrong place in pinned memory */
        return INVALID_DIRECTION;
#endif
    if (p->WidthInBytes > p->dstPitch || p->dstPitch > (size_t)limit ||
        p->WidthInBytes > p->srcPitch || p->srcPitch > (size_t)limit)
        return INVALID_PITCH;
    p->dstMemoryType = kind & HOST_TO_DEVICE ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    p->srcMemoryType = kind & DEVICE_TO_HOST ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    if (kind == INFERRED)
        p->dstMemoryType = p->srcMemoryType = CU_MEMORYTYPE_UNIFIED;
    return cuMemcpy3DAsync_v2(p, stream);
}

result API(Memcpy2DAsync)(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                          size_t width, size_t height, copy_kind kind, stream_handle stream)
{
    CUDA_MEMCPY3D region = {.dstHost = dst,
                            .dstDevice = (CUdeviceptr)dst,
                            .dstPitch = dst_pitch,
                            .srcHost = src,
                            .srcDevice = (CUdeviceptr)src,
                            .srcPitch = src_pitch,
                            .WidthInBytes = width,
                            .Height = height,
                            .Depth = 1};
    FORWARD(copy_2d(&region, kind, (CUstream)stream));
}

static CUresult copy_peer(void *dst, int dst_device, const void *src, int src_device, size_t size,
                          CUstream stream)
{
    CUcontext to, from;
    CUresult code = primary_context(dst_device, &to);
    if (code || (code = primary_context(src_device, &from)))
        return code;
    return cuMemcpyPeerAsync((CUdeviceptr)dst, to, (CUdeviceptr)src, from, size, stream);
}

result API(MemcpyPeerAsync)(void *dst, int dst_device, const void *src, int src_device, size_t size,
                            stream_handle stream)
{
    FORWARD(copy_peer(dst, dst_device, src, src_device, size, (CUstream)stream));
}

result API(MemsetAsync)(void *dst, int value, size_t size, stream_handle stream)
{
    FORWARD(cuMemsetD8Async((CUdeviceptr)dst, (unsigned char)value, size, (CUstream)stream));
}

result API(StreamCreateWithFlags)(stream_handle *out, unsigned flags)
{
    FORWARD(cuStreamCreate((CUstream *)out, flags));
}

result API(StreamCreateWithPriority)(stream_handle *out, unsigned flags, int priority)
{
    FORWARD(cuStreamCreateWithPriority((CUstream *)out, flags, priority));
}

result API(StreamGetPriority)(stream_handle stream, int *out)
{
    FORWARD(cuStreamGetPriority((CUstream)stream, out));
}

result API(StreamDestroy)(stream_handle stream)
{
    FORWARD(cuStreamDestroy_v2((CUstream)stream));
}

result API(StreamSynchronize)(stream_handle stream)
{
    FORWARD(cuStreamSynchronize((CUstream)stream));
}

result API(StreamQuery)(stream_handle stream)
{
    FORWARD(cuStreamQuery((CUstream)stream));
}

result API(StreamWaitEvent)(stream_handle stream, event_handle event, unsigned flags)
{
    FORWARD(cuStreamWaitEvent((CUstream)stream, (CUevent)event, flags));
}

result API(StreamIsCapturing)(stream_handle stream, capture_status *out)
{
    FORWARD(cuStreamIsCapturing((CUstream)stream, (CUstreamCaptureStatus *)out));
}

result API(StreamBeginCapture)(stream_handle stream, capture_mode mode)
{
    FORWARD(cuStreamBeginCapture_v2((CUstream)stream, (CUstreamCaptureMode)mode));
}

result API(StreamEndCapture)(stream_handle stream, API(Graph_t) * out)
{
    FORWARD(cuStreamEndCapture((CUstream)stream, (CUgraph *)out));
}

result API(ThreadExchangeStreamCaptureMode)(capture_mode *mode)
{
    FORWARD(cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode));
}

result API(GraphInstantiateWithFlags)(API(GraphExec_t) * out, API(Graph_t) graph,
                                      unsigned long long flags)
{
    FORWARD(cuGraphInstantiateWithFlags((CUgraphExec *)out, (CUgraph)graph, flags));
}

result API(GraphLaunch)(API(GraphExec_t) executable, stream_handle stream)
{
    FORWARD(cuGraphLaunch((CUgraphExec)executable, (CUstream)stream));
}

result API(GraphDestroy)(API(Graph_t) graph)
{
    FORWARD(cuGraphDestroy((CUgraph)graph));
}

result API(GraphExecDestroy)(API(GraphExec_t) executable)
{
    FORWARD(cuGraphExecDestroy((CUgraphExec)executable));
}

result API(EventCreateWithFlags)(event_handle *out, unsigned flags)
{
    FORWARD(cuEventCreate((CUevent *)out, flags));
}

result API(EventDestroy)(event_handle event)
{
    FORWARD(cuEventDestroy_v2((CUevent)event));
}

result API(EventRecord)(event_handle event, stream_handle stream)
{
    FORWARD(cuEventRecord((CUevent)event, (CUstream)stream));
}

result API(EventQuery)(event_handle event)
{
    FORWARD(cuEventQuery((CUevent)event));
}

result API(EventSynchronize)(event_handle event)
{
    FORWARD(cuEventSynchronize((CUevent)event));
}

result API(EventElapsedTime)(float *out, event_handle start, event_handle end)
{
    FORWARD(cuEventElapsedTime_v2(out, (CUevent)start, (CUevent)end));
}

/* The driver API: NVIDIA's header where it is installed, else as much of it as is needed. */
#ifndef SIM_DRIVER_API_H
#define SIM_DRIVER_API_H

#include <stddef.h>
#include <stdint.h>

/* The number, then the name in the driver, in CUDA's runtime and in HIP. */
#define SIM_ERRORS(X)                                                                          \
    X(1, INVALID_VALUE, InvalidValue, InvalidValue)                                            \
    X(2, OUT_OF_MEMORY, MemoryAllocation, OutOfMemory)                                         \
    X(3, NOT_INITIALIZED, InitializationError, NotInitialized)                                 \
    X(4, DEINITIALIZED, CudartUnloading, Deinitialized)                                        \
    X(34, STUB_LIBRARY, StubLibrary, Unknown)                                                  \
    X(100, NO_DEVICE, NoDevice, NoDevice)                                                      \
    X(101, INVALID_DEVICE, InvalidDevice, InvalidDevice)                                       \
    X(200, INVALID_IMAGE, InvalidKernelImage, InvalidImage)                                    \
    X(201, INVALID_CONTEXT, DeviceUninitialized, InvalidContext)                               \
    X(209, NO_BINARY_FOR_GPU, NoKernelImageForDevice, NoBinaryForGpu)                          \
    X(217, PEER_ACCESS_UNSUPPORTED, PeerAccessUnsupported, PeerAccessUnsupported)              \
    X(218, INVALID_PTX, InvalidPtx, InvalidKernelFile)                                         \
    X(222, UNSUPPORTED_PTX_VERSION, UnsupportedPtxVersion, Unknown)                            \
    X(400, INVALID_HANDLE, InvalidResourceHandle, InvalidHandle)                               \
    X(401, ILLEGAL_STATE, IllegalState, IllegalState)                                          \
    X(500, NOT_FOUND, SymbolNotFound, NotFound)                                                \
    X(600, NOT_READY, NotReady, NotReady)                                                      \
    X(700, ILLEGAL_ADDRESS, IllegalAddress, IllegalAddress)                                    \
    X(701, LAUNCH_OUT_OF_RESOURCES, LaunchOutOfResources, LaunchOutOfResources)                \
    X(702, LAUNCH_TIMEOUT, LaunchTimeout, LaunchTimeOut)                                       \
    X(704, PEER_ACCESS_ALREADY_ENABLED, PeerAccessAlreadyEnabled, PeerAccessAlreadyEnabled)    \
    X(709, CONTEXT_IS_DESTROYED, ContextIsDestroyed, ContextIsDestroyed)                       \
    X(712, HOST_MEMORY_ALREADY_REGISTERED, HostMemoryAlreadyRegistered,                        \
      HostMemoryAlreadyRegistered)                                                             \
    X(713, HOST_MEMORY_NOT_REGISTERED, HostMemoryNotRegistered, HostMemoryNotRegistered)       \
    X(719, LAUNCH_FAILED, LaunchFailure, LaunchFailure)                                        \
    X(720, COOPERATIVE_LAUNCH_TOO_LARGE, CooperativeLaunchTooLarge, CooperativeLaunchTooLarge) \
    X(801, NOT_SUPPORTED, NotSupported, NotSupported)                                          \
    X(900, STREAM_CAPTURE_UNSUPPORTED, StreamCaptureUnsupported, StreamCaptureUnsupported)     \
    X(901, STREAM_CAPTURE_INVALIDATED, StreamCaptureInvalidated, StreamCaptureInvalidated)     \
    X(902, STREAM_CAPTURE_MERGE, StreamCaptureMerge, StreamCaptureMerge)                       \
    X(903, STREAM_CAPTURE_UNMATCHED, StreamCaptureUnmatched, StreamCaptureUnmatched)           \
    X(904, STREAM_CAPTURE_UNJOINED, StreamCaptureUnjoined, StreamCaptureUnjoined)              \
    X(905, STREAM_CAPTURE_ISOLATION, StreamCaptureIsolation, StreamCaptureIsolation)           \
    X(906, STREAM_CAPTURE_IMPLICIT, StreamCaptureImplicit, StreamCaptureImplicit)              \
    X(907, CAPTURED_EVENT, CapturedEvent, CapturedEvent)                                       \
    X(908, STREAM_CAPTURE_WRONG_THREAD, StreamCaptureWrongThread, StreamCaptureWrongThread)    \
    X(912, INVALID_CLUSTER_SIZE, InvalidClusterSize, Unknown)                                  \
    X(999, UNKNOWN, Unknown, Unknown)

#ifdef SIM_HAVE_CUDA
#include <cuda.h>
#undef cuEventElapsedTime /* both versions are exported */

#define SAME_NUMBER(number, name, ...) _Static_assert(CUDA_ERROR_##name == number, #name);
SIM_ERRORS(SAME_NUMBER)
#else
#define ENUMERATOR(number, name, ...) CUDA_ERROR_##name = number,
typedef enum {
    CUDA_SUCCESS,
    SIM_ERRORS(ENUMERATOR)
} CUresult;

typedef int CUdevice;
typedef unsigned long long CUdeviceptr, CUmemGenericAllocationHandle;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphEdgeData_st CUgraphEdgeData;
typedef struct {
    char bytes[16];
} CUuuid;
typedef uint64_t cuuint64_t;
typedef unsigned CUdevice_attribute, CUfunction_attribute, CUjit_option, CUmemorytype,
    CUstreamCaptureMode, CUstreamCaptureStatus, CUmemAllocationGranularity_flags;

enum {
    CU_STREAM_NON_BLOCKING = 1,
    CU_EVENT_DISABLE_TIMING = 2,
    CU_EVENT_INTERPROCESS = 4,
    CU_MEM_ATTACH_GLOBAL = 1,
    CU_MEM_ATTACH_HOST = 2,
    CU_MEM_ALLOCATION_TYPE_PINNED = 1,
    CU_MEM_LOCATION_TYPE_DEVICE = 1,
    CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3,
    CU_MEM_ALLOC_GRANULARITY_RECOMMENDED = 1,
    CU_MEMORYTYPE_HOST = 1,
    CU_MEMORYTYPE_DEVICE = 2,
    CU_MEMORYTYPE_UNIFIED = 4,
    CU_STREAM_CAPTURE_MODE_GLOBAL = 0,
    CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    CU_STREAM_CAPTURE_STATUS_NONE = 0,
    CU_STREAM_CAPTURE_STATUS_ACTIVE = 1,
    CU_STREAM_CAPTURE_STATUS_INVALIDATED = 2,
    CU_JIT_ERROR_LOG_BUFFER = 5,
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
    CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
    CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
    CU_FUNC_ATTRIBUTE_NUM_REGS = 4,
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
    CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14,
    CU_LAUNCH_ATTRIBUTE_IGNORE = 0,
    CU_LAUNCH_ATTRIBUTE_COOPERATIVE = 2,
    CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4
};

typedef struct {
    unsigned type;
    int id;
} CUmemLocation;

typedef struct {
    unsigned type, requestedHandleTypes;
    CUmemLocation location;
    void *win32HandleMetaData;
    struct {
        unsigned char compressionType, gpuDirectRDMACapable;
        unsigned short usage;
        unsigned char reserved[4];
    } allocFlags;
} CUmemAllocationProp;

typedef struct {
    CUmemLocation location;
    unsigned flags;
} CUmemAccessDesc;

typedef struct {
    size_t srcXInBytes, srcY, srcZ, srcLOD;
    CUmemorytype srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    void *srcArray, *reserved0;
    size_t srcPitch, srcHeight, dstXInBytes, dstY, dstZ, dstLOD;
    CUmemorytype dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    void *dstArray, *reserved1;
    size_t dstPitch, dstHeight, WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D;

typedef struct {
    unsigned id;
    union {
        _Alignas(8) char pad[64];
        int cooperative;
        struct {
            unsigned x, y, z;
        } clusterDim;
    } value;
} CUlaunchAttribute;

typedef struct {
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    CUstream hStream;
    CUlaunchAttribute *attrs;
    unsigned numAttrs;
} CUlaunchConfig;

typedef struct {
    CUfunction func;
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    void **kernelParams, **extra, *kern;
    CUcontext ctx;
} CUDA_KERNEL_NODE_PARAMS;
#endif

#include "driver_calls.h" /* prototypes, which the build takes from the definitions */

#endif

/* What this backend takes from the driver is checked with the backend cuda. */
#include "same.h"

#include <cuda_runtime_api.h>

#define RENAMES_cudaGetDeviceProperties /* in CUDA 12; the name comes first in every layout */

typedef cudaError_t vendor_result;
typedef enum cudaDeviceAttr vendor_attribute;
typedef enum cudaMemcpyKind vendor_copy_kind;
typedef enum cudaStreamCaptureMode vendor_capture_mode;
typedef enum cudaStreamCaptureStatus vendor_capture_status;
typedef void *vendor_address;
typedef cudaUUID_t vendor_uuid;
typedef cudaStream_t vendor_stream;
typedef cudaEvent_t vendor_event;
typedef struct cudaDeviceProp vendor_properties;
typedef cudaGraph_t vendor_graph;
typedef cudaGraphExec_t vendor_executable;
typedef unsigned long long vendor_capture_id;
typedef int vendor_function_attribute, vendor_jit_option, vendor_word, vendor_context,
    vendor_module, vendor_function, vendor_copy_3d, vendor_launch_config, vendor_node, vendor_edge,
    vendor_kernel_node, vendor_sorted_kernel_node, vendor_page, vendor_page_properties,
    vendor_page_access, vendor_granularity; /* not used */

/* The runtime's graphs are given to the driver's calls. */
_Static_assert(__builtin_types_compatible_p(cudaGraphExec_t, struct CUgraphExec_st *),
               "the runtime's executable graphs are not the driver's");

SAME_ATTRIBUTE(0, cudaDevAttrMaxThreadsPerBlock);
SAME_ATTRIBUTE(1, cudaDevAttrMaxBlockDimX);
SAME_ATTRIBUTE(2, cudaDevAttrMaxBlockDimY);
SAME_ATTRIBUTE(3, cudaDevAttrMaxBlockDimZ);
SAME_ATTRIBUTE(4, cudaDevAttrMaxGridDimX);
SAME_ATTRIBUTE(5, cudaDevAttrMaxGridDimY);
SAME_ATTRIBUTE(6, cudaDevAttrMaxGridDimZ);
SAME_ATTRIBUTE(7, cudaDevAttrMaxSharedMemoryPerBlock);
SAME_ATTRIBUTE(8, cudaDevAttrMultiProcessorCount);
SAME_ATTRIBUTE(9, cudaDevAttrComputeCapabilityMajor);
SAME_ATTRIBUTE(10, cudaDevAttrComputeCapabilityMinor);
SAME_ATTRIBUTE(11, cudaDevAttrMaxPitch);
SAME_ATTRIBUTE(12, cudaDevAttrUnifiedAddressing);
SAME_ATTRIBUTE(13, cudaDevAttrMaxSharedMemoryPerBlockOptin);
SAME_ATTRIBUTE(14, cudaDevAttrConcurrentManagedAccess);
SAME_ATTRIBUTE(15, cudaDevAttrCooperativeLaunch);
SAME_ATTRIBUTE(16, cudaDevAttrClusterLaunch);

SAME(CODE_SUCCESS, cudaSuccess);
SAME(CODE_INVALID_VALUE, cudaErrorInvalidValue);
SAME(CODE_OUT_OF_MEMORY, cudaErrorMemoryAllocation);
SAME(CODE_NOT_INITIALIZED, cudaErrorInitializationError);
SAME(CODE_SHUT_DOWN, cudaErrorCudartUnloading);
SAME(CODE_INVALID_CONFIGURATION, cudaErrorInvalidConfiguration);
SAME(CODE_STUB_LIBRARY, cudaErrorStubLibrary);
SAME(CODE_INSUFFICIENT_DRIVER, cudaErrorInsufficientDriver);
SAME(CODE_NO_DEVICE, cudaErrorNoDevice);
SAME(CODE_INVALID_IMAGE, cudaErrorInvalidKernelImage);
SAME(CODE_NO_BINARY, cudaErrorNoKernelImageForDevice);
SAME(CODE_ECC_UNCORRECTABLE, cudaErrorECCUncorrectable);
SAME(CODE_PEER_UNSUPPORTED, cudaErrorPeerAccessUnsupported);
SAME(CODE_INVALID_PTX, cudaErrorInvalidPtx);
SAME(CODE_LINK_UNCORRECTABLE, cudaErrorNvlinkUncorrectable);
SAME(CODE_NO_JIT, cudaErrorJitCompilerNotFound);
SAME(CODE_PTX_TOO_NEW, cudaErrorUnsupportedPtxVersion);
SAME(CODE_CONTAINED, cudaErrorContained);
SAME(CODE_INVALID_SOURCE, cudaErrorInvalidSource);
SAME(CODE_UNRESOLVED_SYMBOL, cudaErrorSharedObjectSymbolNotFound);
SAME(CODE_IMAGE_INIT_FAILED, cudaErrorSharedObjectInitFailed);
SAME(CODE_INVALID_HANDLE, cudaErrorInvalidResourceHandle);
SAME(CODE_NOT_FOUND, cudaErrorSymbolNotFound);
SAME(CODE_NOT_READY, cudaErrorNotReady);
SAME(CODE_ILLEGAL_ADDRESS, cudaErrorIllegalAddress);
SAME(CODE_OUT_OF_RESOURCES, cudaErrorLaunchOutOfResources);
SAME(CODE_TIMEOUT, cudaErrorLaunchTimeout);
SAME(CODE_PEER_ALREADY_ENABLED, cudaErrorPeerAccessAlreadyEnabled);
SAME(CODE_CONTEXT_DESTROYED, cudaErrorContextIsDestroyed);
SAME(CODE_ASSERT, cudaErrorAssert);
SAME(CODE_TOO_MANY_PEERS, cudaErrorTooManyPeers);
SAME(CODE_ALREADY_REGISTERED, cudaErrorHostMemoryAlreadyRegistered);
SAME(CODE_STACK_ERROR, cudaErrorHardwareStackError);
SAME(CODE_LAUNCH_FAILED, cudaErrorLaunchFailure);
SAME(CODE_COOPERATIVE_TOO_LARGE, cudaErrorCooperativeLaunchTooLarge);
SAME(CODE_TENSOR_MEMORY_LEAK, cudaErrorTensorMemoryLeak);
SAME(CODE_NOT_SUPPORTED, cudaErrorNotSupported);
SAME(CODE_CAPTURE_UNSUPPORTED, cudaErrorStreamCaptureUnsupported);
SAME(CODE_CAPTURE_IMPLICIT, cudaErrorStreamCaptureImplicit);
SAME(CODE_CAPTURE_WRONG_THREAD, cudaErrorStreamCaptureWrongThread);
SAME(CODE_CLIENT_TERMINATED, cudaErrorMpsClientTerminated);
SAME(CODE_EXTERNAL_DEVICE, cudaErrorExternalDevice);
SAME(CODE_INVALID_CLUSTER, cudaErrorInvalidClusterSize);

SAME(STREAM_NON_BLOCKING, cudaStreamNonBlocking);
SAME(EVENT_NO_TIMING, cudaEventDisableTiming);
SAME(HOST_PORTABLE, cudaHostAllocPortable);
SAME(HOST_PORTABLE, cudaHostRegisterPortable);
SAME(HOST_MAPPED, cudaHostAllocMapped);
SAME(ATTACH_GLOBAL, cudaMemAttachGlobal);
SAME(CAPTURE_NONE, cudaStreamCaptureStatusNone);
SAME(CAPTURE_RELAXED, cudaStreamCaptureModeRelaxed);
SAME(KIND_TO_DEVICE, cudaMemcpyHostToDevice);
SAME(KIND_TO_HOST, cudaMemcpyDeviceToHost);
SAME(KIND_ON_DEVICE, cudaMemcpyDeviceToDevice);
SAME(KIND_INFERRED, cudaMemcpyDefault);
SAME(0, offsetof(struct cudaDeviceProp, name));
SAME_HANDLE(STREAM_PER_THREAD, cudaStreamPerThread)

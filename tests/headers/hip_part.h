#include "../hip/properties.h"
#include "same.h"

#define __HIP_PLATFORM_AMD__ /* NOLINT(bugprone-reserved-identifier) */
#include <hip/hip_runtime_api.h>

#if HIP_VERSION < 50500000
#define LACKS_hipModuleLaunchCooperativeKernel
#endif
#if HIP_VERSION < 50600000
#define LACKS_hipStreamGetDevice
#endif
#if HIP_VERSION < 60000000
SAME(HIP_ARCHITECTURE_OFFSET, offsetof(hipDeviceProp_t, gcnArchName));
#else
#include <hip/hip_deprecated.h>
#define RENAMES_hipGetDeviceProperties /* we want the old one */
SAME(HIP_ARCHITECTURE_OFFSET, offsetof(hipDeviceProp_tR0000, gcnArchName));
#endif

typedef hipError_t vendor_result;
typedef hipDeviceAttribute_t vendor_attribute;
typedef hipFunction_attribute vendor_function_attribute;
typedef hipMemcpyKind vendor_copy_kind;
typedef hipStreamCaptureMode vendor_capture_mode;
typedef hipStreamCaptureStatus vendor_capture_status;
typedef int vendor_word;
typedef hipDeviceptr_t vendor_address;
typedef hipUUID vendor_uuid;
typedef hipStream_t vendor_stream;
typedef hipEvent_t vendor_event;
typedef hipModule_t vendor_module;
typedef hipFunction_t vendor_function;
typedef hipDeviceProp_t vendor_properties;
typedef hipGraph_t vendor_graph;
typedef hipGraphExec_t vendor_executable;
typedef hipGraphNode_t vendor_node;
typedef unsigned long long vendor_capture_id;
typedef hipKernelNodeParams vendor_sorted_kernel_node;
typedef int vendor_jit_option, vendor_context, vendor_copy_3d, vendor_launch_config, vendor_edge,
    vendor_kernel_node, vendor_page, vendor_page_properties, vendor_page_access,
    vendor_granularity; /* not used */

SAME_ATTRIBUTE(0, hipDeviceAttributeMaxThreadsPerBlock);
SAME_ATTRIBUTE(1, hipDeviceAttributeMaxBlockDimX);
SAME_ATTRIBUTE(2, hipDeviceAttributeMaxBlockDimY);
SAME_ATTRIBUTE(3, hipDeviceAttributeMaxBlockDimZ);
SAME_ATTRIBUTE(4, hipDeviceAttributeMaxGridDimX);
SAME_ATTRIBUTE(5, hipDeviceAttributeMaxGridDimY);
SAME_ATTRIBUTE(6, hipDeviceAttributeMaxGridDimZ);
SAME_ATTRIBUTE(7, hipDeviceAttributeMaxSharedMemoryPerBlock);
SAME_ATTRIBUTE(8, hipDeviceAttributeMultiprocessorCount);
SAME_ATTRIBUTE(9, hipDeviceAttributeComputeCapabilityMajor);
SAME_ATTRIBUTE(10, hipDeviceAttributeComputeCapabilityMinor);
SAME_ATTRIBUTE(11, hipDeviceAttributeMaxPitch);
SAME_ATTRIBUTE(12, 0);
SAME_ATTRIBUTE(13, 0);
SAME_ATTRIBUTE(14, hipDeviceAttributeManagedMemory);
SAME_ATTRIBUTE(15, hipDeviceAttributeCooperativeLaunch);
SAME_ATTRIBUTE(16, 0);

SAME(CODE_SUCCESS, hipSuccess);
SAME(CODE_INVALID_VALUE, hipErrorInvalidValue);
SAME(CODE_OUT_OF_MEMORY, hipErrorOutOfMemory);
SAME(CODE_NOT_INITIALIZED, hipErrorNotInitialized);
SAME(CODE_SHUT_DOWN, hipErrorDeinitialized);
SAME(CODE_INVALID_CONFIGURATION, hipErrorInvalidConfiguration);
SAME(CODE_INSUFFICIENT_DRIVER, hipErrorInsufficientDriver);
SAME(CODE_NO_DEVICE, hipErrorNoDevice);
SAME(CODE_INVALID_IMAGE, hipErrorInvalidImage);
SAME(CODE_NO_BINARY, hipErrorNoBinaryForGpu);
SAME(CODE_ECC_UNCORRECTABLE, hipErrorECCNotCorrectable);
SAME(CODE_PEER_UNSUPPORTED, hipErrorPeerAccessUnsupported);
SAME(CODE_INVALID_PTX, hipErrorInvalidKernelFile);
SAME(CODE_INVALID_SOURCE, hipErrorInvalidSource);
SAME(CODE_UNRESOLVED_SYMBOL, hipErrorSharedObjectSymbolNotFound);
SAME(CODE_IMAGE_INIT_FAILED, hipErrorSharedObjectInitFailed);
SAME(CODE_INVALID_HANDLE, hipErrorInvalidHandle);
SAME(CODE_NOT_FOUND, hipErrorNotFound);
SAME(CODE_NOT_READY, hipErrorNotReady);
SAME(CODE_ILLEGAL_ADDRESS, hipErrorIllegalAddress);
SAME(CODE_OUT_OF_RESOURCES, hipErrorLaunchOutOfResources);
SAME(CODE_TIMEOUT, hipErrorLaunchTimeOut);
SAME(CODE_PEER_ALREADY_ENABLED, hipErrorPeerAccessAlreadyEnabled);
SAME(CODE_CONTEXT_DESTROYED, hipErrorContextIsDestroyed);
SAME(CODE_ASSERT, hipErrorAssert);
SAME(CODE_ALREADY_REGISTERED, hipErrorHostMemoryAlreadyRegistered);
SAME(CODE_LAUNCH_FAILED, hipErrorLaunchFailure);
SAME(CODE_COOPERATIVE_TOO_LARGE, hipErrorCooperativeLaunchTooLarge);
SAME(CODE_NOT_SUPPORTED, hipErrorNotSupported);
SAME(CODE_CAPTURE_UNSUPPORTED, hipErrorStreamCaptureUnsupported);
SAME(CODE_CAPTURE_IMPLICIT, hipErrorStreamCaptureImplicit);
SAME(CODE_CAPTURE_WRONG_THREAD, hipErrorStreamCaptureWrongThread);

SAME(STREAM_NON_BLOCKING, hipStreamNonBlocking);
SAME(EVENT_NO_TIMING, hipEventDisableTiming);
SAME(HOST_PORTABLE, hipHostMallocPortable);
SAME(HOST_PORTABLE, hipHostRegisterPortable);
SAME(HOST_MAPPED, hipHostMallocMapped);
SAME(ATTACH_GLOBAL, hipMemAttachGlobal);
SAME(CAPTURE_NONE, hipStreamCaptureStatusNone);
SAME(CAPTURE_ACTIVE, hipStreamCaptureStatusActive);
SAME(CAPTURE_RELAXED, hipStreamCaptureModeRelaxed);
SAME(KIND_TO_DEVICE, hipMemcpyHostToDevice);
SAME(KIND_TO_HOST, hipMemcpyDeviceToHost);
SAME(KIND_ON_DEVICE, hipMemcpyDeviceToDevice);
SAME(KIND_INFERRED, hipMemcpyDefault);
SAME(FUNCTION_MAX_THREADS, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME(FUNCTION_STATIC_SHARED, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME_HANDLE(STREAM_PER_THREAD, hipStreamPerThread)

SAME(sizeof(struct sorted_kernel_node), sizeof(hipKernelNodeParams));
SAME_FIELD(struct sorted_kernel_node, block, hipKernelNodeParams, blockDim);
SAME_FIELD(struct sorted_kernel_node, extra, hipKernelNodeParams, extra);
SAME_FIELD(struct sorted_kernel_node, function, hipKernelNodeParams, func);
SAME_FIELD(struct sorted_kernel_node, grid, hipKernelNodeParams, gridDim);
SAME_FIELD(struct sorted_kernel_node, arguments, hipKernelNodeParams, kernelParams);
SAME_FIELD(struct sorted_kernel_node, shared_bytes, hipKernelNodeParams, sharedMemBytes);

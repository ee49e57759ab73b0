/* Every vendor function that the engine calls, by role:
 *
 *     X(role, name in the driver shape, name in the runtime shape, result, parameters)
 *
 * A name follows the vendor's prefix; "" means that the shape has none, and "a b" that either will
 * do. The types are those of types.h, or the vendor's own when a test holds this list against the
 * vendor's header.
 *
 * A call with no name in either shape is made only if the table names it. Every call that is added
 * after 1.0 is of that kind, since an older table's author could not hold it against the driver. */
#ifndef AXLE_ENGINE_CALLS_H
#define AXLE_ENGINE_CALLS_H

/* clang-format off */
#define AXLE_VENDOR_CALLS(X) \
    /* The library */ \
    X(Init,             "Init",             "",                 vendor_result, (unsigned)) \
    X(GetVersion,       "DriverGetVersion", "RuntimeGetVersion", vendor_result, (int *)) \
    X(GetErrorName,     "GetErrorName",     "",                 vendor_result, (vendor_result, const char **)) \
    X(NameOfError,      "",                 "GetErrorName",     const char *, (vendor_result)) \
    X(PeekAtLastError,  "",                 "PeekAtLastError",  vendor_result, (void)) \
    X(GetLastError,     "",                 "GetLastError",     vendor_result, (void)) \
    /* Devices */ \
    X(GetDeviceCount,   "DeviceGetCount",   "GetDeviceCount",   vendor_result, (int *)) \
    X(DeviceGet,        "DeviceGet",        "",                 vendor_result, (int *, int)) \
    X(DeviceGetName,    "DeviceGetName",    "",                 vendor_result, (char *, int, int)) \
    X(DeviceTotalMem,   "DeviceTotalMem_v2", "",                vendor_result, (size_t *, int)) \
    X(GetProperties,    "",                 "GetDeviceProperties", vendor_result, (vendor_properties *, int)) \
    X(DeviceGetUuid,    "",                 "",                 vendor_result, (vendor_uuid *, int)) \
    X(DeviceGetPciBusId, "",                "",                 vendor_result, (char *, int, int)) \
    X(GetAttribute,     "DeviceGetAttribute", "DeviceGetAttribute", vendor_result, (int *, vendor_attribute, int)) \
    X(CanAccessPeer,    "DeviceCanAccessPeer", "DeviceCanAccessPeer", vendor_result, (int *, int, int)) \
    X(CtxEnablePeer,    "CtxEnablePeerAccess", "",              vendor_result, (vendor_context, unsigned)) \
    X(DeviceEnablePeer, "",                 "DeviceEnablePeerAccess", vendor_result, (int, unsigned)) \
    /* What is current on a thread */ \
    X(CtxRetain,        "DevicePrimaryCtxRetain", "",           vendor_result, (vendor_context *, int)) \
    X(CtxRelease,       "DevicePrimaryCtxRelease_v2", "",       vendor_result, (int)) \
    X(CtxGetCurrent,    "CtxGetCurrent",    "",                 vendor_result, (vendor_context *)) \
    X(CtxSetCurrent,    "CtxSetCurrent",    "",                 vendor_result, (vendor_context)) \
    X(GetDevice,        "",                 "GetDevice",        vendor_result, (int *)) \
    X(SetDevice,        "",                 "SetDevice",        vendor_result, (int)) \
    X(ExchangeCaptureMode, "ThreadExchangeStreamCaptureMode", "ThreadExchangeStreamCaptureMode", vendor_result, (vendor_capture_mode *)) \
    /* Memory */ \
    X(Malloc,           "MemAlloc_v2",      "Malloc",           vendor_result, (vendor_address *, size_t)) \
    X(MallocManaged,    "MemAllocManaged",  "MallocManaged",    vendor_result, (vendor_address *, size_t, unsigned)) \
    X(Free,             "MemFree_v2",       "Free",             vendor_result, (vendor_address)) \
    X(HostAlloc,        "MemHostAlloc",     "HostAlloc",        vendor_result, (void **, size_t, unsigned)) \
    X(HostFree,         "MemFreeHost",      "FreeHost",         vendor_result, (void *)) \
    X(HostRegister,     "MemHostRegister_v2", "HostRegister",   vendor_result, (void *, size_t, unsigned)) \
    X(HostUnregister,   "MemHostUnregister", "HostUnregister",  vendor_result, (void *)) \
    X(MemGetInfo,       "MemGetInfo_v2",    "MemGetInfo",       vendor_result, (size_t *, size_t *)) \
    /* Virtual memory. Only the driver has it, or tells of it. See trusts_virtual_memory. */ \
    X(DriverAttribute,  "DeviceGetAttribute", "",               vendor_result, (int *, vendor_attribute, int)) \
    X(PageGranularity,  "MemGetAllocationGranularity", "",      vendor_result, (size_t *, const vendor_page_properties *, vendor_granularity)) \
    X(AddressReserve,   "MemAddressReserve", "",                vendor_result, (vendor_address *, size_t, size_t, vendor_address, unsigned long long)) \
    X(AddressFree,      "MemAddressFree",   "",                 vendor_result, (vendor_address, size_t)) \
    X(PageCreate,       "MemCreate",        "",                 vendor_result, (vendor_page *, size_t, const vendor_page_properties *, unsigned long long)) \
    X(PageRelease,      "MemRelease",       "",                 vendor_result, (vendor_page)) \
    X(Map,              "MemMap",           "",                 vendor_result, (vendor_address, size_t, size_t, vendor_page, unsigned long long)) \
    X(Unmap,            "MemUnmap",         "",                 vendor_result, (vendor_address, size_t)) \
    X(SetAccess,        "MemSetAccess",     "",                 vendor_result, (vendor_address, size_t, const vendor_page_access *, size_t)) \
    /* Copies and fills */ \
    X(Copy,             "MemcpyAsync",      "",                 vendor_result, (vendor_address, vendor_address, size_t, vendor_stream)) \
    X(CopyToDevice,     "MemcpyHtoDAsync_v2", "",               vendor_result, (vendor_address, const void *, size_t, vendor_stream)) \
    X(CopyToHost,       "MemcpyDtoHAsync_v2", "",               vendor_result, (void *, vendor_address, size_t, vendor_stream)) \
    X(CopyOnDevice,     "MemcpyDtoDAsync_v2", "",               vendor_result, (vendor_address, vendor_address, size_t, vendor_stream)) \
    X(CopyOfKind,       "",                 "MemcpyAsync",      vendor_result, (void *, const void *, size_t, vendor_copy_kind, vendor_stream)) \
    X(Copy2D,           "",                 "Memcpy2DAsync",    vendor_result, (void *, size_t, const void *, size_t, size_t, size_t, vendor_copy_kind, vendor_stream)) \
    X(Copy3D,           "Memcpy3DAsync_v2", "",                 vendor_result, (const vendor_copy_3d *, vendor_stream)) \
    X(CopyBetweenContexts, "MemcpyPeerAsync", "",               vendor_result, (vendor_address, vendor_context, vendor_address, vendor_context, size_t, vendor_stream)) \
    X(CopyBetweenDevices, "",               "MemcpyPeerAsync",  vendor_result, (void *, int, const void *, int, size_t, vendor_stream)) \
    X(FillBytes,        "",                 "MemsetAsync",      vendor_result, (void *, int, size_t, vendor_stream)) \
    X(Fill8,            "MemsetD8Async",    "",                 vendor_result, (vendor_address, unsigned char, size_t, vendor_stream)) \
    X(Fill16,           "MemsetD16Async",   "",                 vendor_result, (vendor_address, unsigned short, size_t, vendor_stream)) \
    X(Fill32,           "MemsetD32Async",   "",                 vendor_result, (vendor_address, vendor_word, size_t, vendor_stream)) \
    /* Streams */ \
    X(StreamCreate,     "StreamCreate",     "StreamCreateWithFlags", vendor_result, (vendor_stream *, unsigned)) \
    X(StreamCreateWithPriority, "StreamCreateWithPriority", "StreamCreateWithPriority", vendor_result, (vendor_stream *, unsigned, int)) \
    X(GetPriorityRange, "CtxGetStreamPriorityRange", "DeviceGetStreamPriorityRange", vendor_result, (int *, int *)) \
    X(StreamDestroy,    "StreamDestroy_v2", "StreamDestroy",    vendor_result, (vendor_stream)) \
    X(StreamSynchronize, "StreamSynchronize", "StreamSynchronize", vendor_result, (vendor_stream)) \
    X(StreamQuery,      "StreamQuery",      "StreamQuery",      vendor_result, (vendor_stream)) \
    X(StreamWaitEvent,  "StreamWaitEvent",  "StreamWaitEvent",  vendor_result, (vendor_stream, vendor_event, unsigned)) \
    X(StreamIsCapturing, "StreamIsCapturing", "StreamIsCapturing", vendor_result, (vendor_stream, vendor_capture_status *)) \
    X(StreamGetCtx,     "StreamGetCtx",     "",                 vendor_result, (vendor_stream, vendor_context *)) \
    X(StreamGetDevice,  "",                 "",                 vendor_result, (vendor_stream, int *)) \
    /* Events */ \
    X(EventCreate,      "EventCreate",      "EventCreateWithFlags", vendor_result, (vendor_event *, unsigned)) \
    X(EventDestroy,     "EventDestroy_v2",  "EventDestroy",     vendor_result, (vendor_event)) \
    X(EventRecord,      "EventRecord",      "EventRecord",      vendor_result, (vendor_event, vendor_stream)) \
    X(EventQuery,       "EventQuery",       "EventQuery",       vendor_result, (vendor_event)) \
    X(EventSynchronize, "EventSynchronize", "EventSynchronize", vendor_result, (vendor_event)) \
    X(EventElapsedTime, "EventElapsedTime", "EventElapsedTime", vendor_result, (float *, vendor_event, vendor_event)) \
    /* Kernels */ \
    X(ModuleLoad,       "ModuleLoadData",   "",                 vendor_result, (vendor_module *, const void *)) \
    X(ModuleLoadWithLog, "ModuleLoadDataEx", "",                vendor_result, (vendor_module *, const void *, unsigned, vendor_jit_option *, void **)) \
    X(ModuleUnload,     "ModuleUnload",     "",                 vendor_result, (vendor_module)) \
    X(ModuleGetFunction, "ModuleGetFunction", "",               vendor_result, (vendor_function *, vendor_module, const char *)) \
    X(FuncGetAttribute, "FuncGetAttribute", "",                 vendor_result, (int *, vendor_function_attribute, vendor_function)) \
    X(FuncSetAttribute, "FuncSetAttribute", "",                 vendor_result, (vendor_function, vendor_function_attribute, int)) \
    X(FuncGetParamInfo, "FuncGetParamInfo", "",                 vendor_result, (vendor_function, size_t, size_t *, size_t *)) \
    X(Launch,           "LaunchKernel",     "",                 vendor_result, (AXLE_VENDOR_LAUNCH, void **)) \
    X(LaunchCooperative, "LaunchCooperativeKernel", "",         vendor_result, (AXLE_VENDOR_LAUNCH)) \
    X(LaunchWithAttributes, "LaunchKernelEx", "",               vendor_result, (const vendor_launch_config *, vendor_function, void **, void **)) \
    X(GroupsPerUnit,    "OccupancyMaxActiveBlocksPerMultiprocessor", "", vendor_result, (int *, vendor_function, int, size_t)) \
    X(ActiveClusters,   "OccupancyMaxActiveClusters", "",       vendor_result, (int *, vendor_function, const vendor_launch_config *)) \
    /* Graphs. The runtime's own calls for nodes differ between releases, and take no module's kernel. */ \
    X(BeginCapture,     "StreamBeginCapture_v2", "StreamBeginCapture", vendor_result, (vendor_stream, vendor_capture_mode)) \
    X(EndCapture,       "StreamEndCapture", "StreamEndCapture", vendor_result, (vendor_stream, vendor_graph *)) \
    X(GraphDestroy,     "GraphDestroy",     "GraphDestroy",     vendor_result, (vendor_graph)) \
    X(Instantiate,      "GraphInstantiateWithFlags", "GraphInstantiateWithFlags", vendor_result, (vendor_executable *, vendor_graph, unsigned long long)) \
    X(GraphLaunch,      "GraphLaunch",      "GraphLaunch",      vendor_result, (vendor_executable, vendor_stream)) \
    X(ExecutableDestroy, "GraphExecDestroy", "GraphExecDestroy", vendor_result, (vendor_executable)) \
    X(CaptureInfo,      "StreamGetCaptureInfo_v2", "",          vendor_result, (AXLE_VENDOR_CAPTURE_INFO, size_t *)) \
    X(CaptureInfoWithEdges, "StreamGetCaptureInfo_v3", "",      vendor_result, (AXLE_VENDOR_CAPTURE_INFO, const vendor_edge **, size_t *)) \
    X(SetKernelNode,    "GraphExecKernelNodeSetParams_v2", "",  vendor_result, (vendor_executable, vendor_node, const vendor_kernel_node *)) \
    X(SetSortedKernelNode, "",              "",                 vendor_result, (vendor_executable, vendor_node, const vendor_sorted_kernel_node *))

/* The function, the grid, the block, shared bytes, the stream and the arguments. */
#define AXLE_VENDOR_LAUNCH \
    vendor_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, vendor_stream, void **

/* The last are the nodes that the stream's next command would follow. */
#define AXLE_VENDOR_CAPTURE_INFO \
    vendor_stream, vendor_capture_status *, vendor_capture_id *, vendor_graph *, const vendor_node **
/* clang-format on */

#endif

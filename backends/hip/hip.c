/* AMD's HIP runtime, from ROCm 5, 6 or 7. */
#include "numbers.h"
#include "properties.h"
#include "vendor.h"

#include <stdio.h>
#include <string.h>

static const int attributes[AXLE_ATTRIBUTE_COUNT] = {
    [AXLE_ATTRIBUTE_GROUP_THREADS] = 56,  [AXLE_ATTRIBUTE_BLOCK_X] = 26,
    [AXLE_ATTRIBUTE_BLOCK_Y] = 27,        [AXLE_ATTRIBUTE_BLOCK_Z] = 28,
    [AXLE_ATTRIBUTE_GRID_X] = 29,         [AXLE_ATTRIBUTE_GRID_Y] = 30,
    [AXLE_ATTRIBUTE_GRID_Z] = 31,         [AXLE_ATTRIBUTE_SHARED_BYTES] = 74,
    [AXLE_ATTRIBUTE_COMPUTE_UNITS] = 63,  [AXLE_ATTRIBUTE_MAJOR] = 23,
    [AXLE_ATTRIBUTE_MINOR] = 61,          [AXLE_ATTRIBUTE_PITCH] = 58,
    [AXLE_ATTRIBUTE_MANAGED_MEMORY] = 24, [AXLE_ATTRIBUTE_COOPERATIVE] = 10,
};

#define RELEASE(major, minor) ((major)*10000000 + (minor)*100000)

/* Earlier releases have the calls, but 5.2 runs a module's kernel instead of capturing it. 6.0 and
 * 6.1 may prepare a graph's launches once, and then miss a change. */
static uint64_t lacks_of_graphs(int version)
{
    if (version < RELEASE(5, 6))
        return AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_GRAPHS) |
               AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_FOREIGN_CAPTURE);
    bool misses_changes = version >= RELEASE(6, 0) && version < RELEASE(6, 2);
    return misses_changes ? AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_GRAPH_UPDATES) : 0;
}

typedef int (*get_properties_fn)(struct properties *out, int ordinal);

static axle_status describe(struct axle_vendor_device *device)
{
    struct properties properties = {{0}};
    const char *architecture = properties.bytes + HIP_ARCHITECTURE_OFFSET;
    get_properties_fn get = (get_properties_fn)axle_engine_function(AXLE_CALL_GetProperties);
    int code = get ? get(&properties, device->ordinal) : CODE_SUCCESS;
    if (code != CODE_SUCCESS)
        return axle_engine_failure(AXLE_CALL_GetProperties, code);
    if (strncmp(architecture, "gfx", 3) == 0) /* another vendor's HIP may lay it out otherwise */
        snprintf(device->target, sizeof device->target, "%.100s", architecture);
    snprintf(device->driver, sizeof device->driver, "HIP %d.%d", device->version / 10000000,
             device->version / 100000 % 100);
    device->about.lacks = lacks_of_graphs(device->version);
    return AXLE_OK;
}

const struct axle_vendor axle_vendor = {
    .name = "hip",
    .company = "AMD",
    .shape = AXLE_SHAPE_RUNTIME,
    .setting = "AXLE_HIP_LIBRARY",
    .root_variables = "ROCM_PATH HIP_PATH",
    .default_root = "/opt/rocm",
    .libraries = {{.files = "libamdhip64.so.7 libamdhip64.so.6 libamdhip64.so.5 libamdhip64.so",
                   .prefix = "hip",
                   .api = "hip",
                   .folders = "lib lib64"}},
    .names =
        {
            [AXLE_CALL_DeviceGetName] = "DeviceGetName",
            [AXLE_CALL_DeviceTotalMem] = "DeviceTotalMem",
            [AXLE_CALL_DeviceGetUuid] = "DeviceGetUuid",
            [AXLE_CALL_DeviceGetPciBusId] = "DeviceGetPCIBusId",
            [AXLE_CALL_HostAlloc] = "HostMalloc",
            [AXLE_CALL_HostFree] = "HostFree",
            [AXLE_CALL_Fill16] = "MemsetD16Async",
            [AXLE_CALL_Fill32] = "MemsetD32Async",
            [AXLE_CALL_StreamGetDevice] = "StreamGetDevice", /* from 5.6 */
            [AXLE_CALL_ModuleLoad] = "ModuleLoadData",
            [AXLE_CALL_ModuleUnload] = "ModuleUnload",
            [AXLE_CALL_ModuleGetFunction] = "ModuleGetFunction",
            [AXLE_CALL_FuncGetAttribute] = "FuncGetAttribute",
            [AXLE_CALL_Launch] = "ModuleLaunchKernel",
            [AXLE_CALL_LaunchCooperative] = "ModuleLaunchCooperativeKernel", /* from 5.5 */
            [AXLE_CALL_GroupsPerUnit] = "ModuleOccupancyMaxActiveBlocksPerMultiprocessor",
            [AXLE_CALL_CaptureInfo] = "StreamGetCaptureInfo_v2",
            [AXLE_CALL_SetSortedKernelNode] = "GraphExecKernelNodeSetParams",
        },
    .attributes = attributes,
    .image_formats = "hsaco",
    .device_flags = AXLE_BACKEND_DEVICE_UNIFIED_ADDRESSES | AXLE_BACKEND_DEVICE_PEER_EVENTS |
                    AXLE_BACKEND_DEVICE_CAPTURE_HIDES_EVENTS |
                    AXLE_BACKEND_DEVICE_GRAPH_WAITS_VIA_ORIGIN,
    .quirks = AXLE_QUIRK_NO_CAPTURED_COOPERATIVE |
              AXLE_QUIRK_NO_INFERRED_2D, /* the latter in 5.6 to 6.0 */
    .max_axis_threads = UINT32_MAX,
    .describe = describe,
};

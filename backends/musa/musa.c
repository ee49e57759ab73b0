/* Moore Threads' driver. */
#include "vendor.h"

#include <stdio.h>

static axle_status describe(struct axle_vendor_device *device)
{
    snprintf(device->target, sizeof device->target, "mp_%d%d",
             device->attributes[AXLE_ATTRIBUTE_MAJOR], device->attributes[AXLE_ATTRIBUTE_MINOR]);
    snprintf(device->driver, sizeof device->driver, "MUSA driver %d.%d", device->version / 10000,
             device->version / 100 % 100);
    return AXLE_OK;
}

const struct axle_vendor axle_vendor = {
    .name = "musa",
    .company = "Moore Threads",
    .shape = AXLE_SHAPE_DRIVER,
    .setting = "AXLE_MUSA_LIBRARY",
    .root_variables = "MUSA_ROOT MUSA_HOME MUSA_PATH",
    .default_root = "/usr/local/musa",
    .libraries =
        {{.files = "libmusa.so.1 libmusa.so", .prefix = "mu", .api = "musa", .folders = "lib"}},
    .names =
        {
            [AXLE_CALL_DeviceGetPciBusId] = "DeviceGetPCIBusId",
            [AXLE_CALL_CtxRelease] = "DevicePrimaryCtxRelease_v2 DevicePrimaryCtxRelease",
            [AXLE_CALL_ExchangeCaptureMode] = AXLE_NO_CALL,
            [AXLE_CALL_ModuleLoadWithLog] = AXLE_NO_CALL,
            [AXLE_CALL_FuncGetParamInfo] = AXLE_NO_CALL,
            [AXLE_CALL_LaunchWithAttributes] = AXLE_NO_CALL,
            [AXLE_CALL_ActiveClusters] = AXLE_NO_CALL,
            [AXLE_CALL_BeginCapture] =
                AXLE_NO_CALL, /* the numbers of its modes are not published */
        },
    .attributes = axle_cuda_attributes,
    .image_formats = "mubin",
    .describe = describe,
};

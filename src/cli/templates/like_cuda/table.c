/* The backend mychip, as a table for Axle's engine for drivers that copy CUDA's API.
 *
 * <axle/engine/vendor.h> explains the fields, and <axle/engine/calls.h> lists the functions that
 * the engine looks for. */
#include <axle/engine/vendor.h>

#include <stdio.h>

/* An image with a target runs only on a device with the same one. */
static axle_status describe(struct axle_vendor_device *device)
{
    snprintf(device->target, sizeof device->target, "mychip_%d%d",
             device->attributes[AXLE_ATTRIBUTE_MAJOR], device->attributes[AXLE_ATTRIBUTE_MINOR]);
    snprintf(device->driver, sizeof device->driver, "mychip driver %d", device->version);
    return AXLE_OK;
}

const struct axle_vendor axle_vendor = {
    .name = "mychip",
    .company = "The maker of mychip",
    .shape = AXLE_SHAPE_DRIVER, /* like cuMemAlloc_v2; AXLE_SHAPE_RUNTIME is like cudaMalloc */
    .setting = "AXLE_MYCHIP_LIBRARY",
    .root_variables = "MYCHIP_HOME",
    .libraries = {{
        .files = "libmychip.so.1 libmychip.so",
        .folders = "lib lib64",
        .prefix = "cu",
        .api = "mychip",
    }},
    .names =
        {
            /* For the device's identity, name these once you know that they are CUDA's. */
            [AXLE_CALL_DeviceGetPciBusId] = AXLE_NO_CALL, /* "DeviceGetPCIBusId" */
            [AXLE_CALL_DeviceGetUuid] = AXLE_NO_CALL,     /* "DeviceGetUuid_v2" */
            /* These take structs or options. Drop a line once you know that yours are CUDA's. */
            [AXLE_CALL_Copy3D] = AXLE_NO_CALL,
            [AXLE_CALL_ModuleLoadWithLog] = AXLE_NO_CALL,
            [AXLE_CALL_LaunchWithAttributes] = AXLE_NO_CALL,
            [AXLE_CALL_ActiveClusters] = AXLE_NO_CALL,
            [AXLE_CALL_SetKernelNode] = AXLE_NO_CALL,
        },
    .attributes = axle_cuda_attributes, /* or an array of your own ids */
    .image_formats = "mychip",
    .describe = describe,
};

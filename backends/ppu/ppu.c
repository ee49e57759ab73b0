/* T-Head's PPU, through its own driver or else through the CUDA layer of its SDK. */
#include "vendor.h"

#include <stdio.h>
#include <string.h>

static axle_status describe(struct axle_vendor_device *device)
{
    int *attributes = device->attributes;
    bool is_native = axle_engine_library == &axle_vendor.libraries[0];
    if (!is_native && strncmp(device->name, "PPU", 3) != 0 && !strstr(axle_engine_path, "PPU_SDK"))
        return axle_engine_core->fail(AXLE_ERROR_NOT_FOUND, "it is no PPU");
    /* T-Head's two manuals number the later attributes differently. By the one that differs from
     * CUDA, the opt-in size's id is a flag. So the others count only if that gave a size. */
    if (!attributes[AXLE_ATTRIBUTE_OPT_IN_SHARED_BYTES])
        attributes[AXLE_ATTRIBUTE_MANAGED_MEMORY] = attributes[AXLE_ATTRIBUTE_COOPERATIVE] = 0;

    int capability = 10 * attributes[AXLE_ATTRIBUTE_MAJOR] + attributes[AXLE_ATTRIBUTE_MINOR];
    snprintf(device->target, sizeof device->target, "%s",
             capability == 80   ? "ppu_10"
             : capability == 89 ? "ppu_15"
                                : "");
    snprintf(device->driver, sizeof device->driver, "%s %d.%d", is_native ? "HGGC" : "CUDA layer",
             device->version / 1000, device->version % 1000 / 10);
    device->about.kind = AXLE_DEVICE_ACCELERATOR;
    return AXLE_OK;
}

const struct axle_vendor axle_vendor = {
    .name = "ppu",
    .company = "T-Head",
    .shape = AXLE_SHAPE_DRIVER,
    .setting = "AXLE_PPU_LIBRARY",
    .root_variables = "PPU_SDK PPU_HOME",
    .default_root = "/usr/local/PPU_SDK",
    /* PPU_SDK may also name the CUDA_SDK folder inside the SDK. */
    .libraries =
        {
            {.files = "libhggc.so",
             .prefix = "hg",
             .api = "hggc",
             .folders = "lib targets/x86_64-linux/lib ../lib ../targets/x86_64-linux/lib",
             .dependencies = "libuki.so libalippu.so"},
            {.files = "libcuda.so.1",
             .prefix = "cu",
             .api = "cuda",
             .folders = "CUDA_SDK/lib64 lib64",
             .only_under_root = true},
        },
    .names =
        {
            [AXLE_CALL_DeviceGetPciBusId] = "DeviceGetPCIBusId",
            [AXLE_CALL_Copy3D] = AXLE_NO_CALL, /* the layout of its struct is not published */
            [AXLE_CALL_ModuleLoadWithLog] = AXLE_NO_CALL,
            [AXLE_CALL_FuncGetParamInfo] = AXLE_NO_CALL,
            [AXLE_CALL_LaunchWithAttributes] = AXLE_NO_CALL,
            [AXLE_CALL_ActiveClusters] = AXLE_NO_CALL,
            [AXLE_CALL_CaptureInfo] = AXLE_NO_CALL, /* the manual has only the form with edges */
        },
    .attributes = axle_cuda_attributes,
    .image_formats = "hgbin",
    .max_arg_bytes = 32764,
    .describe = describe,
};

/* NVIDIA's driver. */
#include "nvidia.h"

#include <string.h>

static axle_status check_library(void *library, const char *path)
{
    const char *company = nvidia_imitator(library, path);
    if (company)
        return axle_engine_core->fail(AXLE_ERROR_NOT_FOUND,
                                      "%s is %s's, not NVIDIA's; try the backend %s", path, company,
                                      strcmp(company, "T-Head") == 0 ? "ppu" : "cudart");
    return AXLE_OK;
}

static axle_status describe(struct axle_vendor_device *device)
{
    if (nvidia_device_is_ppu(device))
        return axle_engine_core->fail(AXLE_ERROR_NOT_FOUND,
                                      "it is T-Head's; the backend ppu finds it by PPU_SDK");
    nvidia_describe(device, "CUDA driver", true);
    return AXLE_OK;
}

const struct axle_vendor axle_vendor = {
    .name = "cuda",
    .company = "NVIDIA",
    .shape = AXLE_SHAPE_DRIVER,
    .setting = "AXLE_CUDA_LIBRARY",
    .libraries = {{.files = "libcuda.so.1", .prefix = "cu", .api = "cuda"}},
    .names =
        {
            [AXLE_CALL_DeviceGetUuid] = "DeviceGetUuid_v2", /* which tells MIG instances apart */
            [AXLE_CALL_DeviceGetPciBusId] = "DeviceGetPCIBusId",
        },
    .attributes = axle_cuda_attributes,
    .image_formats = "cubin fatbin ptx",
    .device_flags = AXLE_BACKEND_DEVICE_PEER_EVENTS,
    .alignment = 256,
    .max_arg_bytes = 32764,
    .check_library = check_library,
    .describe = describe,
    .image_rank = nvidia_image_rank,
};

/* Any CUDA Runtime library. That API loads no modules before 12.8, so kernels go through the driver
 * under it. */
#include "../cuda/nvidia.h"

static bool driver_fits(void *driver, const char *path)
{
    return nvidia_imitator(driver, path) == nvidia_imitator(axle_engine_handle, axle_engine_path);
}

static axle_status describe(struct axle_vendor_device *device)
{
    const char *company = nvidia_device_is_ppu(device)
                              ? "T-Head"
                              : nvidia_imitator(axle_engine_handle, axle_engine_path);
    if (company)
        device->about.vendor = company;
    /* With no target, another vendor's device takes none of the images built for NVIDIA's. */
    nvidia_describe(device, "CUDA Runtime", !company);
    return AXLE_OK;
}

const struct axle_vendor axle_vendor = {
    .name = "cudart",
    .company = "NVIDIA",
    .shape = AXLE_SHAPE_RUNTIME,
    .setting = "AXLE_CUDART_LIBRARY",
    .root_variables = "CUDA_HOME CUDA_PATH",
    .default_root = "/usr/local/cuda",
    .libraries =
        {
            {.files = "libcudart.so.13 libcudart.so.12 libcudart.so",
             .prefix = "cuda",
             .api = "cuda",
             .folders = "lib64 lib",
             .driver_file = "libcuda.so.1",
             .driver_prefix = "cu"},
            /* Iluvatar's newer releases rename what they export. */
            {.files = "libcudart.so",
             .prefix = "ix",
             .api = "cuda",
             .folders = "lib64",
             .driver_file = "libcuda.so.1",
             .driver_prefix = "ixdrv"},
        },
    .names = {[AXLE_CALL_DeviceGetPciBusId] = "DeviceGetPCIBusId"},
    .driver_names = {[AXLE_CALL_DeviceGetUuid] = "DeviceGetUuid_v2"},
    .attributes = axle_cuda_attributes,
    .image_formats = "cubin fatbin ptx",
    .backend_flags = AXLE_BACKEND_ONLY_BY_NAME,
    .device_flags = AXLE_BACKEND_DEVICE_PEER_EVENTS,
    .max_arg_bytes = 32764,
    .driver_fits = driver_fits,
    .describe = describe,
    .image_rank = nvidia_image_rank,
};

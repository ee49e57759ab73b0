/* A table that was written for 1.0, with every name that vendor.h then offered. It drives the
 * simulated CUDA Runtime. */
#include <axle/engine/vendor.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* The table's author may take any name that does not start with Axle's. */
enum {
    CALL,
    FAIL,
    TRY,
    MEMORY_HOST,
    vendor
};

static const int attributes[AXLE_ATTRIBUTE_COUNT] = {
    [AXLE_ATTRIBUTE_GROUP_THREADS] = 1,
    [AXLE_ATTRIBUTE_BLOCK_X] = 2,
    [AXLE_ATTRIBUTE_BLOCK_Y] = 3,
    [AXLE_ATTRIBUTE_BLOCK_Z] = 4,
    [AXLE_ATTRIBUTE_GRID_X] = 5,
    [AXLE_ATTRIBUTE_GRID_Y] = 6,
    [AXLE_ATTRIBUTE_GRID_Z] = 7,
    [AXLE_ATTRIBUTE_SHARED_BYTES] = 8,
    [AXLE_ATTRIBUTE_COMPUTE_UNITS] = 16,
    [AXLE_ATTRIBUTE_MAJOR] = 75,
    [AXLE_ATTRIBUTE_MINOR] = 76,
    [AXLE_ATTRIBUTE_PITCH] = 11,
    [AXLE_ATTRIBUTE_UNIFIED_ADDRESSES] = 41,
    [AXLE_ATTRIBUTE_OPT_IN_SHARED_BYTES] = 0,
    [AXLE_ATTRIBUTE_MANAGED_MEMORY] = 0,
    [AXLE_ATTRIBUTE_COOPERATIVE] = 0,
    [AXLE_ATTRIBUTE_CLUSTERS] = 0,
};

static axle_status check_library(void *library, const char *path)
{
    return dlsym(library, "cudaMalloc")
               ? AXLE_OK
               : axle_engine_core->fail(AXLE_ERROR_NOT_FOUND, "%s is no CUDA Runtime", path);
}

static bool driver_fits(void *driver, const char *path)
{
    return driver != axle_engine_handle && strcmp(path, axle_engine_path) != 0;
}

static axle_status describe(struct axle_vendor_device *device)
{
    int (*get_count)(int *) = (int (*)(int *))axle_engine_function(AXLE_CALL_GetDeviceCount);
    int count = 0;
    int code = get_count(&count);
    if (code)
        return axle_engine_failure(AXLE_CALL_GetDeviceCount, code);
    if (axle_engine_function(AXLE_CALL_ModuleLoad))
        return axle_engine_core->fail(AXLE_ERROR_BACKEND, "a call was bound against driver_names");
    snprintf(device->name, sizeof device->name, "%d of %d", device->ordinal, count);
    snprintf(device->target, sizeof device->target, "t%d",
             device->attributes[AXLE_ATTRIBUTE_MAJOR]);
    snprintf(device->driver, sizeof device->driver, "%s %d", axle_engine_library->api,
             device->version);
    device->pci_address[0] = '\0';
    device->about.kind = AXLE_DEVICE_ACCELERATOR;
    device->trusts_virtual_memory = false;
    return AXLE_OK;
}

static uint32_t image_rank(const struct axle_vendor_device *device, const axle_image *image)
{
    return strcmp(image->target, device->target) == 0;
}

const struct axle_vendor axle_vendor = {
    .name = "table",
    .company = "A vendor",
    .shape = AXLE_SHAPE_RUNTIME,
    .setting = "AXLE_TABLE_LIBRARY",
    .root_variables = "TABLE_HOME",
    .default_root = "/opt/table",
    .libraries = {{.files = "libtable.so",
                   .prefix = "cuda",
                   .api = "cuda",
                   .folders = "lib",
                   .dependencies = "",
                   .only_under_root = true,
                   .driver_file = "libcuda.so.1",
                   .driver_prefix = "cu"}},
    .names = {[AXLE_CALL_HostRegister] = AXLE_NO_CALL},
    .driver_names = {[AXLE_CALL_ModuleLoad] = AXLE_NO_CALL},
    .attributes = attributes,
    .image_formats = "table",
    .backend_flags = AXLE_BACKEND_ONLY_BY_NAME,
    .device_flags = AXLE_BACKEND_DEVICE_PEER_EVENTS,
    .quirks = AXLE_QUIRK_NO_CAPTURED_COOPERATIVE | AXLE_QUIRK_NO_INFERRED_2D,
    .alignment = 256,
    .max_arg_bytes = 4096,
    .max_axis_threads = UINT32_MAX,
    .check_library = check_library,
    .driver_fits = driver_fits,
    .describe = describe,
    .image_rank = image_rank,
};

/* Registers the functions that the Python tests call, as a program that embeds Axle would. Each
 * keeps its own runtime alive. */
#include "ffi_kernels.h"

#include <axle/axle.h>
#include <axle/tvm_ffi.h>

AXLE_API axle_status register_axpy(const char *name);
AXLE_API axle_status register_as_in_manual(void);
AXLE_API axle_status register_echo(const char *name, const void *library, size_t library_size,
                                   uint32_t type, uint32_t size);
AXLE_API axle_status register_triton(const char *name, const char *folder);

static axle_status open_cpu(axle_runtime **runtime, axle_device **device)
{
    axle_status status = axle_runtime_create(NULL, runtime);
    return status == AXLE_OK ? axle_device_find(*runtime, "cpu", device) : status;
}

static axle_status register_kernel(const char *name, const axle_image *images, uint32_t count,
                                   const char *kernel_name, uint32_t block, uint32_t shared_bytes)
{
    axle_runtime *runtime = NULL;
    axle_device *device;
    axle_module *module = NULL;
    axle_kernel *kernel;
    axle_launch launch = {sizeof launch, {1, 1, 1}, {block, 1, 1}, .shared_bytes = shared_bytes};
    int failed = open_cpu(&runtime, &device) || axle_module_load(device, images, count, &module) ||
                 axle_module_kernel(module, kernel_name, &kernel) ||
                 axle_tvm_register(name, kernel, &launch, NULL);
    axle_module_release(module);
    axle_runtime_release(runtime);
    return failed;
}

axle_status register_axpy(const char *name)
{
    return register_kernel(name, ffi_kernels_images, ffi_kernels_image_count, "axpy", 1024, 0);
}

axle_status register_as_in_manual(void)
{
    axle_runtime *runtime = NULL;
    axle_device *device;
    axle_module *module = NULL;
    axle_kernel *kernel;
    int failed = open_cpu(&runtime, &device) ||
                 axle_module_load(device, ffi_kernels_images, ffi_kernels_image_count, &module) ||
                 axle_module_kernel(module, "axpy", &kernel);
    if (!failed) {
        axle_launch launch = {sizeof launch, .grid = {1, 1, 1}, .block = {256, 1, 1}};
        axle_tvm_options options = {sizeof options, .grid_args = 1};
        failed = axle_tvm_register("my.axpy", kernel, &launch, &options);
    }
    axle_module_release(module);
    axle_runtime_release(runtime);
    return failed;
}

axle_status register_echo(const char *name, const void *library, size_t library_size, uint32_t type,
                          uint32_t size)
{
    axle_param params[] = {{AXLE_ARG_POINTER, sizeof(void *), AXLE_TYPE_OTHER, 0, "out"},
                           {AXLE_ARG_VALUE, size, type, 0, "value"}};
    axle_signature signature = {sizeof signature, 2, "echo", params};
    axle_image images[] = {
        {sizeof *images, .format = "cpu-elf", .data = library, .size = library_size},
        {sizeof *images, .format = "signatures", .data = &signature, .size = sizeof signature}};
    return register_kernel(name, images, 2, "echo", 1, size);
}

axle_status register_triton(const char *name, const char *folder)
{
    axle_runtime *runtime = NULL;
    axle_device *device;
    axle_triton_kernel *kernel = NULL;
    axle_tvm_options options = {sizeof options, .grid_args = 1};
    int failed = open_cpu(&runtime, &device) || axle_triton_load_folder(device, folder, &kernel) ||
                 axle_tvm_register_triton(name, kernel, (uint32_t[]){1, 1, 1}, &options);
    axle_triton_release(kernel);
    axle_runtime_release(runtime);
    return failed;
}

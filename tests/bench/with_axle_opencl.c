/* PoCL through Axle's backend, with the work of with_opencl.c. */
#include "sides.h"

#include <string.h>

static axle_runtime *runtime;
static axle_device *device;
static axle_stream *stream;
static axle_module *module;
static axle_kernel *empty, *store;
static void *memory[2];

static const char *find_pocl(void)
{
    axle_device_info info = {.struct_size = sizeof info};
    for (uint32_t i = 0; axle_device_at(runtime, i, &device) == AXLE_OK; i++) {
        CHECK(axle_device_get_info(device, &info));
        if (info.kind == AXLE_DEVICE_CPU && strstr(info.driver, "Portable Computing Language"))
            return info.driver;
    }
    give_up("opencl", "the backend does not list PoCL");
}

const char *backend_side_open(void)
{
    CHECK(axle_runtime_create(NULL, &runtime));
    const char *driver = find_pocl();
    axle_image image = {sizeof image, .format = "opencl-c", .data = OPENCL_SOURCE,
                        .size = sizeof OPENCL_SOURCE};
    CHECK(axle_stream_create(device, NULL, &stream));
    CHECK(axle_module_load(device, &image, 1, &module));
    CHECK(axle_module_kernel(module, "empty", &empty));
    CHECK(axle_module_kernel(module, "store", &store));
    for (int i = 0; i < 2; i++) {
        CHECK(axle_memory_alloc(device, LARGE_BYTES, AXLE_MEMORY_DEVICE, &memory[i]));
        CHECK(axle_stream_fill(stream, memory[i], "x", 1, LARGE_BYTES));
    }
    CHECK(axle_stream_sync(stream, AXLE_FOREVER));
    return driver;
}

void backend_side_close(void)
{
    axle_module_release(module);
    axle_stream_release(stream);
    axle_runtime_release(runtime);
}

static void launch_all(const struct workload *workload, axle_kernel *kernel, uint32_t arg_count)
{
    axle_launch launch = {sizeof launch, .grid = {(uint32_t)workload->size, 1, 1},
                          .block = {1, 1, 1}};
    for (int done = 0; done < workload->count; done += workload->sync_each) {
        for (int i = 0; i < workload->sync_each; i++) {
            axle_arg args[] = {AXLE_ARG_OUT(memory[i % 2]), AXLE_ARG(i)};
            CHECK(axle_stream_launch(stream, kernel, &launch, args, arg_count));
        }
        CHECK(axle_stream_sync(stream, AXLE_FOREVER));
    }
}

void backend_side_empty(const struct workload *workload)
{
    launch_all(workload, empty, 0);
}

void backend_side_store(const struct workload *workload)
{
    launch_all(workload, store, 2);
}

static void copy(axle_device *to, void *dst, axle_device *from, const void *src, int size)
{
    CHECK(axle_stream_copy(stream, to, dst, from, src, (size_t)size));
    CHECK(axle_stream_sync(stream, AXLE_FOREVER));
}

void backend_side_upload(const struct workload *workload)
{
    copy(device, memory[0], NULL, HOST_END(workload, 0), workload->size);
}

void backend_side_download(const struct workload *workload)
{
    copy(NULL, HOST_END(workload, 1), device, memory[0], workload->size);
}

void backend_side_copy(const struct workload *workload)
{
    copy(device, memory[1], device, memory[0], workload->size);
}

/* The CPU device. */
#include "bench_kernels.h"
#include "heat/heat.h"
#include "sides.h"

static axle_runtime *runtime;
static axle_device *device;
static axle_device_info device_info = {.struct_size = sizeof device_info};
static axle_stream *streams[2];
static axle_event *event;
static axle_module *module;
static axle_kernel *empty, *heat;
static axle_kernel_info heat_info = {.struct_size = sizeof heat_info};

axle_device *open_cpu_stream(axle_stream **out)
{
    axle_runtime *own;
    axle_device *cpu;
    CHECK(axle_runtime_create(NULL, &own));
    CHECK(axle_device_find(own, "cpu", &cpu));
    CHECK(axle_stream_create(cpu, NULL, out));
    axle_runtime_release(own);
    return cpu;
}

void axle_side_open(void)
{
    CHECK(axle_runtime_create(NULL, &runtime));
    CHECK(axle_device_find(runtime, "cpu", &device));
    CHECK(axle_device_get_info(device, &device_info));
    CHECK(axle_stream_create(device, NULL, &streams[0]));
    CHECK(axle_stream_create(device, NULL, &streams[1]));
    CHECK(axle_event_create(device, 0, &event));
    CHECK(axle_module_load(device, bench_kernels_images, bench_kernels_image_count, &module));
    CHECK(axle_module_kernel(module, "empty", &empty));
    CHECK(axle_module_kernel(module, "heat_step", &heat));
    CHECK(axle_kernel_get_info(heat, &heat_info));
}

void axle_side_close(void)
{
    axle_module_release(module);
    axle_event_release(event);
    axle_stream_release(streams[1]);
    axle_stream_release(streams[0]);
    axle_runtime_release(runtime);
}

const axle_device_info *axle_side_device(void)
{
    return &device_info;
}

const char *axle_side_target(void)
{
    return heat_info.target;
}

void axle_side_allocate(struct workload *workload, size_t size)
{
    for (int i = 0; i < 2; i++) {
        CHECK(axle_memory_alloc(device, size, AXLE_MEMORY_SHARED, &workload->buffers[i]));
        fill_cells(workload->buffers[i], size / sizeof(float));
    }
}

void axle_side_free(const struct workload *workload)
{
    for (int i = 0; i < 2; i++)
        CHECK(axle_memory_free(device, workload->buffers[i]));
}

static void finish(void)
{
    CHECK(axle_stream_sync(streams[0], AXLE_FOREVER));
}

void axle_side_first_result(void)
{
    axle_launch launch = {sizeof launch, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    axle_kernel *store;
    int *result;
    int value = 42;
    CHECK(axle_module_kernel(module, "store", &store));
    CHECK(axle_memory_alloc(device, sizeof *result, AXLE_MEMORY_SHARED, (void **)&result));
    *result = 0;
    axle_arg args[] = {AXLE_ARG_OUT(result), AXLE_ARG(value)};
    CHECK(axle_stream_launch(streams[0], store, &launch, args, 2));
    finish();
    if (*result != value)
        give_up("the first result", "it is wrong");
    CHECK(axle_memory_free(device, result));
}

void axle_side_empty(const struct workload *workload)
{
    axle_launch launch = {sizeof launch, .grid = {(uint32_t)workload->size, 1, 1},
                          .block = {1, 1, 1}};
    for (int done = 0; done < workload->count; done += workload->sync_each) {
        for (int i = 0; i < workload->sync_each; i++)
            CHECK(axle_stream_launch(streams[0], empty, &launch, NULL, 0));
        finish();
    }
}

void axle_side_heat(const struct workload *workload)
{
    axle_launch launch = heat_launch(workload->size, heat_info.max_group_threads);
    float rate = HEAT_RATE;
    for (int i = 0; i < workload->count; i++) {
        axle_arg args[] = {AXLE_ARG_IN(workload->buffers[i % 2]),
                           AXLE_ARG_OUT(workload->buffers[1 - i % 2]), AXLE_ARG(workload->size),
                           AXLE_ARG(rate)};
        CHECK(axle_stream_launch(streams[0], heat, &launch, args, 4));
        if ((i + 1) % workload->sync_each == 0)
            finish();
    }
}

void axle_side_hop(const struct workload *workload)
{
    axle_launch launch = {sizeof launch, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    for (int i = 0; i < workload->count; i++) {
        CHECK(axle_stream_wait(streams[i % 2], event));
        CHECK(axle_stream_launch(streams[i % 2], empty, &launch, NULL, 0));
        CHECK(axle_stream_record(streams[i % 2], event));
    }
    CHECK(axle_event_sync(event, AXLE_FOREVER));
}

void axle_side_copy(const struct workload *workload)
{
    CHECK(axle_stream_copy(streams[0], device, workload->buffers[1], device, workload->buffers[0],
                           (size_t)workload->size));
    finish();
}

void axle_side_fill(const struct workload *workload)
{
    CHECK(axle_stream_fill(streams[0], workload->buffers[1], "x", 1, (size_t)workload->size));
    finish();
}

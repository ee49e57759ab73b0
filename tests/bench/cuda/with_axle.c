#include "bench_cuda_kernels.h"
#include "sides.h"

#include <stdio.h>
#include <string.h>

static axle_runtime *runtime;
static axle_device *device;
static axle_stream *streams[2], *adopted;
static axle_event *event;
static axle_module *module;
static axle_kernel *empty;

static const axle_image *chosen_image(void)
{
    axle_kernel_info info = {.struct_size = sizeof info};
    CHECK(axle_kernel_get_info(empty, &info));
    for (uint32_t i = 0; i < bench_cuda_kernels_image_count; i++) {
        const axle_image *image = &bench_cuda_kernels_images[i];
        if (strcmp(image->format, info.format) == 0 && strcmp(image->target, info.target) == 0)
            return image;
    }
    give_up(info.format, "Axle chose an image that the program does not have");
}

void through_axle_open(const char *name, size_t buffer_size, struct shared *out)
{
    axle_device_info info = {.struct_size = sizeof info};
    axle_native_device native = {.struct_size = sizeof native};
    CHECK(axle_runtime_create(NULL, &runtime));
    CHECK(axle_device_find(runtime, name, &device));
    CHECK(axle_device_get_info(device, &info));
    if (strcmp(info.backend, "cuda") != 0 && strcmp(info.backend, "cudart") != 0)
        give_up(info.name, "it is not a device of cuda or cudart");
    CHECK(axle_device_get_native(device, &native));
    CHECK(axle_stream_create(device, NULL, &streams[0]));
    CHECK(axle_stream_create(device, NULL, &streams[1]));
    CHECK(axle_event_create(device, 0, &event));
    CHECK(axle_module_load(device, bench_cuda_kernels_images, bench_cuda_kernels_image_count,
                           &module));
    CHECK(axle_module_kernel(module, "empty", &empty));
    CHECK(axle_memory_alloc(device, buffer_size, AXLE_MEMORY_PINNED, &out->buffers[ON_HOST]));
    CHECK(axle_memory_alloc(device, buffer_size, AXLE_MEMORY_DEVICE, &out->buffers[ON_DEVICE]));
    memset(out->buffers[ON_HOST], 'x', buffer_size);
    out->ordinal = native.ordinal;
    out->image = chosen_image();
    char text[512];
    snprintf(text, sizeof text, "%s, %s, %s; %s for %s", info.name, info.description, info.driver,
             out->image->format, out->image->target);
    report_fact("gpu", text);
}

void through_axle_adopt(void *native_stream)
{
    CHECK(axle_stream_adopt(device, native_stream, NULL, &adopted));
}

void through_axle_close(void)
{
    axle_module_release(module);
    axle_event_release(event);
    axle_stream_release(adopted);
    axle_stream_release(streams[1]);
    axle_stream_release(streams[0]);
    axle_runtime_release(runtime); /* frees the buffers too */
}

static void queue(const struct job *job, axle_stream *stream)
{
    static const axle_launch launch = {sizeof launch, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    void *host = job->workload.buffers[ON_HOST], *memory = job->workload.buffers[ON_DEVICE];
    int size = job->workload.size;
    axle_arg args[] = {AXLE_ARG_IN(memory), AXLE_ARG_OUT(memory), AXLE_ARG(size)};
    switch (job->operation) {
    case LAUNCH:
    case LAUNCH_ADOPTED:
        CHECK(axle_stream_launch(stream, empty, &launch, args, 3));
        break;
    case COPY_TO_DEVICE:
        CHECK(axle_stream_copy(stream, device, memory, NULL, host, (size_t)size));
        break;
    case COPY_TO_HOST:
        CHECK(axle_stream_copy(stream, NULL, host, device, memory, (size_t)size));
        break;
    case FILL:
        CHECK(axle_stream_fill(stream, memory, "x", 1, (size_t)size));
        break;
    case RECORD:
        CHECK(axle_stream_record(stream, event));
        break;
    case HOP:
        CHECK(axle_stream_wait(stream, event));
        CHECK(axle_stream_launch(stream, empty, &launch, args, 3));
        CHECK(axle_stream_record(stream, event));
        break;
    }
}

void through_axle_run(const struct job *job)
{
    axle_stream *stream = job->operation == LAUNCH_ADOPTED ? adopted : streams[0];
    for (int done = 0; done < job->workload.count; done += job->workload.sync_each) {
        for (int i = 0; i < job->workload.sync_each; i++) {
            if (job->operation == HOP)
                stream = streams[i % 2];
            queue(job, stream);
        }
        CHECK(axle_stream_sync(stream, AXLE_FOREVER));
    }
}

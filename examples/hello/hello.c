#include "squares.h"
#include <axle/axle.h>
#include <stdio.h>

int main(int argc, char **argv) /* ./hello cpu, ./hello opencl, or ./hello for the best device */
{
    axle_runtime *runtime;
    axle_device *device;
    axle_stream *stream;
    axle_module *module;
    axle_kernel *kernel;
    void *buffer;
    int result[1000], n = 1000;
    axle_launch launch = {sizeof launch, .grid = {4, 1, 1}, .block = {256, 1, 1}};
    axle_arg args[] = {AXLE_ARG_OUT(buffer), AXLE_ARG(n)};

    if (axle_runtime_create(NULL, &runtime) ||
        axle_device_find(runtime, argc > 1 ? argv[1] : NULL, &device) ||
        axle_stream_create(device, NULL, &stream) ||
        axle_module_load(device, squares_images, squares_image_count, &module) ||
        axle_module_kernel(module, "square", &kernel) ||
        axle_memory_alloc(device, sizeof result, AXLE_MEMORY_DEVICE, &buffer) ||
        axle_stream_launch(stream, kernel, &launch, args, 2) ||
        axle_stream_copy(stream, NULL, result, device, buffer, sizeof result) ||
        axle_stream_sync(stream, AXLE_FOREVER)) {
        fprintf(stderr, "%s\n", axle_last_error());
        return 1;
    }
    printf("999 squared is %d\n", result[999]);
    axle_memory_free(device, buffer);
    axle_module_release(module);
    axle_stream_release(stream);
    axle_runtime_release(runtime);
}

/* The images that are tables, "signatures" and "cpu-functions", a launch that is checked against
 * them, and the list of types of a "triton-cpu" image. No library can check a pointer, so those are
 * real or NULL; all else comes from the input. */
#include "fuzz.h"

#include <axle/axle.h>

enum {
    ROWS = 3,
    PARAMS = 4,
    MOST_ARG_BYTES = 255
};

struct input {
    axle_signature signatures[ROWS];
    axle_cpu_function functions[ROWS];
    axle_param params[PARAMS];
    axle_arg args[PARAMS];
    uint8_t signatures_size, functions_size, arg_count;
};

static const char *name_for(const void *bits)
{
    static const char *const names[] = {"a", "b", "", NULL};
    return names[(uintptr_t)bits % 4];
}

static axle_status do_nothing(const axle_cpu_group *group, void *const *args)
{
    return AXLE_OK;
}

/* A stride that is longer than a row would make pointers of other bytes. */
static uint32_t stride_for(uint32_t bits, uint32_t row_size)
{
    return bits <= row_size || bits > ROWS * row_size ? bits : row_size;
}

static void make_pointers_real(struct input *in)
{
    static const char value[MOST_ARG_BYTES];
    for (int i = 0; i < ROWS; i++) {
        axle_signature *signature = &in->signatures[i];
        signature->struct_size = stride_for(signature->struct_size, sizeof *signature);
        signature->kernel = name_for(signature->kernel);
        signature->params = (uintptr_t)signature->params % 2 ? NULL : in->params;
        if (signature->param_count <= AXLE_MAX_ARGS)
            signature->param_count %= PARAMS + 1;
        axle_cpu_function *function = &in->functions[i];
        function->struct_size = stride_for(function->struct_size, sizeof *function);
        function->name = name_for(function->name);
        function->kernel = (uintptr_t)function->kernel % 2 ? NULL : do_nothing;
    }
    for (int i = 0; i < PARAMS; i++) {
        in->params[i].name = name_for(in->params[i].name);
        in->args[i].size %= MOST_ARG_BYTES + 1;
        in->args[i].value = (uintptr_t)in->args[i].value % 2 ? NULL : value;
    }
}

static void load_and_launch(axle_device *device, axle_stream *stream, const struct input *in)
{
    axle_image images[] = {{sizeof *images, .format = "signatures", .data = in->signatures,
                            .size = in->signatures_size % (sizeof in->signatures + 1)},
                           {sizeof *images, .format = "cpu-functions", .data = in->functions,
                            .size = in->functions_size % (sizeof in->functions + 1)}};
    axle_launch launch = {sizeof launch, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    axle_module *module;
    axle_kernel *kernel;
    if (axle_module_load(device, images, 2, &module) != AXLE_OK)
        return;
    if (axle_module_kernel(module, "a", &kernel) == AXLE_OK)
        axle_stream_launch(stream, kernel, &launch, in->args, in->arg_count % (PARAMS + 1));
    if (axle_stream_sync(stream, AXLE_FOREVER) != AXLE_OK)
        abort();
    axle_module_release(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static axle_runtime *runtime;
    static axle_device *device;
    static axle_stream *stream;
    if (!stream && (axle_runtime_create(NULL, &runtime) != AXLE_OK ||
                    axle_device_find(runtime, "cpu", &device) != AXLE_OK ||
                    axle_stream_create(device, NULL, &stream) != AXLE_OK))
        abort();
    struct input in = {0};
    memcpy(&in, data, size < sizeof in ? size : sizeof in);
    make_pointers_real(&in);
    load_and_launch(device, stream, &in);

    char *types = take_text(&data, &size);
    axle_image image = {sizeof image, .format = "triton-cpu", .options = types, .data = "",
                        .size = 1};
    axle_module *module;
    if (axle_module_load(device, &image, 1, &module) == AXLE_OK)
        abort(); /* one zero is no image */
    free(types);
    return 0;
}

/* Device names, image formats and targets, and the core's environment variables. */
#include "fuzz.h"

#include <axle/axle.h>

static void use_words(axle_runtime *runtime, const char *first, const char *second)
{
    axle_device *device;
    axle_module *module;
    axle_device_find(runtime, first, &device);
    axle_device_find(runtime, NULL, &device);
    axle_image image = {sizeof image, .format = first, .target = second, .data = "", .size = 1};
    if (axle_device_find(runtime, "cpu", &device) == AXLE_OK &&
        axle_module_load(device, &image, 1, &module) == AXLE_OK)
        abort(); /* one zero is no image */
}

/* The first byte chooses the variable. Those that name files or folders have fuzzers of their
 * own, which load and overwrite nothing. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"AXLE_DEVICE", "AXLE_CPU_THREADS", "AXLE_LOG",
                                        "AXLE_CHECK"};
    if (size-- == 0)
        return 0;
    const char *name = names[*data++ % (sizeof names / sizeof *names)];
    char *first = take_text(&data, &size);
    char *second = take_text(&data, &size);
    setenv(name, first, 1);
    axle_runtime_options options = {sizeof options, AXLE_RUNTIME_NO_DEFAULT_PATH, .log = ignore};
    axle_runtime *runtime;
    if (axle_runtime_create(&options, &runtime) == AXLE_OK) {
        if (axle_backend_load(runtime, CPU_PLUGIN, NULL) != AXLE_OK)
            abort();
        use_words(runtime, first, second);
        axle_runtime_release(runtime);
    }
    unsetenv(name);
    free(first);
    free(second);
    return 0;
}

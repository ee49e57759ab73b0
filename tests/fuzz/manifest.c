/* A Triton manifest, without the images that it names. */
#include "fuzz.h"

#include <axle/axle.h>
#include <axle/triton.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static axle_runtime *runtime;
    static axle_device *device;
    if (!device && (axle_runtime_create(NULL, &runtime) != AXLE_OK ||
                    axle_device_find(runtime, "cpu", &device) != AXLE_OK))
        abort();
    axle_triton_kernel *kernel;
    if (axle_triton_load(device, &(axle_triton_file){"manifest.json", data, size}, 1, &kernel) ==
        AXLE_OK)
        abort();
    return 0;
}

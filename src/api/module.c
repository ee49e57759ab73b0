/* The entry points of axle/module.h. */
#include "device/module.h"
#include "base/error.h"
#include "base/sized.h"
#include "check/check.h"
#include "layers/layers.h"
#include "stream/release.h"

static axle_status load(const struct operation *operation)
{
    return module_load(operation->device, operation->images, (uint32_t)operation->size,
                       operation->out);
}

axle_status axle_module_load(axle_device *device, const axle_image *images, uint32_t count,
                             axle_module **out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(images);
    REQUIRE(out);
    if (count == 0)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "count is 0; a module needs an image");
    if (count > AXLE_MAX_IMAGES)
        return FAIL(AXLE_ERROR_LIMIT, "%u images; the limit is %d", count, AXLE_MAX_IMAGES);
    TRY(RUN(device, load, OPERATION_LOAD_MODULE, .images = images, .size = count,
            .out = (void *)out));
    return check_note_held(*out, HANDLE_MODULE);
}

axle_status axle_module_retain(axle_module *module)
{
    TRY(handle_retain(module, HANDLE_MODULE, "module"));
    return check_note_held(module, HANDLE_MODULE);
}

void axle_module_release(axle_module *module)
{
    if (check_allows_release(module, HANDLE_MODULE) && handle_release(module, HANDLE_MODULE))
        release_module(module);
}

axle_status axle_module_kernel(axle_module *module, const char *name, axle_kernel **out)
{
    REQUIRE_HANDLE(module, HANDLE_MODULE);
    REQUIRE(name);
    REQUIRE(out);
    return module_kernel(module, name, out);
}

axle_status axle_kernel_get_info(axle_kernel *kernel, axle_kernel_info *out)
{
    REQUIRE_HANDLE(kernel, HANDLE_KERNEL);
    REQUIRE(out);
    return SIZED_WRITE(out, &kernel->info, axle_kernel_info, module);
}

/* Modules and their kernels. */
#include "engine.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOG_BYTES = 2048,
    IMAGE_ALIGNMENT = 64
};

struct module {
    vendor_module handle;
    char *image; /* terminated; HIP keeps the pointer */
};

static axle_status load(struct module *module, const char *format)
{
    if (!HAS(ModuleLoadWithLog) || strcmp(format, "ptx") != 0)
        return CALL(ModuleLoad, &module->handle, module->image);
    char log[LOG_BYTES] = "";
    vendor_jit_option options[] = {JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE};
    void *values[] = {log, (void *)(sizeof log - 1)};
    axle_status status =
        CALL(ModuleLoadWithLog, &module->handle, module->image, 2, options, values);
    return status == AXLE_OK || !*log ? status
                                      : FAIL(status, "%s\n%s", axle_engine_core->last_error(), log);
}

static void free_module(struct module *module)
{
    free(module->image);
    free(module);
}

axle_status module_load(void *device, const axle_image *image, void **out)
{
    TRY(image_check(image));
    struct module *module = calloc(1, sizeof *module);
    if (!module || posix_memalign((void **)&module->image, IMAGE_ALIGNMENT, image->size + 1) != 0) {
        free(module);
        return FAIL_NO_MEMORY();
    }
    memcpy(module->image, image->data, image->size);
    module->image[image->size] = '\0';
    struct visit visit;
    axle_status status = enter_relaxed(device, &visit);
    if (status == AXLE_OK)
        status = leave(&visit, load(module, image->format));
    if (status == AXLE_OK)
        *out = module;
    else
        free_module(module);
    /* The image is the only argument that the driver can have found fault with. */
    return status == AXLE_ERROR_INVALID_ARGUMENT ? AXLE_ERROR_BAD_IMAGE : status;
}

void module_unload(void *device, void *pointer)
{
    struct module *module = pointer;
    struct visit visit;
    if (enter_relaxed(device, &visit) == AXLE_OK) {
        engine_tolerate(engine_calls.ModuleUnload(module->handle));
        leave(&visit, AXLE_OK);
    }
    free_module(module);
}

/* Kernels are immutable (K2), so each gets all that the device allows from the start. */
static axle_status set_limits(const struct device *device, vendor_function function,
                              axle_backend_kernel *out)
{
    const axle_backend_device *about = &device->known.about;
    int threads = 0;
    int shared = 0;
    if (HAS(FuncGetAttribute)) {
        TRY(CALL(FuncGetAttribute, &threads, FUNCTION_MAX_THREADS, function));
        TRY(CALL(FuncGetAttribute, &shared, FUNCTION_STATIC_SHARED, function));
    }
    out->max_group_threads = (uint32_t)threads;
    out->static_shared_bytes = (uint32_t)shared;
    if ((int)about->max_shared_bytes > device->known.attributes[AXLE_ATTRIBUTE_SHARED_BYTES])
        TRY(CALL(FuncSetAttribute, function, FUNCTION_MAX_DYNAMIC_SHARED,
                 (int)about->max_shared_bytes - shared));
    if (about->max_cluster_groups && HAS(FuncSetAttribute))
        engine_tolerate(engine_calls.FuncSetAttribute(function, FUNCTION_LARGE_CLUSTERS, 1));
    return AXLE_OK;
}

/* An index past the last is an invalid value. False if the driver cannot tell. */
static bool read_params(vendor_function function, uint32_t *sizes, uint32_t *out_count)
{
    for (uint32_t i = 0; HAS(FuncGetParamInfo) && i <= AXLE_MAX_ARGS; i++) {
        size_t offset;
        size_t size = 0;
        vendor_result code = engine_calls.FuncGetParamInfo(function, i, &offset, &size);
        if (code != CODE_SUCCESS) {
            *out_count = i;
            return code == CODE_INVALID_VALUE;
        }
        sizes[i] = (uint32_t)size;
    }
    return false;
}

static axle_status create(const struct device *device, const struct module *module,
                          const char *name, axle_backend_kernel *out)
{
    vendor_function function;
    axle_status status = CALL(ModuleGetFunction, &function, module->handle, name);
    if (status != AXLE_OK)
        return FAIL(status, "\"%s\": %s", name, axle_engine_core->last_error());
    TRY(set_limits(device, function, out));

    uint32_t sizes[AXLE_MAX_ARGS + 1];
    uint32_t count = 0;
    bool described = read_params(function, sizes, &count);
    struct kernel *kernel = malloc(sizeof *kernel + count * sizeof *kernel->params);
    if (!kernel)
        return FAIL_NO_MEMORY();
    kernel->function = function;
    for (uint32_t i = 0; i < count; i++)
        kernel->params[i] =
            (axle_param){.size = sizes[i], .flags = AXLE_PARAM_ANY_KIND, .name = ""};
    out->handle = kernel;
    out->params = described ? kernel->params : NULL;
    out->param_count = described ? count : 0;
    return AXLE_OK;
}

axle_status kernel_create(void *device, void *module, const char *name, axle_backend_kernel *out)
{
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit, create(device, module, name, out));
}

void kernel_destroy(void *device, void *kernel)
{
    free(kernel);
}

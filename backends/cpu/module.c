/* Modules and kernels, in each of the calling conventions that the CPU takes. */
#include "cpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STRUCT_SIZE = 4096 /* a larger one was never set, and must not be read up to */
};

struct module {
    void *library;
    const struct cpu_format *format;
    void *convention;
};

const struct cpu_source cpu_shared_objects = {cpu_library_open, cpu_library_close,
                                              cpu_library_find};
static const struct cpu_format plain_format = {.name = "cpu-elf", .source = &cpu_shared_objects};

#ifdef CPU_HAS_TRITON
const char cpu_format_names[] = "cpu-elf cpu-functions triton-cpu";
static const struct cpu_format *const formats[] = {&plain_format, &cpu_functions_format,
                                                   &cpu_triton_format};
#else
const char cpu_format_names[] = "cpu-elf cpu-functions";
static const struct cpu_format *const formats[] = {&plain_format, &cpu_functions_format};
#endif

/* The plain one if none has that name. */
static const struct cpu_format *format_of(const axle_image *image)
{
    size_t i = sizeof formats / sizeof(void *) - 1;
    while (i && strcmp(formats[i]->name, image->format) != 0)
        i--;
    return formats[i];
}

uint32_t cpu_image_rank(void *device, const axle_image *image)
{
    return strcmp(format_of(image)->name, image->format) == 0 ? cpu_rank_for_processor(image) : 0;
}

axle_status cpu_module_load(void *device, const axle_image *image, void **out)
{
    struct module *module = calloc(1, sizeof *module);
    if (!module)
        return cpu_no_memory();
    const struct cpu_format *format = module->format = format_of(image);
    axle_status status =
        format->read_options ? format->read_options(image->options, &module->convention) : AXLE_OK;
    if (status == AXLE_OK)
        status = format->source->open(image, &module->library);
    if (status == AXLE_OK) {
        *out = module;
    } else {
        free(module->convention);
        free(module);
    }
    return status;
}

void cpu_module_unload(void *device, void *handle)
{
    struct module *module = handle;
    module->format->source->close(module->library);
    free(module->convention);
    free(module);
}

static axle_status read_signature(void *library, const char *name, axle_backend_kernel *out)
{
    char *symbol;
    if (asprintf(&symbol, "axle_signature_of_%s", name) < 0)
        return cpu_no_memory();
    const axle_signature *signature = dlsym(library, symbol);
    free(symbol);
    if (!signature)
        return AXLE_OK;
    if (signature->struct_size < offsetof(axle_signature, params) + sizeof(void *) ||
        signature->struct_size > MOST_STRUCT_SIZE || signature->param_count > AXLE_MAX_ARGS ||
        !signature->params)
        return cpu_core->fail(AXLE_ERROR_BAD_IMAGE, "axle_signature_of_%s is no axle_signature",
                              name);
    for (size_t i = sizeof *signature; i < signature->struct_size; i++)
        if (((const char *)signature)[i])
            return cpu_core->fail(AXLE_ERROR_UNSUPPORTED,
                                  "axle_signature_of_%s has a field that this Axle does not know",
                                  name);
    out->params = signature->params;
    out->param_count = signature->param_count;
    return AXLE_OK;
}

axle_status cpu_kernel_create(void *device, void *handle, const char *name,
                              axle_backend_kernel *out)
{
    const struct module *module = handle;
    cpu_function function;
    axle_status status = module->format->source->find(module->library, name, &function);
    if (status == AXLE_OK && module->format == &plain_format)
        status = read_signature(module->library, name, out);
    if (status != AXLE_OK)
        return status;
    struct cpu_kernel *kernel = out->handle = malloc(sizeof *kernel);
    if (!kernel)
        return cpu_no_memory();
    *kernel = (struct cpu_kernel){(axle_cpu_kernel)function, function, module->convention};
    if (module->format->adapt)
        module->format->adapt(kernel, out);
    return AXLE_OK;
}

void cpu_kernel_destroy(void *device, void *kernel)
{
    free(kernel);
}

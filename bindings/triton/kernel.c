/* The entry points that make, describe and release a kernel. */
#include "kernel.h"

#include "common/sized.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void destroy(axle_triton_kernel *kernel)
{
    for (uint32_t i = 0; i < kernel->choice.variant_count; i++)
        axle_module_release(kernel->choice.variants[i].module);
    free(kernel->choice.variants);
    choice_clear(&kernel->choice);
    manifest_clear(&kernel->manifest);
    free(kernel);
}

static axle_status load_variants(axle_triton_kernel *kernel, const struct source *source)
{
    const struct manifest *manifest = &kernel->manifest;
    struct choice *choice = &kernel->choice;
    if (!(choice->variants = calloc(manifest->variant_count, sizeof *choice->variants)))
        return FAIL_NO_MEMORY("a Triton kernel");
    for (uint32_t i = 0; i < manifest->variant_count; i++) {
        struct loaded *next = &choice->variants[choice->variant_count];
        TRY(loaded_create(kernel->device, source, manifest, &manifest->variants[i], next));
        choice->variant_count += next->module != NULL;
    }
    return choice->variant_count ? choice_prepare(choice) : AXLE_ERROR_UNSUPPORTED;
}

/* Messages start with the folder, or else with the function's name once that is known. */
static axle_status load(axle_device *device, const struct source *source, const char *folder,
                        axle_triton_kernel **out)
{
    axle_device_info info = {.struct_size = sizeof info};
    TRY(axle_device_get_info(device, &info));
    axle_triton_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return FAIL_NO_MEMORY("a Triton kernel");
    kernel->device = device;
    memcpy(kernel->max_grid, info.max_grid, sizeof kernel->max_grid);

    struct contents text;
    axle_status status = source_read_manifest(source, &text);
    if (status == AXLE_OK)
        status = manifest_read(&kernel->manifest, text.data, text.size);
    free(text.owned);
    if (status == AXLE_OK)
        status = load_variants(kernel, source);
    if (status != AXLE_OK) {
        const char *name = folder ? folder : kernel->manifest.name;
        axle_fail(status, "cannot load %s: %s", name ? name : "a Triton kernel", axle_last_error());
        destroy(kernel);
        return status;
    }
    atomic_init(&kernel->tag, KERNEL_TAG);
    atomic_init(&kernel->refs, 1);
    *out = kernel;
    return AXLE_OK;
}

axle_status axle_triton_load(axle_device *device, const axle_triton_file *files, uint32_t count,
                             axle_triton_kernel **out)
{
    REQUIRE(files);
    REQUIRE(out);
    for (uint32_t i = 0; i < count; i++)
        if (!files[i].name || !files[i].data)
            return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "file %u's %s is NULL", i,
                        files[i].name ? "data" : "name");
    return load(device, &(struct source){.files = files, .count = count}, NULL, out);
}

axle_status axle_triton_load_folder(axle_device *device, const char *path, axle_triton_kernel **out)
{
    REQUIRE(path);
    REQUIRE(out);
    struct source source = {.folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC)};
    if (source.folder < 0)
        return FAIL(AXLE_ERROR_NOT_FOUND, "cannot open the folder \"%s\": %s", path,
                    strerror(errno));
    axle_status status = load(device, &source, path, out);
    close(source.folder);
    return status;
}

axle_status axle_triton_retain(axle_triton_kernel *kernel)
{
    TRY(kernel_check(kernel));
    atomic_fetch_add_explicit(&kernel->refs, 1, memory_order_relaxed);
    return AXLE_OK;
}

void axle_triton_release(axle_triton_kernel *kernel)
{
    if (!kernel_is_one(kernel) || kernel_check(kernel) != AXLE_OK ||
        atomic_fetch_sub_explicit(&kernel->refs, 1, memory_order_acq_rel) != 1)
        return;
    atomic_store(&kernel->tag, 0);
    destroy(kernel);
}

axle_status axle_triton_get_info(axle_triton_kernel *kernel, axle_triton_info *out)
{
    TRY(kernel_check(kernel));
    REQUIRE(out);
    axle_triton_info info = {.param_count = kernel->manifest.param_count,
                             .name = kernel->manifest.name,
                             .params = kernel->manifest.declared,
                             .device = kernel->device,
                             .variant_count = kernel->choice.variant_count};
    return WRITE_SIZED(out, &info, axle_triton_info, reserved);
}

#include "loaded.h"

#include <axle/device.h>

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LONGEST_TYPE " fp16"

/* What must live until the module is loaded. */
struct offer {
    axle_image images[MAX_VARIANT_IMAGES];
    void *bytes[MAX_VARIANT_IMAGES];
    char *options[MAX_VARIANT_IMAGES];
};

/* A triton-cpu image cannot tell the types of its arguments, so its options list them. */
static char *list_types(const struct manifest *manifest, const struct variant *variant,
                        const struct image *image)
{
    uint32_t count = variant->passed_count + image->hidden_count;
    char *list = calloc(count + 1, sizeof LONGEST_TYPE);
    char *end = list;
    for (uint32_t i = 0; list && i < count; i++) {
        const char *type =
            i < variant->passed_count ? manifest->params[variant->passed[i]].type : "*";
        end = stpcpy(stpcpy(end, i ? " " : ""), *type == '*' ? "ptr" : type);
    }
    return list;
}

static axle_status fill_offer(const struct source *source, const struct manifest *manifest,
                              const struct variant *variant, struct offer *offer)
{
    for (uint32_t i = 0; i < variant->image_count; i++) {
        const struct image *image = &variant->images[i];
        struct contents file;
        axle_status status =
            source_read_image(source, image->file, image->size, image->crc32, &file);
        offer->bytes[i] = file.owned;
        TRY(status);
        if (strcasecmp(image->format, "triton-cpu") == 0 &&
            !(offer->options[i] = list_types(manifest, variant, image)))
            return FAIL_NO_MEMORY("a Triton kernel");
        offer->images[i] = (axle_image){sizeof(axle_image), 0,         image->format, image->target,
                                        offer->options[i],  file.data, file.size};
    }
    return AXLE_OK;
}

static axle_status load_module(axle_device *device, const struct source *source,
                               const struct manifest *manifest, const struct variant *variant,
                               axle_module **out)
{
    struct offer *offer = calloc(1, sizeof *offer);
    if (!offer)
        return FAIL_NO_MEMORY("a Triton kernel");
    axle_status status = fill_offer(source, manifest, variant, offer);
    if (status == AXLE_OK)
        status = axle_module_load(device, offer->images, variant->image_count, out);
    for (uint32_t i = 0; i < variant->image_count; i++) {
        free(offer->bytes[i]);
        free(offer->options[i]);
    }
    free(offer);
    return status;
}

/* Only a kernel tells which image was chosen, and the images may differ in their symbols. */
static axle_status find_kernel(struct loaded *loaded, axle_kernel_info *out_info)
{
    const struct variant *variant = loaded->variant;
    for (uint32_t i = 0; i < variant->image_count; i++) {
        loaded->image = &variant->images[i];
        axle_status status =
            axle_module_kernel(loaded->module, loaded->image->symbol, &loaded->kernel);
        if (status == AXLE_ERROR_NOT_FOUND)
            continue;
        TRY(status);
        TRY(axle_kernel_get_info(loaded->kernel, out_info));
        if (image_is(loaded->image, out_info->format, out_info->target))
            return AXLE_OK;
    }
    return FAIL(AXLE_ERROR_BAD_IMAGE, "the device's image lacks its symbol: %s", axle_last_error());
}

/* Where the driver knows the kernel's parameters. */
static axle_status check_params(const struct manifest *manifest, const struct loaded *loaded,
                                const axle_kernel_info *info)
{
    const struct variant *variant = loaded->variant;
    uint32_t count = variant->passed_count + loaded->image->hidden_count;
    if (info->params && info->param_count != count)
        return FAIL(AXLE_ERROR_BAD_IMAGE, "%s has %u parameters, but the manifest passes %u",
                    loaded->image->file, info->param_count, count);
    for (uint32_t i = 0; info->params && i < count; i++) {
        uint32_t size = i < variant->passed_count ? manifest->declared[variant->passed[i]].size
                                                  : (uint32_t)sizeof(void *);
        if (info->params[i].size && info->params[i].size != size)
            return FAIL(AXLE_ERROR_BAD_IMAGE,
                        "parameter %u of %s has %u bytes, but the manifest passes %u", i,
                        loaded->image->file, info->params[i].size, size);
    }
    return AXLE_OK;
}

static bool has(axle_device *device, uint32_t capability)
{
    uint32_t how = AXLE_ABSENT;
    return axle_device_capability(device, capability, &how) == AXLE_OK && how != AXLE_ABSENT;
}

static axle_status prepare(axle_device *device, const struct manifest *manifest,
                           struct loaded *loaded)
{
    axle_kernel_info info = {.struct_size = sizeof info};
    TRY(find_kernel(loaded, &info));
    if (loaded->image->lacking)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "%s needs \"%s\", which this library cannot launch",
                    loaded->image->file, loaded->image->lacking);
    const axle_launch *launch = &loaded->image->launch;
    loaded->fits = launch->block[0] <= info.max_group_threads &&
                   launch->shared_bytes <= info.max_shared_bytes &&
                   (!launch->cluster[0] || has(device, AXLE_CAPABILITY_CLUSTERS)) &&
                   (!launch->flags || has(device, AXLE_CAPABILITY_COOPERATIVE_LAUNCH));
    return check_params(manifest, loaded, &info);
}

axle_status loaded_create(axle_device *device, const struct source *source,
                          const struct manifest *manifest, const struct variant *variant,
                          struct loaded *out)
{
    struct loaded loaded = {.variant = variant};
    axle_status status = load_module(device, source, manifest, variant, &loaded.module);
    if (status == AXLE_ERROR_UNSUPPORTED)
        return AXLE_OK;
    if (status == AXLE_OK)
        status = prepare(device, manifest, &loaded);
    if (status == AXLE_OK) {
        *out = loaded;
        return AXLE_OK;
    }
    axle_fail(status, "variants[%u]: %s", variant->index, axle_last_error());
    axle_module_release(loaded.module);
    return status;
}

/* What a manifest says of a variant's images. */
#include "manifest.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_FACTOR = 1024, /* of a block, a cluster or a grid's scale */
    MAX_NEEDS = 1024
};

/* Axle ignores spaces around a format or a target, and we must know the one that it chose. */
static axle_status read_word(struct field field, const char **out)
{
    TRY(field_text(field, out));
    return strpbrk(*out, " \t\n\v\f\r") ? DAMAGED(field, "it must have no spaces") : AXLE_OK;
}

static axle_status read_file(const struct field *object, struct image *image)
{
    struct field file = field_in(object, "file");
    TRY(field_text(file, &image->file));
    if (strchr(image->file, '/') || strcmp(image->file, ".") == 0 || strcmp(image->file, "..") == 0)
        return DAMAGED(file, "it must be the name of a file beside the manifest");
    TRY(field_u32(field_in(object, "size"), 1, AXLE_MAX_IMAGE_BYTES, &image->size));
    TRY(field_u32(field_in(object, "crc32"), 0, UINT32_MAX, &image->crc32));
    TRY(read_word(field_in(object, "format"), &image->format));
    struct field target = field_in(object, "target");
    image->target = !target.json || json_is_null(target.json) ? "" : json_string_value(target.json);
    if (!image->target || *image->target)
        TRY(read_word(target, &image->target));
    return field_text(field_in(object, "symbol"), &image->symbol);
}

static axle_status read_factors(struct field array, uint32_t out[3])
{
    uint32_t count;
    TRY(field_array(array, 3, 3, &count));
    for (uint32_t i = 0; i < 3; i++)
        TRY(field_u32(field_at(&array, i), 1, MAX_FACTOR, &out[i]));
    return AXLE_OK;
}

static axle_status read_launch(const struct field *object, axle_launch *out)
{
    uint32_t warps;
    uint32_t warp_size;
    bool cooperative;
    TRY(field_u32(field_in(object, "warps"), 1, MAX_FACTOR, &warps));
    TRY(field_u32(field_in(object, "warp_size"), 1, MAX_FACTOR, &warp_size));
    TRY(field_bool(field_in(object, "cooperative"), &cooperative));
    *out = (axle_launch){sizeof *out, .block = {warps * warp_size, 1, 1},
                         .flags = cooperative ? AXLE_LAUNCH_COOPERATIVE : 0};
    TRY(field_u32(field_in(object, "shared_bytes"), 0, INT32_MAX, &out->shared_bytes));
    TRY(read_factors(field_in(object, "grid_scale"), out->grid));
    TRY(read_factors(field_in(object, "cluster"), out->cluster));
    if (out->cluster[0] * out->cluster[1] * out->cluster[2] == 1) /* zeros take Axle's short way */
        memset(out->cluster, 0, sizeof out->cluster);
    return AXLE_OK;
}

static axle_status read_hidden(struct field array, struct image *image)
{
    TRY(field_array(array, 0, MAX_HIDDEN, &image->hidden_count));
    for (uint32_t i = 0; i < image->hidden_count; i++) {
        struct field object = field_at(&array, i);
        const char *kind;
        int64_t bytes;
        TRY(field_object(object));
        TRY(field_text(field_in(&object, "kind"), &kind));
        if (strcmp(kind, "global_scratch") != 0 && strcmp(kind, "profile_scratch") != 0) {
            image->lacking = kind;
            continue;
        }
        TRY(field_i64(field_in(&object, "bytes_per_program"), 0, INT64_MAX, &bytes));
        TRY(field_power_of_two(field_in(&object, "align"), &image->hidden[i].align));
        image->hidden[i].bytes_per_program = (uint64_t)bytes;
        image->has_scratch |= bytes != 0;
    }
    return AXLE_OK;
}

/* This version knows no feature. It notes the first. */
static axle_status read_needs(struct field array, struct image *image)
{
    uint32_t count;
    TRY(field_array(array, 0, MAX_NEEDS, &count));
    while (count--)
        TRY(field_text(field_at(&array, count), &image->lacking));
    return AXLE_OK;
}

axle_status images_read(const struct field *object, struct variant *variant)
{
    struct field array = field_in(object, "images");
    TRY(field_array(array, 1, MAX_VARIANT_IMAGES, &variant->image_count));
    if (!(variant->images = calloc(variant->image_count, sizeof *variant->images)))
        return FAIL_NO_MEMORY("a Triton kernel");
    for (uint32_t i = 0; i < variant->image_count; i++) {
        struct field entry = field_at(&array, i);
        struct image *image = &variant->images[i];
        TRY(field_object(entry));
        TRY(read_file(&entry, image));
        TRY(read_launch(&entry, &image->launch));
        TRY(read_hidden(field_in(&entry, "hidden"), image));
        TRY(read_needs(field_in(&entry, "needs"), image));
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (image_is(&variant->images[earlier], image->format, image->target))
                return DAMAGED(field_in(&entry, "target"),
                               "image %u has the same format and target", earlier);
    }
    return AXLE_OK;
}

bool image_is(const struct image *image, const char *format, const char *target)
{
    return strcasecmp(image->format, format) == 0 && strcasecmp(image->target, target) == 0;
}

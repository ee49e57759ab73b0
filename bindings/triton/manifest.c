#include "manifest.h"

#include "source.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static axle_status parse(const char *text, size_t size, json_t **out)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (size < mark || memcmp(text, BYTE_ORDER_MARK, mark) != 0)
        mark = 0;
    if (memchr(text, 0, size))
        return FAIL(AXLE_ERROR_BAD_IMAGE, MANIFEST_FILE " has a zero byte; it must be UTF-8 text");
    json_error_t error;
    *out = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &error);
    if (*out)
        return AXLE_OK;
    if (json_error_code(&error) == json_error_out_of_memory)
        return FAIL_NO_MEMORY("a Triton kernel");
    return FAIL(AXLE_ERROR_BAD_IMAGE, MANIFEST_FILE " is damaged at line %d, column %d: %s",
                error.line, error.column, error.text);
}

/* The version comes before all else, which a newer one may have changed. */
static axle_status read_heading(struct manifest *manifest, const struct field *root)
{
    const char *text;
    int64_t version;
    TRY(field_object(*root));
    TRY(field_text(field_in(root, "format"), &text));
    if (strcmp(text, "axle-triton") != 0)
        return DAMAGED(field_in(root, "format"), "it must be \"axle-triton\"");
    TRY(field_i64(field_in(root, "version"), 1, INT64_MAX, &version));
    if (version > AXLE_TRITON_MANIFEST_VERSION)
        return UNSUPPORTED(field_in(root, "version"), "the newest that this library reads is %d",
                           AXLE_TRITON_MANIFEST_VERSION);
    TRY(field_text(field_in(root, "triton"), &text));
    return field_text(field_in(root, "name"), &manifest->name);
}

axle_status manifest_read(struct manifest *manifest, const char *text, size_t size)
{
    TRY(parse(text, size, &manifest->root));
    struct field root = {.json = manifest->root};
    TRY(read_heading(manifest, &root));
    TRY(params_read(manifest, &root));

    struct field variants = field_in(&root, "variants");
    uint32_t count;
    TRY(field_array(variants, 1, AXLE_TRITON_MAX_VARIANTS, &count));
    if (!(manifest->variants = calloc(count, sizeof *manifest->variants)))
        return FAIL_NO_MEMORY("a Triton kernel");
    manifest->variant_count = count;
    for (uint32_t i = 0; i < count; i++) {
        struct field variant = field_at(&variants, i);
        manifest->variants[i].index = i;
        TRY(field_object(variant));
        TRY(conditions_read(manifest, &variant, &manifest->variants[i]));
        TRY(images_read(&variant, &manifest->variants[i]));
    }
    return conditions_finish(manifest);
}

void manifest_clear(struct manifest *manifest)
{
    for (uint32_t i = 0; i < manifest->variant_count; i++) {
        free(manifest->variants[i].conditions);
        free(manifest->variants[i].images);
    }
    for (uint32_t i = 0; i < manifest->param_count; i++)
        json_decref(manifest->params[i].list);
    free(manifest->variants);
    free(manifest->params);
    free(manifest->declared);
    json_decref(manifest->root);
}

#include "device/signatures.h"

#include "base/error.h"
#include "base/sized.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const axle_signature *)a)->kernel, ((const axle_signature *)b)->kernel);
}

static const char *name_of(const axle_param *param)
{
    return param->name ? param->name : "";
}

static axle_status check(const axle_signature *signature)
{
    if (!signature->kernel || signature->param_count > AXLE_MAX_ARGS ||
        (signature->param_count && !signature->params))
        return FAIL(AXLE_ERROR_BAD_IMAGE, "a signature has no kernel name or no usable params");
    for (uint32_t i = 0; i < signature->param_count; i++) {
        const axle_param *param = &signature->params[i];
        if (param->kind > AXLE_ARG_CONST_POINTER || (param->flags & ~AXLE_PARAM_ANY_KIND))
            return FAIL(AXLE_ERROR_UNSUPPORTED, "parameter %u of %s has an unknown kind or flags",
                        i, signature->kernel);
    }
    return AXLE_OK;
}

static const char *place_string(char **cursor, const char *string)
{
    char *placed = *cursor;
    *cursor = stpcpy(placed, string) + 1;
    return placed;
}

/* One block: the signature, its parameters and then all the names. */
static axle_signature *duplicate(const axle_signature *theirs)
{
    uint32_t count = theirs->param_count;
    size_t size = sizeof *theirs + count * sizeof(axle_param) + strlen(theirs->kernel) + 1;
    for (uint32_t i = 0; i < count; i++)
        size += strlen(name_of(&theirs->params[i])) + 1;
    axle_signature *ours = malloc(size);
    if (!ours)
        return NULL;
    axle_param *params = (axle_param *)(ours + 1);
    char *strings = (char *)(params + count);
    *ours = (axle_signature){sizeof *ours, count, place_string(&strings, theirs->kernel), params};
    for (uint32_t i = 0; i < count; i++) {
        params[i] = theirs->params[i];
        params[i].name = place_string(&strings, name_of(&theirs->params[i]));
    }
    return ours;
}

axle_status signatures_add_one(struct signatures *signatures, const axle_signature *theirs)
{
    TRY(check(theirs));
    if (signatures_find(signatures, theirs->kernel))
        return FAIL(AXLE_ERROR_BAD_IMAGE, "%s has two signatures", theirs->kernel);
    axle_signature *ours = duplicate(theirs);
    if (!ours || !tsearch(ours, &signatures->tree, compare_names)) {
        free(ours);
        return FAIL_NO_MEMORY("a signature");
    }
    return AXLE_OK;
}

axle_status signatures_add(struct signatures *signatures, const axle_image *image)
{
    uint32_t stride = 0;
    if (image->size >= sizeof stride)
        memcpy(&stride, image->data, sizeof stride);
    if (stride < SIZE_THROUGH(axle_signature, params) || image->size % stride)
        return FAIL(AXLE_ERROR_BAD_IMAGE,
                    "the signatures image is truncated, or is no array of axle_signature");
    for (size_t at = 0; at < image->size; at += stride) {
        const char *bytes = (const char *)image->data + at;
        axle_signature signature;
        if (memcmp(bytes, &stride, sizeof stride) != 0)
            return FAIL(AXLE_ERROR_BAD_IMAGE, "the signatures differ in their struct_size");
        TRY(SIZED_READ(&signature, bytes, axle_signature, params));
        TRY(signatures_add_one(signatures, &signature));
    }
    return AXLE_OK;
}

const axle_signature *signatures_find(const struct signatures *signatures, const char *kernel)
{
    axle_signature key = {.kernel = kernel};
    axle_signature **node = tfind(&key, &signatures->tree, compare_names);
    return node ? *node : NULL;
}

void signatures_clear(struct signatures *signatures)
{
    tdestroy(signatures->tree, free);
    signatures->tree = NULL;
}

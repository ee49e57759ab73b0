/* A manifest's parameters. */
#include "manifest.h"

#include <stdlib.h>
#include <string.h>

static const struct type {
    const char *name;
    uint32_t type;
    uint32_t size; /* 0 if only pointers to it are passed */
} types[] = {
    {"i1", AXLE_TYPE_BOOL, 1},
    {"u1", AXLE_TYPE_BOOL, 1},
    {"i8", AXLE_TYPE_I8, 1},
    {"u8", AXLE_TYPE_U8, 1},
    {"i16", AXLE_TYPE_I16, 2},
    {"u16", AXLE_TYPE_U16, 2},
    {"i32", AXLE_TYPE_I32, 4},
    {"u32", AXLE_TYPE_U32, 4},
    {"i64", AXLE_TYPE_I64, 8},
    {"u64", AXLE_TYPE_U64, 8},
    {"fp16", AXLE_TYPE_F16, 2},
    {"bf16", AXLE_TYPE_BF16, 2},
    {"fp32", AXLE_TYPE_F32, 4},
    {"fp64", AXLE_TYPE_F64, 8},
    {"fp8e4nv", AXLE_TYPE_F8_E4M3FN, 0},
    {"fp8e4b8", AXLE_TYPE_F8_E4M3FNUZ, 0},
    {"fp8e5", AXLE_TYPE_F8_E5M2, 0},
    {"fp8e5b16", AXLE_TYPE_F8_E5M2FNUZ, 0},
    {"fp8e4b15", AXLE_TYPE_OTHER, 0},
};

/* A constexpr's type follows from its constants, which come later. */
static axle_status read_type(const struct field *object, const char **out_name, axle_param *out)
{
    bool is_const = false;
    TRY(field_text(field_in(object, "type"), out_name));
    if (json_object_get(object->json, "const"))
        TRY(field_bool(field_in(object, "const"), &is_const));
    if (strcmp(*out_name, "constexpr") == 0) {
        out->flags = AXLE_TRITON_PARAM_CONSTEXPR;
        return AXLE_OK;
    }
    bool is_pointer = **out_name == '*';
    for (const struct type *type = types; type < types + sizeof types / sizeof *types; type++) {
        if (strcmp(type->name, *out_name + is_pointer) == 0 && (is_pointer || type->size)) {
            if (is_pointer)
                out->kind = is_const ? AXLE_ARG_CONST_POINTER : AXLE_ARG_POINTER;
            out->size = is_pointer ? (uint32_t)sizeof(void *) : type->size;
            out->type = type->type;
            return AXLE_OK;
        }
    }
    return UNSUPPORTED(field_in(object, "type"), "this library cannot pass that type");
}

axle_status params_read(struct manifest *manifest, const struct field *root)
{
    struct field array = field_in(root, "parameters");
    uint32_t count;
    TRY(field_array(array, 0, AXLE_TRITON_MAX_PARAMS, &count));
    manifest->declared = calloc(count + 1, sizeof *manifest->declared);
    manifest->params = calloc(count + 1, sizeof *manifest->params);
    if (!manifest->declared || !manifest->params)
        return FAIL_NO_MEMORY("a Triton kernel");
    manifest->param_count = count;
    for (uint32_t i = 0; i < count; i++) {
        struct field object = field_at(&array, i);
        axle_param *param = &manifest->declared[i];
        TRY(field_object(object));
        TRY(field_text(field_in(&object, "name"), &param->name));
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (strcmp(manifest->declared[earlier].name, param->name) == 0)
                return DAMAGED(field_in(&object, "name"), "so is that of parameter %u", earlier);
        struct param *ours = &manifest->params[i];
        TRY(read_type(&object, &ours->type, param));
        bool is_pointer = param->kind != AXLE_ARG_VALUE;
        ours->takes_32 = param->size == 4;
        ours->first_64 = arg_key(is_pointer ? AXLE_ARG_POINTER : AXLE_ARG_VALUE, 8);
        ours->count_64 = param->size == 8 ? 1 + is_pointer : 0;
    }
    return AXLE_OK;
}

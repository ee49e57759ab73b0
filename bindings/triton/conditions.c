/* What each variant of a manifest asks of the arguments. */
#include "manifest.h"

#include <stdlib.h>
#include <string.h>

static bool is_signed(const axle_param *param)
{
    return param->type == AXLE_TYPE_I8 || param->type == AXLE_TYPE_I16 ||
           param->type == AXLE_TYPE_I32 || param->type == AXLE_TYPE_I64;
}

static bool is_integer(const axle_param *param)
{
    return !param_is_constexpr(param) && param->kind == AXLE_ARG_VALUE &&
           (is_signed(param) || param->type == AXLE_TYPE_U8 || param->type == AXLE_TYPE_U16 ||
            param->type == AXLE_TYPE_U32 || param->type == AXLE_TYPE_U64 ||
            param->type == AXLE_TYPE_BOOL);
}

static axle_status check_names(const struct manifest *manifest, const struct field *object)
{
    TRY(field_object(*object));
    for (void *at = json_object_iter(object->json); at;
         at = json_object_iter_next(object->json, at)) {
        const char *name = json_object_iter_key(at);
        uint32_t i = 0;
        while (i < manifest->param_count && strcmp(manifest->declared[i].name, name) != 0)
            i++;
        if (i == manifest->param_count)
            return DAMAGED(field_in(object, name), "there is no such parameter");
    }
    return AXLE_OK;
}

/* Its type is the narrowest that holds all of its numbers. */
static axle_status read_constexpr(axle_param *param, struct field constant)
{
    if (json_is_string(constant.json))
        param->flags |= AXLE_TRITON_PARAM_TEXT;
    else if (json_is_null(constant.json))
        param->flags |= AXLE_TRITON_PARAM_OPTIONAL;
    else if (!constant_is_number(constant.json))
        return DAMAGED(constant, "it must be a number, a bool, a string or null");
    else if (json_is_real(constant.json) || param->type == AXLE_TYPE_F64)
        param->type = AXLE_TYPE_F64;
    else if (json_is_integer(constant.json) || param->type == AXLE_TYPE_I64)
        param->type = AXLE_TYPE_I64;
    else
        param->type = AXLE_TYPE_BOOL;
    return AXLE_OK;
}

static axle_status read_folded(axle_param *param, struct field constant, struct condition *out)
{
    if (param->kind != AXLE_ARG_VALUE) {
        param->flags |= AXLE_TRITON_PARAM_OPTIONAL;
        return json_is_null(constant.json) ? AXLE_OK
                                           : DAMAGED(constant, "a pointer folds only to null");
    }
    if (!is_integer(param))
        return DAMAGED(constant, "a float cannot be folded");
    out->mask = UINT64_MAX >> (64 - 8 * param->size);
    int64_t most = (int64_t)(out->mask >> (is_signed(param) || param->size == 8));
    int64_t value = constant_integer(constant.json);
    if (param->type != AXLE_TYPE_BOOL || !json_is_boolean(constant.json))
        TRY(field_i64(constant, is_signed(param) ? -most - 1 : 0,
                      param->type == AXLE_TYPE_BOOL ? 1 : most, &value));
    out->value = (uint64_t)value & out->mask;
    return AXLE_OK;
}

static axle_status read_hint(const axle_param *param, struct field hint, struct condition *out)
{
    uint32_t divisor;
    if (param->kind == AXLE_ARG_VALUE && !is_integer(param))
        return DAMAGED(hint, "only pointers and integers take hints");
    TRY(field_power_of_two(hint, &divisor));
    out->mask = divisor - 1;
    return AXLE_OK;
}

axle_status conditions_read(struct manifest *manifest, const struct field *object,
                            struct variant *variant)
{
    struct field constants = field_in(object, "constants");
    struct field hints = field_in(object, "divisible_by");
    TRY(check_names(manifest, &constants));
    TRY(check_names(manifest, &hints));
    /* A parameter has at most a hint, and a constant or the denial of one. */
    variant->conditions = calloc(2 * manifest->param_count + 1, sizeof *variant->conditions);
    if (!variant->conditions)
        return FAIL_NO_MEMORY("a Triton kernel");
    for (uint32_t i = 0; i < manifest->param_count; i++) {
        axle_param *param = &manifest->declared[i];
        struct field constant = field_in(&constants, param->name);
        struct field hint = field_in(&hints, param->name);
        if (constant.json || param_is_constexpr(param)) {
            struct condition *condition = &variant->conditions[variant->condition_count++];
            *condition = (struct condition){i, .mask = UINT64_MAX, .constant = constant.json};
            TRY(param_is_constexpr(param) ? read_constexpr(param, constant)
                                          : read_folded(param, constant, condition));
        } else {
            variant->passed[variant->passed_count++] = (uint8_t)i;
        }
        if (hint.json) {
            struct condition *condition = &variant->conditions[variant->condition_count++];
            condition->param = i;
            TRY(read_hint(param, hint, condition));
        }
    }
    return AXLE_OK;
}

static axle_status finish_constexpr(axle_param *declared, struct param *param)
{
    bool has_numbers = declared->type != AXLE_TYPE_OTHER;
    declared->kind = has_numbers ? AXLE_ARG_VALUE : AXLE_ARG_CONST_POINTER;
    declared->size = declared->type == AXLE_TYPE_BOOL ? 1 : 8;
    if (declared->type != AXLE_TYPE_F64 && declared->flags == AXLE_TRITON_PARAM_CONSTEXPR) {
        param->takes_32 = true;
        param->count_64 = 1;
        return AXLE_OK;
    }
    return (param->list = json_array()) ? AXLE_OK : FAIL_NO_MEMORY("a Triton kernel");
}

static bool same_argument(const axle_param *param, const json_t *a, const json_t *b)
{
    if (!constant_is_number(a) || !constant_is_number(b))
        return json_equal(a, b);
    return param->type == AXLE_TYPE_F64 ? constant_real(a) == constant_real(b)
                                        : constant_integer(a) == constant_integer(b);
}

static axle_status number_constexpr(const struct manifest *manifest, struct condition *condition)
{
    json_t *list = manifest->params[condition->param].list;
    if (!list) {
        condition->value = (uint64_t)constant_integer(condition->constant);
        return AXLE_OK;
    }
    for (; condition->value < json_array_size(list); condition->value++)
        if (same_argument(&manifest->declared[condition->param],
                          json_array_get(list, condition->value), condition->constant))
            return AXLE_OK;
    return json_array_append(list, (json_t *)condition->constant)
               ? FAIL_NO_MEMORY("a Triton kernel")
               : AXLE_OK;
}

axle_status conditions_finish(struct manifest *manifest)
{
    for (uint32_t i = 0; i < manifest->param_count; i++)
        if (param_is_constexpr(&manifest->declared[i]))
            TRY(finish_constexpr(&manifest->declared[i], &manifest->params[i]));
    for (uint32_t v = 0; v < manifest->variant_count; v++) {
        struct variant *variant = &manifest->variants[v];
        for (uint32_t i = 0; i < variant->condition_count; i++)
            if (param_is_constexpr(&manifest->declared[variant->conditions[i].param]))
                TRY(number_constexpr(manifest, &variant->conditions[i]));
        /* None is no optimisation: code that was compiled for a pointer would follow NULL. */
        for (uint32_t i = 0; i < variant->passed_count; i++)
            if (manifest->declared[variant->passed[i]].flags & AXLE_TRITON_PARAM_OPTIONAL)
                variant->conditions[variant->condition_count++] =
                    (struct condition){variant->passed[i], .negated = true, .mask = UINT64_MAX};
    }
    return AXLE_OK;
}

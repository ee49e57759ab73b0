/* triton-cpu's calling convention: a kernel is a C function of its own arguments, followed by the
 * program's three ids and the grid's three sizes. The image's options list the arguments' types. */
#include "cpu.h"

#include <ffi.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS " ,\t\r\n"

enum {
    GRID_ARGS = 6
};

struct convention {
    ffi_cif call;
    uint32_t count;
    ffi_type **types;
    axle_param params[]; /* the types follow */
};

static const struct type {
    const char *name;
    ffi_type *in_c;
    uint32_t in_axle;
} types[] = {
    {"ptr", &ffi_type_pointer, AXLE_TYPE_OTHER}, {"i1", &ffi_type_uint8, AXLE_TYPE_BOOL},
    {"i8", &ffi_type_sint8, AXLE_TYPE_I8},       {"u8", &ffi_type_uint8, AXLE_TYPE_U8},
    {"i16", &ffi_type_sint16, AXLE_TYPE_I16},    {"u16", &ffi_type_uint16, AXLE_TYPE_U16},
    {"i32", &ffi_type_sint32, AXLE_TYPE_I32},    {"u32", &ffi_type_uint32, AXLE_TYPE_U32},
    {"i64", &ffi_type_sint64, AXLE_TYPE_I64},    {"u64", &ffi_type_uint64, AXLE_TYPE_U64},
    {"fp32", &ffi_type_float, AXLE_TYPE_F32},    {"fp64", &ffi_type_double, AXLE_TYPE_F64},
};

/* Moves *text to the next word, and gives its length; 0 at the end. */
static size_t next_word(const char **text)
{
    *text += strspn(*text, SEPARATORS);
    return strcspn(*text, SEPARATORS);
}

static const struct type *type_named(const char *word, size_t length)
{
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++)
        if (strlen(types[i].name) == length && strncasecmp(types[i].name, word, length) == 0)
            return &types[i];
    return NULL;
}

static axle_status count_types(const char *text, uint32_t *out)
{
    *out = 0;
    for (size_t length; (length = next_word(&text)); text += length) {
        /* fp16 and bf16 too, since no binary has shown how a kernel takes them. */
        if (!type_named(text, length))
            return cpu_core->fail(
                AXLE_ERROR_UNSUPPORTED,
                "argument %u of a triton-cpu image has the type \"%.*s\"; it can be "
                "ptr, i1, i8 to i64, u8 to u64, fp32 or fp64",
                *out, length < 64 ? (int)length : 64, text);
        if (++*out > AXLE_MAX_ARGS)
            return cpu_core->fail(AXLE_ERROR_LIMIT,
                                  "the image's options list more than %d arguments", AXLE_MAX_ARGS);
    }
    return AXLE_OK;
}

static axle_status read_options(const char *text, void **out)
{
    uint32_t count;
    axle_status status = count_types(text, &count);
    if (status != AXLE_OK)
        return status;
    struct convention *convention = *out = malloc(sizeof *convention + count * sizeof(axle_param) +
                                                  (count + GRID_ARGS) * sizeof(ffi_type *));
    if (!convention)
        return cpu_no_memory();
    convention->count = count;
    convention->types = (ffi_type **)(void *)(convention->params + count);
    for (uint32_t i = 0; i < count; i++) {
        size_t length = next_word(&text);
        const struct type *type = type_named(text, length);
        text += length;
        convention->types[i] = type->in_c;
        convention->params[i] =
            (axle_param){type->in_c == &ffi_type_pointer ? AXLE_ARG_POINTER : AXLE_ARG_VALUE,
                         (uint32_t)type->in_c->size, type->in_axle, 0, type->name};
    }
    for (uint32_t i = 0; i < GRID_ARGS; i++)
        convention->types[count + i] = &ffi_type_uint32;
    if (ffi_prep_cif(&convention->call, FFI_DEFAULT_ABI, count + GRID_ARGS, &ffi_type_void,
                     convention->types) != FFI_OK)
        return cpu_core->fail(AXLE_ERROR_BACKEND, "libffi cannot make such a call");
    return AXLE_OK;
}

static axle_status run_program(const axle_cpu_group *group, void *const *args)
{
    const struct cpu_kernel *kernel = args[0];
    struct convention *convention = kernel->convention;
    void *values[AXLE_MAX_ARGS + GRID_ARGS];
    memcpy((void *)values, (const void *)(args + 1), convention->count * sizeof *values);
    for (uint32_t i = 0; i < 3; i++) {
        values[convention->count + i] = (void *)&group->id[i];
        values[convention->count + 3 + i] = (void *)&group->grid[i];
    }
    ffi_call(&convention->call, kernel->function, NULL, values);
    return AXLE_OK;
}

static void adapt(struct cpu_kernel *kernel, axle_backend_kernel *out)
{
    const struct convention *convention = kernel->convention;
    kernel->run_group = run_program;
    out->params = convention->params;
    out->param_count = convention->count;
    for (int i = 0; i < 3; i++)
        out->required_block[i] = 1;
}

const struct cpu_format cpu_triton_format = {"triton-cpu", &cpu_shared_objects, read_options,
                                             adapt};

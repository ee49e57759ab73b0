#include "signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORD_SIZE = 64
};

void signature_free(struct signature *signature)
{
    if (!signature)
        return;
    for (uint32_t i = 0; i < signature->count; i++) {
        free(signature->params[i].name);
        free(signature->params[i].label);
    }
    free(signature->kernel);
    free(signature);
}

static bool name_param(struct signature *signature, uint32_t index, const char *name)
{
    struct param *param = &signature->params[index];
    char label[320];
    snprintf(label, sizeof label, "argument %u%s%.128s%s of %.128s", index, *name ? " (" : "", name,
             *name ? ")" : "", signature->kernel);
    free(param->name);
    free(param->label);
    param->name = strdup(name);
    param->label = strdup(label);
    return param->name && param->label;
}

struct signature *signature_from_params(const char *kernel, const axle_param *params,
                                        uint32_t count)
{
    struct signature *signature = calloc(1, sizeof *signature + count * sizeof(struct param));
    bool ok = signature && (signature->kernel = strdup(kernel));
    for (uint32_t i = 0; ok && i < count; i++) {
        const axle_param given = params ? params[i] : (axle_param){0};
        signature->params[signature->count++] = (struct param){
            given.kind, given.size, given.flags, .dtype = axle_dlpack_dtype(given.type)};
        ok = name_param(signature, i, given.name ? given.name : "");
    }
    if (ok)
        return signature;
    signature_free(signature);
    return (void *)PyErr_NoMemory();
}

/* Skips the word and the spaces after it. False if there is none. */
static bool take_word(const char **text, char out[static WORD_SIZE])
{
    int end = 0;
    *out = '\0';
    sscanf(*text, " %63[A-Za-z0-9_] %n", out, &end);
    *text += end;
    return end;
}

static bool take_mark(const char **text, char mark)
{
    if (**text != mark)
        return false;
    *text += 1 + strspn(*text + 1, " \t\r\n");
    return true;
}

/* What describe_param writes. */
static bool parse_param(const char *text, struct param *out, char name[static WORD_SIZE])
{
    char word[WORD_SIZE], *end;
    bool is_const = take_word(&text, word) && strcasecmp(word, "const") == 0;
    if (is_const)
        take_word(&text, word);
    if (strcasecmp(word, "bytes") == 0) {
        if (!take_mark(&text, '[') || !take_word(&text, word) || !take_mark(&text, ']'))
            return false;
        unsigned long size = strtoul(word, &end, 10);
        out->size = *end || size > UINT32_MAX ? 0 : (uint32_t)size;
    } else if (!parse_dtype_or_void(word, &out->dtype)) {
        return false;
    } else if (take_mark(&text, '*')) {
        out->kind = is_const ? AXLE_ARG_CONST_POINTER : AXLE_ARG_POINTER;
        out->size = sizeof(void *);
    } else {
        out->size = out->dtype.bits / 8U;
    }
    take_word(&text, name);
    return out->size && !*text;
}

static bool declare_param(PyObject *item, uint32_t index, struct signature *signature)
{
    char place[32], name[WORD_SIZE];
    snprintf(place, sizeof place, "params[%u]", index);
    const char *text;
    if (!read_optional_text(item, place, &text))
        return false;
    if (!text || !parse_param(text, &signature->params[index], name))
        return REFUSE_VALUE("%s must be like 'int32', 'const float32* x' or 'bytes[12]', not %R",
                            place, item);
    return name_param(signature, index, name) || REFUSE_MEMORY();
}

struct signature *signature_declare(const char *kernel, PyObject *params)
{
    if (!PyList_Check(params) && !PyTuple_Check(params)) {
        raise_wrong_type(params, "params", "a list or a tuple");
        return NULL;
    }
    PyObject *items = PySequence_Tuple(params);
    Py_ssize_t count = items ? PyTuple_Size(items) : 0;
    struct signature *signature = NULL;
    bool ok = items &&
              (count <= AXLE_MAX_ARGS || REFUSE(error_class(AXLE_ERROR_LIMIT),
                                                "params has more than %d items", AXLE_MAX_ARGS)) &&
              (signature = signature_from_params(kernel, NULL, (uint32_t)count));
    for (uint32_t i = 0; ok && i < count; i++)
        ok = declare_param(PyTuple_GetItem(items, i), i, signature);
    DROP(items);
    if (ok)
        return signature;
    signature_free(signature);
    return NULL;
}

static PyObject *describe_param(const struct param *param)
{
    struct name type = name_of(param->dtype);
    if (param->kind == AXLE_ARG_VALUE && !param->dtype.bits)
        snprintf(type.text, sizeof type.text, param->size ? "bytes[%u]" : "bytes", param->size);
    return PyUnicode_FromFormat("%s%s%s%s%s", param->kind == AXLE_ARG_CONST_POINTER ? "const " : "",
                                type.text, param->kind == AXLE_ARG_VALUE ? "" : "*",
                                *param->name ? " " : "", param->name);
}

PyObject *signature_describe(const struct signature *signature)
{
    PyObject *tuple = PyTuple_New(signature->count);
    for (uint32_t i = 0; tuple && i < signature->count; i++) {
        PyObject *words = describe_param(&signature->params[i]);
        if (!words || PyTuple_SetItem(tuple, i, words))
            Py_CLEAR(tuple);
    }
    return tuple;
}

bool signature_find(const struct signature *signature, PyObject *which, uint32_t *out)
{
    const char *name = NULL;
    uint64_t index = UINT64_MAX;
    if (PyUnicode_Check(which) ? !read_optional_text(which, "arg", &name)
                               : !read_unsigned(which, "arg", UINT32_MAX, &index))
        return false;
    for (*out = 0; *out < signature->count; ++*out)
        if (name ? *name && strcmp(name, signature->params[*out].name) == 0 : index == *out)
            return true;
    return REFUSE(PyExc_TypeError, "%s has no parameter %R", signature->kernel, which);
}

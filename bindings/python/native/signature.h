/* A kernel's parameters, ready for converting arguments. */
#ifndef NATIVE_SIGNATURE_H
#define NATIVE_SIGNATURE_H

#include "layout.h"

struct param {
    uint32_t kind, size, flags; /* as in axle_param */
    axle_dtype dtype;           /* all zeros if it is not known */
    char *name;                 /* "" if it is not known */
    char *label;                /* "argument 1 (x) of axpy" */
};

struct signature {
    char *kernel;
    uint32_t count;
    struct param params[];
};

struct signature *signature_from_params(const char *kernel, const axle_param *params,
                                        uint32_t count);
/* From a sequence of such as "float32", "const float32* x", "void*" and "bytes[12]". */
struct signature *signature_declare(const char *kernel, PyObject *params);
void signature_free(struct signature *signature);

/* A tuple of such strings. */
PyObject *signature_describe(const struct signature *signature);

/* By its index or its name. */
bool signature_find(const struct signature *signature, PyObject *which, uint32_t *out);

#endif

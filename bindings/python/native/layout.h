/* Which bytes a buffer stands for, and as what. */
#ifndef NATIVE_LAYOUT_H
#define NATIVE_LAYOUT_H

#include "objects.h"

#include "common/dtypes.h"
#include "common/strides.h"

struct layout {
    char *data;
    axle_dtype dtype; /* all zeros for "void": bytes that go with any type */
    bool read_only;
    uint32_t ndim;
    /* layout_complete sets these two. */
    bool contiguous;
    struct reach reach;
    int64_t shape[AXLE_TENSOR_MAX_DIMS], strides[AXLE_TENSOR_MAX_DIMS];
};

static inline int64_t item_size(axle_dtype dtype)
{
    return dtype.bits ? dtype.bits * dtype.lanes / 8 : 1;
}

struct name name_of(axle_dtype dtype);
bool parse_dtype_or_void(const char *text, axle_dtype *out);

/* From a name, or from NumPy's or PyTorch's dtype. */
bool read_dtype(PyObject *value, const char *name, axle_dtype *out);

/* From an integer or a sequence of them. */
bool read_axes(PyObject *value, const char *name, uint32_t *out_count, int64_t *out);
PyObject *axes_to_tuple(uint32_t count, const int64_t *axes);

/* Checks the sizes. With `pack` it sets the strides too. */
bool layout_complete(struct layout *layout, bool pack, const char *name);

/* These two give a part of the layout, and refuse to leave it. A NULL argument is left out. */
bool layout_index(const struct layout *layout, PyObject *key, struct layout *out);
bool layout_view(const struct layout *layout, PyObject *dtype, PyObject *shape, PyObject *strides,
                 PyObject *offset, struct layout *out);

#endif

#include "layout.h"

#include <string.h>

struct name name_of(axle_dtype dtype)
{
    return dtype.bits ? name_dtype(dtype) : (struct name){"void"};
}

bool parse_dtype_or_void(const char *text, axle_dtype *out)
{
    *out = (axle_dtype){0};
    return strcasecmp(text, "void") == 0 || parse_dtype(text, out);
}

bool read_dtype(PyObject *value, const char *name, axle_dtype *out)
{
    PyObject *words =
        PyType_Check(value) ? PyType_GetName((PyTypeObject *)value) : PyObject_Str(value);
    const char *text;
    bool ok = words && read_optional_text(words, name, &text);
    if (ok && strncmp(text, "torch.", strlen("torch.")) == 0)
        text += strlen("torch.");
    if (ok && !parse_dtype_or_void(text, out))
        ok = REFUSE(PyExc_TypeError, "%s must be a dtype such as 'float32', not %R", name, value);
    DROP(words);
    return ok;
}

bool read_axes(PyObject *value, const char *name, uint32_t *out_count, int64_t *out)
{
    if (!PyTuple_Check(value) && !PyList_Check(value)) {
        *out_count = 1;
        return read_signed(value, name, out);
    }
    PyObject *items = PySequence_Tuple(value);
    Py_ssize_t count = items ? PyTuple_Size(items) : 0;
    bool ok = items && (count <= AXLE_TENSOR_MAX_DIMS ||
                        REFUSE_VALUE("%s has more than %d axes", name, AXLE_TENSOR_MAX_DIMS));
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = read_signed(PyTuple_GetItem(items, i), name, &out[i]);
    *out_count = ok ? (uint32_t)count : 0;
    DROP(items);
    return ok;
}

PyObject *axes_to_tuple(uint32_t count, const int64_t *axes)
{
    PyObject *tuple = PyTuple_New(count);
    for (uint32_t i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(axes[i]);
        if (!number || PyTuple_SetItem(tuple, i, number))
            Py_CLEAR(tuple);
    }
    return tuple;
}

bool layout_complete(struct layout *layout, bool pack, const char *name)
{
    if (!find_reach(layout->ndim, layout->shape, pack ? NULL : layout->strides,
                    item_size(layout->dtype), &layout->reach))
        return REFUSE_VALUE("%s has a negative size, or does not fit in 63 bits", name);
    if (pack)
        pack_strides(layout->ndim, layout->shape, layout->strides);
    uint64_t packed;
    layout->contiguous = find_loose_axis(layout->ndim, layout->shape, layout->strides, &packed) < 0;
    return true;
}

/* Appends what the index leaves of the axis to `out`. */
static bool index_axis(const struct layout *layout, uint32_t axis, PyObject *index,
                       struct layout *out)
{
    int64_t size = layout->shape[axis];
    int64_t stride = layout->strides[axis];
    int64_t first = 0;
    if (!index || PySlice_Check(index)) {
        Py_ssize_t start = 0, stop = size, step = 1;
        if (index && PySlice_Unpack(index, &start, &stop, &step))
            return false;
        Py_ssize_t count = PySlice_AdjustIndices(size, &start, &stop, step);
        first = count ? start : 0;
        out->shape[out->ndim] = count;
        out->strides[out->ndim++] = count > 1 ? stride * step : stride;
    } else {
        if (!read_signed(index, "an index", &first))
            return false;
        if (first < -size || first >= size)
            return REFUSE(PyExc_IndexError, "index %lld is past axis %u, of size %lld",
                          (long long)first, axis, (long long)size);
        first += first < 0 ? size : 0;
    }
    if (layout->reach.size)
        out->data += first * stride * item_size(layout->dtype);
    return true;
}

bool layout_index(const struct layout *layout, PyObject *key, struct layout *out)
{
    bool several = PyTuple_Check(key);
    Py_ssize_t count = several ? PyTuple_Size(key) : 1;
    if (count > layout->ndim)
        return REFUSE(PyExc_IndexError, "%zd indices are too many for %u axes", count,
                      layout->ndim);
    *out = *layout;
    out->ndim = 0;
    for (uint32_t axis = 0; axis < layout->ndim; axis++) {
        PyObject *index = axis >= count ? NULL : several ? PyTuple_GetItem(key, axis) : key;
        if (!index_axis(layout, axis, index, out))
            return false;
    }
    return layout_complete(out, false, "the slice");
}

/* As NumPy's view: the last axis grows or shrinks with the elements. */
static bool keep_axes(const struct layout *layout, struct layout *out)
{
    if (item_size(out->dtype) == item_size(layout->dtype))
        return true;
    if (!layout->contiguous)
        return REFUSE_VALUE("a buffer that is not contiguous needs a dtype of its own size");
    int64_t row = item_size(layout->dtype) * (layout->ndim ? layout->shape[layout->ndim - 1] : 1);
    if (row % item_size(out->dtype))
        return REFUSE_VALUE("%lld bytes are not a whole number of %s; give a shape", (long long)row,
                            name_of(out->dtype).text);
    out->ndim += !out->ndim;
    out->shape[out->ndim - 1] = row / item_size(out->dtype);
    return layout_complete(out, true, "the view");
}

static bool read_view_axes(int64_t left, PyObject *shape, PyObject *strides, struct layout *out)
{
    int64_t size = item_size(out->dtype);
    uint32_t count;
    out->ndim = 1;
    out->shape[0] = left / size;
    if (!shape && left % size)
        return REFUSE_VALUE("%lld bytes are not a whole number of %s; give a shape",
                            (long long)left, name_of(out->dtype).text);
    if ((shape && !read_axes(shape, "shape", &out->ndim, out->shape)) ||
        (strides && !read_axes(strides, "strides", &count, out->strides)))
        return false;
    if (strides && count != out->ndim)
        return REFUSE_VALUE("strides has %u axes, and shape has %u", count, out->ndim);
    return layout_complete(out, !strides, "the view");
}

bool layout_view(const struct layout *layout, PyObject *dtype, PyObject *shape, PyObject *strides,
                 PyObject *offset, struct layout *out)
{
    const struct reach *room = &layout->reach;
    int64_t start = 0;
    *out = *layout;
    if ((dtype && !read_dtype(dtype, "dtype", &out->dtype)) ||
        (offset && !read_signed(offset, "offset", &start)))
        return false;
    if (!shape && !strides && !start)
        return keep_axes(layout, out);
    if (!strides && !layout->contiguous)
        return REFUSE_VALUE("a buffer that is not contiguous needs strides with a shape or offset");
    if (start < room->low || start > room->high)
        return REFUSE_VALUE("offset must be from %lld to %lld", (long long)room->low,
                            (long long)room->high);
    if (!read_view_axes(room->high - start, shape, strides, out))
        return false;
    if (out->reach.low < room->low - start || out->reach.high > room->high - start)
        return REFUSE_VALUE("shape, strides and offset reach outside the buffer's %lld bytes",
                            (long long)(room->high - room->low));
    out->data = (char *)((uintptr_t)out->data + (uintptr_t)start);
    return true;
}

/* The buffer protocol, both ways. */
#include "buffer.h"

#include <stdlib.h>
#include <string.h>

/* An import takes the size from the view, since that of 'l' depends on the prefix. */
static const struct {
    const char *format;
    uint8_t code, bits;
} formats[] = {{"b", kDLInt, 8},       {"h", kDLInt, 16},       {"i", kDLInt, 32},
               {"l", kDLInt, 64},      {"q", kDLInt, 64},       {"n", kDLInt, 64},
               {"B", kDLUInt, 8},      {"H", kDLUInt, 16},      {"I", kDLUInt, 32},
               {"L", kDLUInt, 64},     {"Q", kDLUInt, 64},      {"N", kDLUInt, 64},
               {"e", kDLFloat, 16},    {"f", kDLFloat, 32},     {"d", kDLFloat, 64},
               {"Zf", kDLComplex, 64}, {"Zd", kDLComplex, 128}, {"?", kDLBool, 8}};
#define FORMAT_COUNT (sizeof formats / sizeof formats[0])

/* Between two colons is a field's name. */
static bool has_objects(const char *format)
{
    for (bool in_name = false; *format; format++) {
        in_name ^= *format == ':';
        if (*format == 'O' && !in_name)
            return true;
    }
    return false;
}

/* A format of no dtype, such as a struct's, gives "void". */
static bool read_format(const Py_buffer *view, const char *name, axle_dtype *out)
{
    const char *format = view->format ? view->format : "B";
    if (has_objects(format))
        return REFUSE(PyExc_TypeError, "%s holds Python objects", name);
    if ((*format == '>' || *format == '!') && view->itemsize > 1)
        return REFUSE(PyExc_TypeError, "%s is big-endian", name);
    format += strspn(format, "@=<>!");
    *out = (axle_dtype){0};
    /* Only an array means numbers by its bytes. */
    if (strcmp(format, "B") == 0 && !(view->obj && PyObject_HasAttrString(view->obj, "dtype")))
        return true;
    for (size_t i = 0; i < FORMAT_COUNT && view->itemsize <= 16; i++)
        if (*format == *formats[i].format && strcmp(format, formats[i].format) == 0)
            *out = (axle_dtype){formats[i].code, (uint8_t)(8 * view->itemsize), 1};
    return true;
}

static bool describe(const Py_buffer *view, const char *name, struct layout *out)
{
    out->data = view->buf;
    out->read_only = view->readonly;
    out->ndim = view->ndim;
    if (!read_format(view, name, &out->dtype))
        return false;
    int64_t size = item_size(out->dtype);
    bool adds_axis = size != view->itemsize; /* of each struct's bytes */
    if (out->ndim + adds_axis > AXLE_TENSOR_MAX_DIMS)
        return REFUSE_VALUE("%s has too many axes", name);
    for (uint32_t axis = 0; axis < out->ndim; axis++) {
        out->shape[axis] = view->shape[axis];
        out->strides[axis] = view->strides ? view->strides[axis] / size : 0;
        if (view->strides && view->strides[axis] % size && view->shape[axis] > 1)
            return REFUSE_VALUE("%s has a stride that is not a whole number of elements", name);
    }
    if (adds_axis) {
        out->shape[out->ndim] = view->itemsize;
        out->strides[out->ndim++] = 1;
    }
    return layout_complete(out, !view->strides, name);
}

static void give_back(Memory *memory)
{
    PyBuffer_Release(&memory->view);
}

Memory *borrow_buffer(PyObject *source, const char *name, struct layout *out)
{
    Memory *memory = memory_new(NULL, AXLE_MEMORY_DEVICE);
    if (!memory || PyObject_GetBuffer(source, &memory->view, PyBUF_RECORDS_RO)) {
        DROP(memory);
        return blame(name);
    }
    memory->release = give_back;
    memory->size = (size_t)memory->view.len;
    if (describe(&memory->view, name, out))
        return memory;
    DROP(memory);
    return NULL;
}

/* A view has its own reference to the memory, so it outlives close(). */
struct lent_view {
    Memory *memory;
    Py_ssize_t shape[AXLE_TENSOR_MAX_DIMS], strides[AXLE_TENSOR_MAX_DIMS];
};

static const char *format_of(axle_dtype dtype)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (same_dtype(dtype, (axle_dtype){formats[i].code, formats[i].bits, 1}))
            return formats[i].format;
    return dtype.bits ? NULL : "B";
}

static bool check_request(const Memory *memory, const struct layout *layout, int flags)
{
    if (!memory_is_on_host(memory))
        return REFUSE(PyExc_BufferError, "the host cannot reach a buffer on %s; copy it",
                      memory->device->name);
    if (flags & PyBUF_WRITABLE && layout->read_only)
        return REFUSE(PyExc_BufferError, "the buffer is read-only");
    if (flags & PyBUF_FORMAT && !format_of(layout->dtype))
        return REFUSE(PyExc_BufferError, "the buffer protocol has no format for %s; use DLPack",
                      name_of(layout->dtype).text);
    return true;
}

static bool check_order(const Py_buffer *view, int flags)
{
    bool any_order = (flags & PyBUF_STRIDES) == PyBUF_STRIDES;
    bool fits = (any_order && (flags & PyBUF_C_CONTIGUOUS) != PyBUF_C_CONTIGUOUS) ||
                PyBuffer_IsContiguous(view, 'C');
    if ((flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS)
        fits = fits && PyBuffer_IsContiguous(view, 'F');
    if ((flags & PyBUF_ANY_CONTIGUOUS) == PyBUF_ANY_CONTIGUOUS)
        fits = fits && PyBuffer_IsContiguous(view, 'A');
    return fits || REFUSE(PyExc_BufferError, "the buffer is not contiguous");
}

static bool fill_view(const struct layout *layout, struct lent_view *lent, int flags,
                      Py_buffer *view)
{
    *view = (Py_buffer){.buf = layout->reach.size ? layout->data : (void *)lent,
                        .len = layout->reach.size,
                        .itemsize = item_size(layout->dtype),
                        .readonly = layout->read_only,
                        .ndim = (int)layout->ndim,
                        .format = flags & PyBUF_FORMAT ? (char *)format_of(layout->dtype) : NULL,
                        .shape = lent->shape,
                        .strides = lent->strides,
                        .internal = lent};
    for (uint32_t axis = 0; axis < layout->ndim; axis++) {
        lent->shape[axis] = layout->shape[axis];
        lent->strides[axis] = layout->strides[axis] * view->itemsize;
    }
    if (!check_order(view, flags))
        return false;
    if ((flags & PyBUF_STRIDES) != PyBUF_STRIDES)
        view->strides = NULL;
    if (!(flags & PyBUF_ND)) {
        view->shape = NULL;
        view->ndim = 1;
    }
    return true;
}

int buffer_get_view(PyObject *self, Py_buffer *view, int flags)
{
    const struct layout *layout = &((Buffer *)self)->layout;
    struct lent_view *lent = NULL;
    Memory *memory = buffer_take(self, "buffer");
    if (memory && check_request(memory, layout, flags) && memory_wait(memory) &&
        ((lent = malloc(sizeof *lent)) || REFUSE_MEMORY()) &&
        fill_view(layout, lent, flags, view)) {
        lent->memory = memory;
        view->obj = Py_NewRef(self);
        return 0;
    }
    free(lent);
    memory_drop(memory);
    view->obj = NULL;
    return -1;
}

void buffer_release_view(PyObject *self, Py_buffer *view)
{
    struct lent_view *lent = view->internal;
    memory_drop(lent->memory);
    free(lent);
}

/* NumPy swallows a refusal of the buffer protocol, and would make an array of one object. */
PyObject *buffer_to_array(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *dtype = Py_None, *copy = Py_None;
    if (!PARSE(args, kwargs, "|OO:__array__", ("dtype", "copy"), &dtype, &copy))
        return NULL;
    PyObject *view = PyMemoryView_FromObject(self);
    PyObject *numpy = view ? PyImport_ImportModule("numpy") : NULL;
    PyObject *array =
        numpy ? PyObject_CallMethod(numpy, copy == Py_True ? "array" : "asarray", "OO", view, dtype)
              : NULL;
    DROP(numpy);
    DROP(view);
    return array;
}

#include "buffer.h"

#include "copy.h"
#include "exchange.h"
#include "interpreter.h"
#include "marks.h"

static const struct layout *layout_of(PyObject *self)
{
    return &((Buffer *)self)->layout;
}

PyObject *buffer_new(Memory *memory, const struct layout *layout)
{
    Buffer *buffer = resource_new(&buffer_class, memory ? memory->device : NULL, memory);
    if (buffer)
        buffer->layout = *layout;
    return (PyObject *)buffer;
}

Memory *buffer_take(PyObject *buffer, const char *name)
{
    Memory *memory = resource_take(buffer, &buffer_class, name);
    if (!memory || !memory->device || memory->generation == fork_generation)
        return memory;
    DROP(memory);
    return (void *)PyErr_Format(error_class(AXLE_ERROR_FORKED), "%s belongs to the parent process",
                                name);
}

static Memory *borrow(PyObject *value, const char *name, Runtime *runtime, Queue *queue,
                      struct layout *out)
{
    PyObject *refusal = NULL;
    if (PyObject_CheckBuffer(value)) {
        Memory *memory = borrow_buffer(value, name, out);
        if (memory || !PyErr_ExceptionMatches(PyExc_BufferError))
            return memory;
        refusal = take_exception(); /* it may be on a device */
    }
    bool is_tensor = PyCapsule_CheckExact(value) || PyObject_HasAttrString(value, "__dlpack__");
    if (!is_tensor && refusal)
        PyErr_SetObject((PyObject *)Py_TYPE(refusal), refusal);
    else if (!is_tensor)
        raise_wrong_type(value, name, "a Buffer, or an object with the buffer protocol or DLPack");
    DROP(refusal);
    return is_tensor ? borrow_tensor(value, name, runtime, queue, out) : NULL;
}

bool operand_read(PyObject *value, const char *name, Runtime *runtime, Queue *queue,
                  struct operand *out)
{
    bool is_ours = IS(value, buffer_class);
    out->memory =
        is_ours ? buffer_take(value, name) : borrow(value, name, runtime, queue, &out->borrowed);
    out->layout = is_ours ? layout_of(value) : &out->borrowed;
    return out->memory != NULL;
}

static PyObject *buffer_close(PyObject *self, PyObject *ignored)
{
    Memory *memory = ((Resource *)self)->core;
    ((Resource *)self)->core = NULL;
    memory_drop(memory);
    return none_if(true);
}

static void buffer_dealloc(PyObject *self)
{
    DROP(buffer_close(self, NULL));
    resource_dealloc(self);
}

static PyObject *unless_none(PyObject *value)
{
    return value == Py_None ? NULL : value;
}

static PyObject *buffer_view(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *dtype = NULL, *shape = NULL, *strides = NULL, *offset = NULL;
    int read_only = false;
    struct layout layout;
    if (!PARSE(args, kwargs, "|OO$OOp:view", ("dtype", "shape", "strides", "offset", "read_only"),
               &dtype, &shape, &strides, &offset, &read_only) ||
        !layout_view(layout_of(self), unless_none(dtype), unless_none(shape), unless_none(strides),
                     offset, &layout))
        return NULL;
    layout.read_only |= read_only;
    return buffer_new(buffer_take(self, "buffer"), &layout);
}

static PyObject *buffer_index(PyObject *self, PyObject *key)
{
    struct layout layout;
    return layout_index(layout_of(self), key, &layout)
               ? buffer_new(buffer_take(self, "buffer"), &layout)
               : NULL;
}

static Py_ssize_t buffer_length(PyObject *self)
{
    if (layout_of(self)->ndim)
        return layout_of(self)->shape[0];
    PyErr_SetString(PyExc_TypeError, "a buffer without axes has no length");
    return -1;
}

static PyObject *get_shape(PyObject *self, void *closure)
{
    return axes_to_tuple(layout_of(self)->ndim, layout_of(self)->shape);
}

static PyObject *get_strides(PyObject *self, void *closure)
{
    return axes_to_tuple(layout_of(self)->ndim, layout_of(self)->strides);
}

static PyObject *get_dtype(PyObject *self, void *closure)
{
    return PyUnicode_FromString(name_of(layout_of(self)->dtype).text);
}

static PyObject *get_nbytes(PyObject *self, void *closure)
{
    return PyLong_FromLongLong(layout_of(self)->reach.size);
}

static PyObject *get_contiguous(PyObject *self, void *closure)
{
    return PyBool_FromLong(layout_of(self)->contiguous);
}

static PyObject *get_read_only(PyObject *self, void *closure)
{
    return PyBool_FromLong(layout_of(self)->read_only);
}

static PyObject *get_address(PyObject *self, void *closure)
{
    Memory *memory = buffer_take(self, "buffer");
    PyObject *address = memory ? PyLong_FromVoidPtr(layout_of(self)->data) : NULL;
    DROP(memory);
    return address;
}

static PyObject *get_kind(PyObject *self, void *closure)
{
    Memory *memory = buffer_take(self, "buffer");
    PyObject *kind =
        memory ? PyUnicode_FromString(memory->device ? memory_kinds[memory->kind] : "host") : NULL;
    DROP(memory);
    return kind;
}

static PyObject *buffer_repr(PyObject *self)
{
    const Device *device = ((Resource *)self)->device;
    PyObject *shape = get_shape(self, NULL);
    PyObject *words = shape ? PyUnicode_FromFormat("<Buffer %R %s on %s>", shape,
                                                   name_of(layout_of(self)->dtype).text,
                                                   device ? device->name : "the host")
                            : NULL;
    DROP(shape);
    return words;
}

static PyMethodDef methods[] = {
    {"view", METHOD(buffer_view), KEYWORDS,
     "view($self, /, dtype=None, shape=None, *, strides=None, offset=0, read_only=False)\n--\n\n"
     "The same memory as another type or shape. offset counts bytes. Without a shape it keeps its "
     "axes as in NumPy, or with an offset is flat."},
    {"tobytes", buffer_to_bytes, METH_NOARGS,
     "tobytes($self, /)\n--\n\nWaits for the queued work that uses it, and copies it to the host."},
    {"mark_part", buffer_mark_part, METH_NOARGS,
     "mark_part($self, /)\n--\n\nTells the checker that kernels given this slice stay within it."},
    {"__dlpack__", METHOD(buffer_dlpack), KEYWORDS,
     "__dlpack__($self, /, *, stream=None, max_version=None, dl_device=None, copy=None)\n--\n\n"
     "A capsule of DLPack's. The stream, or else the caller, waits for the work that uses it."},
    {"__dlpack_device__", buffer_dlpack_device, METH_NOARGS,
     "__dlpack_device__($self, /)\n--\n\nDLPack's type and number of its device."},
    {"__array__", METHOD(buffer_to_array), KEYWORDS,
     "__array__($self, /, dtype=None, copy=None)\n--\n\nFor NumPy, if the host reaches it."},
    CLOSING_METHODS(buffer_close),
    {0}};

static PyGetSetDef properties[] = {
    PROPERTY("shape", get_shape, "The size of each axis."),
    PROPERTY("strides", get_strides, "In elements, as in DLPack and PyTorch."),
    PROPERTY("dtype", get_dtype, "Such as 'float32'. 'void' is bytes that go with any type."),
    PROPERTY("nbytes", get_nbytes, "Of all of its elements."),
    PROPERTY("contiguous", get_contiguous, "Whether its rows are packed."),
    PROPERTY("read_only", get_read_only, "Whether writes to it are refused."),
    PROPERTY("address", get_address, "Of its first element."),
    PROPERTY("kind", get_kind, "'device', 'pinned', 'shared', 'registered' or 'host'."),
    RESOURCE_PROPERTIES,
    {0}};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Memory with a dtype, a shape and strides, from alloc(), as_buffer() or a slice."},
    {Py_tp_dealloc, buffer_dealloc},
    {Py_tp_repr, buffer_repr},
    {Py_tp_members, resource_members},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {Py_mp_subscript, buffer_index},
    {Py_mp_length, buffer_length},
    {Py_bf_getbuffer, buffer_get_view},
    {Py_bf_releasebuffer, buffer_release_view},
    {0}};

struct py_class buffer_class = {"Buffer", sizeof(Buffer), slots, NULL};

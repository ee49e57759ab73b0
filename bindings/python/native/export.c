#include "allocate.h"
#include "exchange.h"
#include "interpreter.h"

#include <string.h>

static bool locate(const Memory *memory, DLDevice *out)
{
    int32_t type, id;
    axle_status status;
    WITHOUT_GIL(status = axle_dlpack_get_device(memory->device ? memory->device->handle : NULL,
                                                memory->kind, &type, &id));
    if (!succeeded(status))
        return false;
    *out = (DLDevice){(DLDeviceType)type, id};
    return true;
}

PyObject *buffer_dlpack_device(PyObject *self, PyObject *ignored)
{
    Memory *memory = buffer_take(self, "buffer");
    DLDevice where;
    bool ok = memory && locate(memory, &where);
    memory_drop(memory);
    return ok ? Py_BuildValue("ii", (int)where.device_type, where.device_id) : NULL;
}

/* On any thread. Once the interpreter is exiting, the memory just stays. */
static void let_go(void *memory)
{
    PyGILState_STATE state;
    if (interpreter_enter(&state)) {
        memory_drop(memory);
        interpreter_leave(state);
    }
}

/* A consumer has renamed the capsule. */
static void delete_unused(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, VERSIONED_CAPSULE)) {
        DLManagedTensorVersioned *managed = PyCapsule_GetPointer(capsule, VERSIONED_CAPSULE);
        managed->deleter(managed);
    } else if (PyCapsule_IsValid(capsule, LEGACY_CAPSULE)) {
        DLManagedTensor *managed = PyCapsule_GetPointer(capsule, LEGACY_CAPSULE);
        managed->deleter(managed);
    }
}

struct offer {
    Memory *memory;
    struct layout layout;
    bool versioned, as_host, copied;
};

static PyObject *new_capsule(const struct offer *offer)
{
    Memory *memory = offer->memory;
    const struct layout *layout = &offer->layout;
    if (layout->read_only && !offer->versioned)
        return PyErr_Format(PyExc_BufferError, "a read-only buffer needs max_version=(1, 0)");
    axle_tensor tensor = {.struct_size = sizeof tensor,
                          .flags = (layout->read_only ? AXLE_TENSOR_READ_ONLY : 0) |
                                   (offer->copied ? AXLE_TENSOR_COPIED : 0),
                          .device =
                              memory->device && !offer->as_host ? memory->device->handle : NULL,
                          .data = layout->data,
                          .kind = memory->kind,
                          .dtype = layout->dtype.bits ? layout->dtype : (axle_dtype){kDLUInt, 8, 1},
                          .ndim = layout->ndim,
                          .shape = layout->shape,
                          .strides = layout->strides};
    DLManagedTensorVersioned *versioned = NULL;
    DLManagedTensor *legacy = NULL;
    axle_status status;
    WITHOUT_GIL(status = offer->versioned
                             ? axle_dlpack_export(&tensor, let_go, memory, &versioned)
                             : axle_dlpack_export_legacy(&tensor, let_go, memory, &legacy));
    if (!succeeded(status))
        return NULL;
    Py_INCREF((PyObject *)memory);
    PyObject *capsule = versioned ? PyCapsule_New(versioned, VERSIONED_CAPSULE, delete_unused)
                                  : PyCapsule_New(legacy, LEGACY_CAPSULE, delete_unused);
    if (!capsule && versioned)
        versioned->deleter(versioned);
    if (!capsule && legacy)
        legacy->deleter(legacy);
    return capsule;
}

/* All that it reaches is copied, so any strides will do. */
static bool replace_by_copy(struct offer *offer)
{
    Memory *original = offer->memory;
    struct layout *layout = &offer->layout;
    size_t size = (size_t)(layout->reach.high - layout->reach.low);
    Memory *copy = !memory_wait(original) ? NULL
                   : offer->as_host       ? allocate(NULL, AXLE_MEMORY_DEVICE, size)
                                          : allocate(original->device, original->kind, size);
    if (!copy)
        return false;
    axle_status status = AXLE_OK;
    if (size && !copy->device && !memory_side(original))
        WITHOUT_GIL(memcpy(copy->pointer, layout->data + layout->reach.low, size));
    else if (size)
        WITHOUT_GIL(status =
                        axle_memory_copy(memory_side(copy), copy->pointer, memory_side(original),
                                         layout->data + layout->reach.low, size));
    bool ok = succeeded(status);
    layout->data = size ? (char *)copy->pointer - layout->reach.low : NULL;
    layout->read_only = false;
    offer->copied = true;
    offer->memory = copy;
    memory_drop(original);
    return ok;
}

/* PyTorch ends the process on a negative stride, and a consumer has no way to say so. */
static bool check_consumer(const struct layout *layout)
{
    bool is_reversed = layout->reach.low < 0;
    PyObject *globals = is_reversed ? PyEval_GetGlobals() : NULL;
    PyObject *caller = globals ? PyDict_GetItemString(globals, "__name__") : NULL;
    return !caller || !PyUnicode_Check(caller) ||
           PyUnicode_CompareWithASCIIString(caller, "torch.utils.dlpack") != 0 ||
           REFUSE(PyExc_BufferError, "the buffer has a negative stride, which PyTorch cannot take");
}

static bool prepare(struct offer *offer, PyObject *stream, PyObject *dl_device, PyObject *copy)
{
    DLDevice own;
    if (!check_consumer(&offer->layout) || !locate(offer->memory, &own))
        return false;
    DLDevice wanted = own;
    if (dl_device != Py_None && !read_dl_device(dl_device, "dl_device", &wanted))
        return false;
    if (copy != Py_None && !PyBool_Check(copy))
        return REFUSE_TYPE(copy, "copy", "a bool or None");
    offer->as_host = wanted.device_type == kDLCPU;
    if (!offer->as_host &&
        (wanted.device_type != own.device_type || wanted.device_id != own.device_id))
        return REFUSE(PyExc_BufferError, "dl_device must be %s or cpu:0, not %s",
                      name_device(own).text, name_device(wanted).text);
    bool must_copy = offer->as_host && !memory_is_on_host(offer->memory);
    if (must_copy && copy == Py_False)
        return REFUSE(PyExc_BufferError,
                      "the host needs a copy of a buffer on %s, but copy is False",
                      offer->memory->device->name);
    return must_copy || copy == Py_True ? replace_by_copy(offer)
                                        : hand_over(offer->memory, wanted, stream);
}

PyObject *buffer_dlpack(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *stream = Py_None, *max_version = Py_None, *dl_device = Py_None, *copy = Py_None;
    uint32_t version[2] = {0};
    if (!PARSE(args, kwargs, "|$OOOO:__dlpack__", ("stream", "max_version", "dl_device", "copy"),
               &stream, &max_version, &dl_device, &copy) ||
        (max_version != Py_None && !read_pair(max_version, "max_version", version)))
        return NULL;
    struct offer offer = {buffer_take(self, "buffer"), ((Buffer *)self)->layout,
                          .versioned = version[0] >= DLPACK_MAJOR_VERSION};
    PyObject *capsule =
        offer.memory && prepare(&offer, stream, dl_device, copy) ? new_capsule(&offer) : NULL;
    memory_drop(offer.memory);
    return capsule;
}

#include "exchange.h"
#include "wait.h"

bool read_pair(PyObject *pair, const char *name, uint32_t out[2])
{
    if (!PyTuple_Check(pair) || PyTuple_Size(pair) != 2)
        return REFUSE_TYPE(pair, name, "a tuple of two integers");
    return read_size(PyTuple_GetItem(pair, 0), name, &out[0]) &&
           read_size(PyTuple_GetItem(pair, 1), name, &out[1]);
}

bool read_dl_device(PyObject *pair, const char *name, DLDevice *out)
{
    uint32_t numbers[2];
    if (!read_pair(pair, name, numbers))
        return false;
    *out = (DLDevice){(DLDeviceType)numbers[0], (int32_t)numbers[1]};
    return true;
}

/* Two backends may drive one GPU, so the queue's device comes first. */
static axle_status find_device(axle_runtime *runtime, const Queue *queue, DLDevice where,
                               axle_device **out)
{
    int32_t type, id;
    uint32_t kind = where.device_type == kDLCUDAManaged ? AXLE_MEMORY_SHARED : AXLE_MEMORY_DEVICE;
    if (queue && where.device_type != kDLCPU && where.device_type != kDLExtDev &&
        axle_dlpack_get_device(queue->device->handle, kind, &type, &id) == AXLE_OK &&
        type == (int32_t)where.device_type && id == where.device_id) {
        *out = queue->device->handle;
        return AXLE_OK;
    }
    return axle_dlpack_find_device(runtime, (int32_t)where.device_type, where.device_id, out);
}

struct question {
    PyObject *source, *capsule;
    PyThreadState *thread;
};

static PyObject *call_dlpack(PyObject *source, int64_t number)
{
    PyObject *method = PyObject_GetAttrString(source, "__dlpack__");
    PyObject *nothing = method ? PyTuple_New(0) : NULL;
    PyObject *named =
        !nothing ? NULL
        : number == AXLE_DLPACK_NO_STREAM
            ? Py_BuildValue("{s(ii)}", "max_version", DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION)
            : Py_BuildValue("{s(ii) sL}", "max_version", DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION,
                            "stream", (long long)number);
    PyObject *capsule = named ? PyObject_Call(method, nothing, named) : NULL;
    if (named && !capsule && PyErr_ExceptionMatches(PyExc_TypeError)) { /* a legacy producer */
        PyErr_Clear();
        if (PyDict_DelItemString(named, "max_version") == 0)
            capsule = PyObject_Call(method, nothing, named);
    }
    DROP(named);
    DROP(nothing);
    DROP(method);
    return capsule;
}

static axle_status ask(void *user, int64_t number)
{
    struct question *question = user;
    PyEval_RestoreThread(question->thread);
    question->capsule = call_dlpack(question->source, number);
    PyEval_SaveThread();
    return AXLE_OK;
}

static PyObject *ask_for_stream(PyObject *source, DLDevice where, axle_stream *stream)
{
    struct question question = {.source = source, .thread = PyEval_SaveThread()};
    axle_status status =
        axle_dlpack_name_stream(stream, (int32_t)where.device_type, ask, &question);
    PyEval_RestoreThread(question.thread);
    if (!succeeded(status))
        Py_CLEAR(question.capsule);
    return question.capsule;
}

static axle_status sync_stream(void *stream, uint64_t timeout_ns)
{
    return axle_stream_sync(stream, timeout_ns);
}

/* None would mean a vendor's default stream, which none of Axle's waits for. */
static PyObject *ask_for_now(PyObject *source, DLDevice where, axle_device *device)
{
    axle_stream *stream;
    axle_status status;
    WITHOUT_GIL(status = axle_stream_create(device, NULL, &stream));
    if (!succeeded(status))
        return NULL;
    PyObject *capsule = ask_for_stream(source, where, stream);
    if (capsule && !succeeded(wait_for(sync_stream, stream, AXLE_FOREVER)))
        Py_CLEAR(capsule);
    WITHOUT_GIL(axle_stream_release(stream));
    return capsule;
}

static PyObject *get_capsule(PyObject *source, Runtime *runtime, Queue *queue)
{
    if (PyCapsule_CheckExact(source))
        return Py_NewRef(source);
    PyObject *pair = PyObject_CallMethod(source, "__dlpack_device__", NULL);
    DLDevice where;
    bool ok = pair && read_dl_device(pair, "the result of __dlpack_device__", &where);
    DROP(pair);
    axle_device *device = NULL;
    axle_status status = ok ? AXLE_OK : STATUS_RAISED;
    if (ok && where.device_type != kDLCPU)
        WITHOUT_GIL(status = find_device(runtime->handle, queue, where, &device));
    if (!succeeded(status))
        return NULL;
    if (!device)
        return call_dlpack(source, AXLE_DLPACK_NO_STREAM);
    return queue && queue->device->handle == device ? ask_for_stream(source, where, queue->handle)
                                                    : ask_for_now(source, where, device);
}

static void delete_versioned(Memory *memory)
{
    DLManagedTensorVersioned *managed = memory->pointer;
    if (managed->deleter)
        managed->deleter(managed);
}

static void delete_legacy(Memory *memory)
{
    DLManagedTensor *managed = memory->pointer;
    if (managed->deleter)
        managed->deleter(managed);
}

/* Before anything that could let another thread consume it too. */
static Memory *consume(PyObject *capsule, const char *name)
{
    bool versioned = PyCapsule_IsValid(capsule, VERSIONED_CAPSULE);
    if (!versioned && !PyCapsule_IsValid(capsule, LEGACY_CAPSULE))
        return (void *)PyErr_Format(
            PyExc_TypeError, "%s gave %R, not a capsule of DLPack's that is unused", name, capsule);
    Memory *memory = memory_new(NULL, AXLE_MEMORY_DEVICE);
    if (memory) {
        memory->pointer = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
        memory->release = versioned ? delete_versioned : delete_legacy;
        PyCapsule_SetName(capsule, versioned ? "used_" VERSIONED_CAPSULE : "used_" LEGACY_CAPSULE);
    }
    return memory;
}

static axle_status import(const Memory *memory, axle_runtime *runtime, const Queue *queue,
                          axle_tensor *out)
{
    const DLManagedTensorVersioned *versioned =
        memory->release == delete_versioned ? memory->pointer : NULL;
    const DLManagedTensor *legacy = memory->pointer;
    axle_device *device = NULL;
    axle_status status = AXLE_OK;
    if (!versioned || versioned->version.major == DLPACK_MAJOR_VERSION)
        status = find_device(runtime, queue,
                             versioned ? versioned->dl_tensor.device : legacy->dl_tensor.device,
                             &device);
    return status != AXLE_OK ? status
           : versioned       ? axle_dlpack_import(device, versioned, out)
                             : axle_dlpack_import_legacy(device, legacy, out);
}

static bool describe(Memory *memory, const char *name, Runtime *runtime, const Queue *queue,
                     struct layout *out)
{
    axle_tensor tensor = {.struct_size = sizeof tensor};
    axle_status status;
    WITHOUT_GIL(status = import(memory, runtime->handle, queue, &tensor));
    if (!succeeded(status))
        return blame(name);
    if (tensor.dtype.bits * tensor.dtype.lanes % 8 || tensor.flags & AXLE_TENSOR_PADDED)
        return REFUSE(PyExc_TypeError, "%s has elements of less than a byte", name);
    if (tensor.device && !(memory->device = device_new(runtime, tensor.device)))
        return false;
    *out = (struct layout){.data = tensor.data,
                           .dtype = tensor.dtype,
                           .read_only = tensor.flags & AXLE_TENSOR_READ_ONLY,
                           .ndim = tensor.ndim};
    for (uint32_t axis = 0; axis < tensor.ndim; axis++) {
        out->shape[axis] = tensor.shape[axis];
        out->strides[axis] = tensor.strides ? tensor.strides[axis] : 0;
    }
    if (!layout_complete(out, !tensor.strides, name))
        return false;
    memory->kind = tensor.kind;
    memory->size = (size_t)(out->reach.high - out->reach.low);
    return true;
}

Memory *borrow_tensor(PyObject *source, const char *name, Runtime *runtime, Queue *queue,
                      struct layout *out)
{
    PyObject *capsule = get_capsule(source, runtime, queue);
    Memory *memory = capsule ? consume(capsule, name) : blame(name);
    DROP(capsule);
    if (memory && describe(memory, name, runtime, queue, out))
        return memory;
    DROP(memory);
    return NULL;
}

static PyObject *borrow(Runtime *runtime, PyObject *args, PyObject *kwargs, bool only_dlpack)
{
    PyObject *source, *stream = Py_None;
    if (!PARSE(args, kwargs, only_dlpack ? "O|$O:from_dlpack" : "O|$O:as_buffer", ("", "stream"),
               &source, &stream))
        return NULL;
    if (only_dlpack && !PyCapsule_CheckExact(source) &&
        !PyObject_HasAttrString(source, "__dlpack__")) {
        raise_wrong_type(source, "source", "an object with __dlpack__");
        return NULL;
    }
    Queue *queue = NULL;
    if (stream != Py_None && !(queue = queue_take(stream)))
        return NULL;
    if (queue)
        runtime = queue->device->runtime;
    bool ours = IS(source, buffer_class);
    struct operand operand = {.layout = &operand.borrowed};
    if (only_dlpack && !ours)
        operand.memory = borrow_tensor(source, "source", runtime, queue, &operand.borrowed);
    else
        operand_read(source, "source", runtime, queue, &operand);
    bool ok = operand.memory && (!ours || hand_over(operand.memory, (DLDevice){kDLCPU, 0}, stream));
    /* Whatever the producer made the stream wait for counts as work on the buffer. */
    if (ok && queue && !ours && operand.memory->device)
        ledger_hold(queue->ledger, (PyObject *)operand.memory);
    PyObject *buffer = ok ? buffer_new(SHARE(operand.memory), operand.layout) : NULL;
    memory_drop(operand.memory);
    DROP(queue);
    return buffer;
}

PyObject *runtime_from_dlpack(PyObject *self, PyObject *args, PyObject *kwargs)
{
    return borrow((Runtime *)self, args, kwargs, true);
}

PyObject *runtime_as_buffer(PyObject *self, PyObject *args, PyObject *kwargs)
{
    return borrow((Runtime *)self, args, kwargs, false);
}

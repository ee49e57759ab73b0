#include "copy.h"
#include "exchange.h"
#include "interpreter.h"
#include "marks.h"

static axle_runtime *handle_of(PyObject *self)
{
    return ((Runtime *)self)->handle;
}

static PyObject *create(const axle_runtime_options *options)
{
    Runtime *runtime = object_new(&runtime_class);
    if (runtime && (runtime->peers = PySet_New(NULL)) &&
        (runtime->default_streams = PyDict_New()) &&
        succeeded(axle_runtime_create(options, &runtime->handle)))
        return (PyObject *)runtime;
    DROP(runtime);
    return NULL;
}

static bool read_check(PyObject *check, uint32_t *flags)
{
    bool warns = PyUnicode_Check(check) && PyUnicode_CompareWithASCIIString(check, "warn") == 0;
    *flags |= warns ? AXLE_RUNTIME_CHECK_WARN : check == Py_True ? AXLE_RUNTIME_CHECK : 0;
    return warns || PyBool_Check(check) ||
           REFUSE_VALUE("check must be a bool or 'warn', not %R", check);
}

/* *out_bytes owns the text. */
static bool read_optional_path(PyObject *value, const char *name, PyObject **out_bytes,
                               const char **out)
{
    if (value == Py_None)
        return true;
    return (*out_bytes = read_path(value, name)) && (*out = PyBytes_AsString(*out_bytes));
}

static PyObject *runtime_new(PyTypeObject *type, PyObject *args, PyObject *kwargs)
{
    PyObject *path = Py_None, *check = Py_False, *trace = Py_None;
    int default_path = true;
    if (!PARSE(args, kwargs, "|$OpOO:Runtime", ("backend_path", "default_path", "check", "trace"),
               &path, &default_path, &check, &trace))
        return NULL;
    axle_runtime_options options = {sizeof options,
                                    .flags = default_path ? 0 : AXLE_RUNTIME_NO_DEFAULT_PATH};
    PyObject *folders = NULL, *file = NULL;
    bool ok = read_check(check, &options.flags) &&
              read_optional_path(path, "backend_path", &folders, &options.backend_path) &&
              read_optional_path(trace, "trace", &file, &options.trace_path);
    PyObject *runtime = ok ? create(&options) : NULL;
    DROP(folders);
    DROP(file);
    return runtime;
}

/* At exit nothing is freed, so a release would only tell the checker of leaks. */
static void runtime_dealloc(PyObject *self)
{
    if (!interpreter_is_exiting()) {
        DROP(((Runtime *)self)->default_streams);
        WITHOUT_GIL(axle_runtime_release(handle_of(self)));
    }
    DROP(((Runtime *)self)->peers);
    object_free(self);
}

static PyObject *runtime_device(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *given = NULL;
    const char *name;
    if (!PARSE(args, kwargs, "|O:device", ("name"), &given) ||
        !read_optional_text(given, "name", &name))
        return NULL;
    axle_device *device;
    axle_status status;
    WITHOUT_GIL(status = axle_device_find(handle_of(self), name, &device));
    return succeeded(status) ? (PyObject *)device_new((Runtime *)self, device) : NULL;
}

static PyObject *list_of(PyObject *self, axle_status (*count_all)(axle_runtime *, uint32_t *),
                         PyObject *(*item_at)(PyObject *, uint32_t))
{
    uint32_t count;
    axle_status status;
    WITHOUT_GIL(status = count_all(handle_of(self), &count));
    PyObject *list = succeeded(status) ? PyList_New(0) : NULL;
    for (uint32_t i = 0; list && i < count; i++) {
        PyObject *item = item_at(self, i);
        if (!item || PyList_Append(list, item))
            Py_CLEAR(list);
        DROP(item);
    }
    return list;
}

static PyObject *device_at(PyObject *self, uint32_t index)
{
    axle_device *device;
    axle_status status;
    WITHOUT_GIL(status = axle_device_at(handle_of(self), index, &device));
    return succeeded(status) ? (PyObject *)device_new((Runtime *)self, device) : NULL;
}

static PyObject *backend_at(PyObject *self, uint32_t index)
{
    axle_backend_info info = {.struct_size = sizeof info};
    axle_status status;
    WITHOUT_GIL(status = axle_backend_get_info(handle_of(self), index, &info));
    if (!succeeded(status))
        return NULL;
    return new_record("{sO& sO& sO& sI}", "name", new_text, info.name, "path",
                      PyUnicode_DecodeFSDefault, info.path, "reason", new_text, info.reason,
                      "device_count", info.device_count);
}

static PyObject *runtime_devices(PyObject *self, PyObject *ignored)
{
    return list_of(self, axle_device_count, device_at);
}

static PyObject *runtime_backends(PyObject *self, PyObject *ignored)
{
    return list_of(self, axle_backend_count, backend_at);
}

static PyObject *runtime_load_backend(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *path;
    if (!PARSE(args, kwargs, "O:load_backend", ("path"), &path) ||
        !(path = read_path(path, "path")))
        return NULL;
    const char *file = PyBytes_AsString(path);
    const char *name;
    axle_status status;
    WITHOUT_GIL(status = axle_backend_load(handle_of(self), file, &name));
    DROP(path);
    return succeeded(status) ? PyUnicode_FromString(name) : NULL;
}

static PyObject *runtime_get_handle(PyObject *self, void *closure)
{
    return PyLong_FromVoidPtr(handle_of(self));
}

static PyMethodDef methods[] = {
    {"device", METHOD(runtime_device), KEYWORDS,
     "device($self, /, name=None)\n--\n\n"
     "A device such as 'cpu' or 'cuda:1'. None is AXLE_DEVICE, else the best one."},
    {"devices", runtime_devices, METH_NOARGS,
     "devices($self, /)\n--\n\nAll devices. This starts every backend."},
    {"backends", runtime_backends, METH_NOARGS,
     "backends($self, /)\n--\n\nAll backends, with the reason for each that is not available."},
    {"load_backend", METHOD(runtime_load_backend), KEYWORDS,
     "load_backend($self, /, path)\n--\n\nAdds a plugin, and gives its backend's name."},
    {"flush_trace", runtime_flush_trace, METH_NOARGS,
     "flush_trace($self, /)\n--\n\nReturns once the trace's file has all that has ended."},
    {"_mark_range", runtime_mark_range, METH_O, NULL},
    {"copy", METHOD(runtime_copy), KEYWORDS,
     "copy($self, /, dst, src)\n--\n\nWaits for the queued work of each Buffer, and copies."},
    {"as_buffer", METHOD(runtime_as_buffer), KEYWORDS,
     "as_buffer($self, source, /, *, stream=None)\n--\n\n"
     "A Buffer over an object with the buffer protocol or DLPack, without a copy."},
    {"from_dlpack", METHOD(runtime_from_dlpack), KEYWORDS,
     "from_dlpack($self, source, /, *, stream=None)\n--\n\n"
     "A Buffer over a DLPack tensor, ready for the stream, or without one ready now."},
    {0}};

static PyGetSetDef properties[] = {
    PROPERTY("handle", runtime_get_handle, "The address of its axle_runtime."), {0}};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Runtime(*, backend_path=None, default_path=True, check=False, trace=None)\n--\n\n"
                "A set of backends and their devices. Most programs need only the default one."},
    {Py_tp_new, runtime_new},
    {Py_tp_dealloc, runtime_dealloc},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {0}};

struct py_class runtime_class = {"Runtime", sizeof(Runtime), slots, NULL};

#include "triton.h"

#include "launch.h"

#include <stdlib.h>

/* Its core is a Handle. */
typedef struct {
    Resource resource;
    struct signature *signature;
} TritonKernel;

static axle_status load_folder(const Device *device, PyObject *source, axle_triton_kernel **out)
{
    PyObject *path = read_path(source, "source");
    if (!path)
        return STATUS_RAISED;
    const char *folder = PyBytes_AsString(path);
    axle_status status;
    WITHOUT_GIL(status = axle_triton_load_folder(device->handle, folder, out));
    DROP(path);
    return status;
}

static axle_status load_files(const Device *device, PyObject *pairs, axle_triton_kernel **out)
{
    Py_ssize_t count = PyTuple_Size(pairs);
    axle_triton_file *files = calloc((size_t)count + 1, sizeof *files);
    bool ok = files || REFUSE_MEMORY();
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        PyObject *pair = PyTuple_GetItem(pairs, i), *name, *data;
        ok = (PyTuple_Check(pair) || REFUSE_TYPE(pair, "a file", "a tuple")) &&
             PyArg_ParseTuple(pair, "OS", &name, &data) &&
             read_optional_text(name, "a file's name", &files[i].name);
        files[i].data = ok ? PyBytes_AsString(data) : NULL;
        files[i].size = ok ? (size_t)PyBytes_Size(data) : 0;
    }
    axle_status status = STATUS_RAISED;
    if (ok)
        WITHOUT_GIL(status = axle_triton_load(device->handle, files, (uint32_t)count, out));
    free(files);
    return status;
}

DEFINE_RELEASE(triton)

PyObject *device_load_triton(PyObject *self, PyObject *source)
{
    Device *device = (Device *)self;
    axle_triton_kernel *handle = NULL;
    if (!succeeded(PyTuple_Check(source) ? load_files(device, source, &handle)
                                         : load_folder(device, source, &handle)))
        return NULL;
    TritonKernel *kernel = resource_new(&triton_class, device, handle_new(handle, release_triton));
    axle_triton_info info = {.struct_size = sizeof info};
    if (kernel && succeeded(axle_triton_get_info(handle, &info)) &&
        (kernel->signature = signature_from_params(info.name, info.params, info.param_count)))
        return (PyObject *)kernel;
    DROP(kernel);
    return NULL;
}

static void triton_dealloc(PyObject *self)
{
    signature_free(((TritonKernel *)self)->signature);
    resource_dealloc(self);
}

bool triton_read_arguments(PyObject *kernel, PyObject *const *values, Py_ssize_t count,
                           PyObject *names, Queue *queue, struct arguments *out)
{
    const struct signature *signature = ((TritonKernel *)kernel)->signature;
    const Device *device = ((Resource *)kernel)->device;
    Py_ssize_t total = count + (names ? PyTuple_Size(names) : 0);
    if (total == count || total != signature->count)
        return arguments_read_all(out, signature, values, total, device, queue);
    PyObject *ordered[AXLE_TRITON_MAX_PARAMS];
    for (Py_ssize_t i = 0; i < total; i++)
        ordered[i] = i < count ? values[i] : NULL;
    for (Py_ssize_t i = count; i < total; i++) {
        uint32_t at;
        if (!signature_find(signature, PyTuple_GetItem(names, i - count), &at))
            return false;
        if (ordered[at])
            return REFUSE(PyExc_TypeError, "%s is given twice", signature->params[at].label);
        ordered[at] = values[i];
    }
    return arguments_read_all(out, signature, ordered, total, device, queue);
}

PyObject *stream_launch_triton(PyObject *self, PyObject *const *args, Py_ssize_t count,
                               PyObject *names)
{
    if (!require_count(count, 2, "launch_triton", "kernel and grid"))
        return NULL;
    Queue *queue = queue_take(self);
    Handle *kernel = queue ? resource_take(args[0], &triton_class, "kernel") : NULL;
    uint32_t grid[3];
    struct arguments arguments;
    struct command command;
    arguments_init(&arguments);
    bool ok = kernel && read_sizes(args[1], "grid", grid) &&
              triton_read_arguments(args[0], args + 2, count - 2, names, queue, &arguments) &&
              QUEUE_COMMAND(&command, queue,
                            axle_triton_launch(queue->handle, kernel->pointer, grid, arguments.args,
                                               arguments.count));
    if (ok)
        arguments_hold(&arguments, &command);
    arguments_clear(&arguments);
    DROP(kernel);
    return queue_finish(queue, ok);
}

static PyObject *triton_choose(PyObject *self, PyObject *const *args, Py_ssize_t count,
                               PyObject *names)
{
    Handle *kernel = resource_take(self, &triton_class, "kernel");
    struct arguments arguments;
    uint32_t variant;
    arguments_init(&arguments);
    bool ok =
        kernel && triton_read_arguments(self, args, count, names, NULL, &arguments) &&
        succeeded(axle_triton_choose(kernel->pointer, arguments.args, arguments.count, &variant));
    arguments_clear(&arguments);
    DROP(kernel);
    return ok ? PyLong_FromUnsignedLong(variant) : NULL;
}

static PyObject *triton_get_name(PyObject *self, void *closure)
{
    return new_text(((TritonKernel *)self)->signature->kernel);
}

static PyObject *triton_get_params(PyObject *self, void *closure)
{
    return signature_describe(((TritonKernel *)self)->signature);
}

static PyMethodDef methods[] = {
    {"choose", METHOD(triton_choose), FAST_KEYWORDS,
     "choose($self, /, *args, **named)\n--\n\n"
     "The variant that a launch with these arguments gets, as its index in the manifest."},
    RESOURCE_METHODS,
    {0}};

static PyGetSetDef properties[] = {
    PROPERTY("name", triton_get_name, "The function's."),
    PROPERTY("params", triton_get_params, "As the function declares them, constexprs too."),
    PROPERTY("handle", resource_get_handle, "The address of its axle_triton_kernel."),
    RESOURCE_PROPERTIES,
    {0}};

static PyType_Slot slots[] = {{Py_tp_doc, "An exported Triton function, from load_triton()."},
                              {Py_tp_dealloc, triton_dealloc},
                              {Py_tp_repr, resource_repr},
                              {Py_tp_members, resource_members},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0}};

struct py_class triton_class = {"TritonKernel", sizeof(TritonKernel), slots, NULL};

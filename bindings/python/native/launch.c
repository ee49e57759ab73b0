#include "launch.h"

bool require_count(Py_ssize_t count, Py_ssize_t least, const char *method, const char *words)
{
    return count >= least ||
           REFUSE(PyExc_TypeError, "%s() takes %s first, by position", method, words);
}

bool read_sizes(PyObject *value, const char *name, uint32_t out[3])
{
    out[1] = out[2] = 1;
    if (PyLong_CheckExact(value) || (!PyTuple_Check(value) && !PyList_Check(value)))
        return read_size(value, name, out);
    PyObject *items = PySequence_Tuple(value);
    Py_ssize_t count = items ? PyTuple_Size(items) : 0;
    bool ok = items && ((count >= 1 && count <= 3) ||
                        REFUSE_VALUE("%s must have 1 to 3 sizes, not %zd", name, count));
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = read_size(PyTuple_GetItem(items, i), name, &out[i]);
    DROP(items);
    return ok;
}

static bool read_keyword(PyObject *name, PyObject *value, axle_launch *out)
{
    if (PyUnicode_CompareWithASCIIString(name, "shared_bytes") == 0)
        return read_size(value, "shared_bytes", &out->shared_bytes);
    if (PyUnicode_CompareWithASCIIString(name, "cluster") == 0)
        return read_sizes(value, "cluster", out->cluster);
    if (PyUnicode_CompareWithASCIIString(name, "cooperative") != 0)
        return REFUSE(PyExc_TypeError, "a launch has no keyword %R", name);
    out->flags = value == Py_True ? AXLE_LAUNCH_COOPERATIVE : 0;
    return PyBool_Check(value) || REFUSE_TYPE(value, "cooperative", "a bool");
}

bool read_launch(PyObject *const *shape, PyObject *const *named, PyObject *names, axle_launch *out)
{
    *out = (axle_launch){.struct_size = sizeof *out};
    bool ok = read_sizes(shape[0], "grid", out->grid) && read_sizes(shape[1], "block", out->block);
    for (Py_ssize_t i = 0; ok && names && i < PyTuple_Size(names); i++)
        ok = read_keyword(PyTuple_GetItem(names, i), named[i], out);
    return ok;
}

/* Without a signature nothing could check even the number of arguments. */
static bool require_launchable(const Kernel *kernel, const Queue *queue)
{
    const Device *device = ((Resource *)kernel->module)->device;
    if (device->handle != queue->device->handle)
        return REFUSE_VALUE("kernel is of %s%s, and the stream of %s", device->name,
                            device->runtime == queue->device->runtime ? "" : " in another runtime",
                            queue->device->name);
    return kernel->signature ||
           REFUSE(PyExc_TypeError, "kernel has no signature; give Module.kernel its params");
}

/* So that the graph's arguments can be changed by the same signature. */
static bool note_in_capture(const Capture *capture, Kernel *kernel)
{
    PyObject *key = PyLong_FromVoidPtr(kernel->handle);
    bool ok = key && PyDict_SetItem(capture->kernels, key, (PyObject *)kernel) == 0;
    DROP(key);
    return ok;
}

PyObject *stream_launch(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names)
{
    if (!require_count(count, 3, "launch", "kernel, grid and block"))
        return NULL;
    Kernel *kernel = (Kernel *)args[0];
    Queue *queue = queue_take(self);
    Handle *module = queue ? kernel_take(args[0]) : NULL;
    axle_launch launch;
    struct arguments arguments;
    struct command command;
    arguments_init(&arguments);
    bool ok = module && require_launchable(kernel, queue) &&
              read_launch(args + 1, args + count, names, &launch) &&
              arguments_read_all(&arguments, kernel->signature, args + 3, count - 3, queue->device,
                                 queue) &&
              (!queue->capture || note_in_capture(queue->capture, kernel)) &&
              QUEUE_COMMAND(&command, queue,
                            axle_stream_launch(queue->handle, kernel->handle, &launch,
                                               arguments.args, arguments.count));
    if (ok)
        arguments_hold(&arguments, &command);
    arguments_clear(&arguments);
    DROP(module);
    return queue_finish(queue, ok);
}

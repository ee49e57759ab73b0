#include "graph.h"

#include "launch.h"
#include "pool.h"
#include "triton.h"

#include <stdlib.h>

static Handle *graph_take(PyObject *self)
{
    if (IS(self, graph_class) && ((Graph *)self)->pending)
        return (void *)PyErr_Format(error_class(AXLE_ERROR_INVALID_STATE),
                                    "graph is still being captured");
    return resource_take(self, &graph_class, "graph");
}

PyObject *stream_replay(PyObject *self, PyObject *argument)
{
    Queue *queue = queue_take(self);
    Handle *handle = queue ? graph_take(argument) : NULL;
    if (!handle)
        return queue_finish(queue, false);
    Graph *graph = (Graph *)argument;
    PyObject *held = Py_NewRef(graph->held);
    PyObject *changed = Py_NewRef(graph->changed);
    struct command command;
    graph->replays++;
    bool ok = QUEUE_COMMAND(&command, queue, axle_stream_replay(queue->handle, handle->pointer));
    graph->replays--;
    if (ok)
        command_hold(&command, held);
    for (Memory *born = graph->capture->born; ok && born; born = born->next_born)
        command_hold(&command, born);
    if (ok && PyDict_Size(changed))
        command_hold(&command, changed);
    DROP(changed);
    DROP(held);
    DROP(handle);
    return queue_finish(queue, ok);
}

/* A change, from its start to Axle's call and back. That call never waits, so it keeps the GIL. */
struct change {
    Graph *graph;
    Handle *handle;
    uint32_t index;
    struct arguments arguments;
    PyObject *changed; /* what the graph's will be; the replays that are queued keep the old one */
};

static bool change_begin(struct change *change, PyObject *self, PyObject *index)
{
    uint64_t number;
    change->graph = (Graph *)self;
    change->changed = NULL;
    arguments_init(&change->arguments);
    if (!(change->handle = graph_take(self)) ||
        !read_unsigned(index, "launch", UINT32_MAX, &number))
        return false;
    change->index = (uint32_t)number;
    return true;
}

static bool is_still_open(const struct change *change)
{
    return change->graph->held || REFUSE(closed_error, "graph is closed");
}

/* Neither this nor the rest of the change lets another thread in. */
static bool change_prepare(struct change *change, uint32_t first)
{
    Graph *graph = change->graph;
    if (!is_still_open(change))
        return false;
    int was_collecting = PyGC_Disable(); /* Python 3.11 may run finalizers in any allocation */
    change->changed = PyDict_Copy(graph->changed);
    if (was_collecting)
        PyGC_Enable();
    if (!change->changed)
        return false;
    for (uint32_t i = 0; i < change->arguments.count; i++) {
        PyObject *memory = (PyObject *)change->arguments.slots[i].memory;
        if (!memory)
            continue;
        PyObject *key = PyLong_FromUnsignedLongLong((uint64_t)change->index << 32 | (first + i));
        /* A replay that another thread is queuing may or may not get this change. */
        bool ok = key && PyDict_SetItem(change->changed, key, memory) == 0 &&
                  (!graph->replays || PyList_Append(graph->held, memory) == 0);
        DROP(key);
        if (!ok)
            return false;
    }
    return true;
}

static PyObject *change_end(struct change *change, bool ok)
{
    PyObject *unused = change->changed;
    if (ok) {
        unused = change->graph->changed;
        change->graph->changed = change->changed;
    }
    DROP(unused);
    arguments_clear(&change->arguments);
    DROP(change->handle);
    return none_if(ok);
}

/* A new reference. */
static Kernel *kernel_of(const struct change *change)
{
    axle_kernel *handle;
    axle_launch launch = {.struct_size = sizeof launch};
    if (!is_still_open(change) ||
        !succeeded(axle_graph_get_launch(change->handle->pointer, change->index, &handle, &launch)))
        return NULL;
    PyObject *key = PyLong_FromVoidPtr(handle);
    PyObject *kernel = key ? PyDict_GetItemWithError(change->graph->kernels, key) : NULL;
    DROP(key);
    if (!kernel && !PyErr_Occurred())
        PyErr_Format(error_class(AXLE_ERROR_INVALID_ARGUMENT),
                     "launch %u is not of Stream.launch; set_triton_launch changes Triton's",
                     change->index);
    return (Kernel *)Py_XNewRef(kernel);
}

static PyObject *graph_set_arg(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *index, *which, *value;
    if (!PARSE(args, kwargs, "OOO:set_arg", ("launch", "arg", "value"), &index, &which, &value))
        return NULL;
    struct change change;
    Kernel *kernel = change_begin(&change, self, index) ? kernel_of(&change) : NULL;
    uint32_t at;
    bool ok = kernel && signature_find(kernel->signature, which, &at) &&
              arguments_read(&change.arguments, &kernel->signature->params[at], &value, 1,
                             change.graph->resource.device, NULL) &&
              change_prepare(&change, at) &&
              succeeded(axle_graph_set_arg(change.handle->pointer, change.index, at,
                                           change.arguments.args));
    PyObject *result = change_end(&change, ok);
    DROP(kernel);
    return result;
}

static PyObject *graph_set_launch(PyObject *self, PyObject *const *args, Py_ssize_t count,
                                  PyObject *names)
{
    if (!require_count(count, 3, "set_launch", "launch, grid and block"))
        return NULL;
    struct change change;
    Kernel *kernel = change_begin(&change, self, args[0]) ? kernel_of(&change) : NULL;
    axle_launch launch;
    bool ok = kernel && read_launch(args + 1, args + count, names, &launch) &&
              arguments_read_all(&change.arguments, kernel->signature, args + 3, count - 3,
                                 change.graph->resource.device, NULL) &&
              change_prepare(&change, 0) &&
              succeeded(axle_graph_set_launch(change.handle->pointer, change.index, &launch,
                                              change.arguments.args, change.arguments.count));
    PyObject *result = change_end(&change, ok);
    DROP(kernel);
    return result;
}

static PyObject *graph_set_triton_launch(PyObject *self, PyObject *const *args, Py_ssize_t count,
                                         PyObject *names)
{
    if (!require_count(count, 3, "set_triton_launch", "launch, kernel and grid"))
        return NULL;
    struct change change;
    Handle *kernel = change_begin(&change, self, args[0])
                         ? resource_take(args[1], &triton_class, "kernel")
                         : NULL;
    uint32_t grid[3];
    bool ok =
        kernel && read_sizes(args[2], "grid", grid) &&
        triton_read_arguments(args[1], args + 3, count - 3, names, NULL, &change.arguments) &&
        change_prepare(&change, 0) &&
        succeeded(axle_triton_set_launch(change.handle->pointer, change.index, kernel->pointer,
                                         grid, change.arguments.args, change.arguments.count));
    PyObject *result = change_end(&change, ok);
    DROP(kernel);
    return result;
}

static PyObject *graph_to_dot(PyObject *self, PyObject *ignored)
{
    Handle *handle = graph_take(self);
    size_t length;
    char *text = NULL;
    bool ok = handle && succeeded(axle_graph_write_dot(handle->pointer, NULL, 0, &length)) &&
              ((text = malloc(length + 1)) || REFUSE_MEMORY()) &&
              succeeded(axle_graph_write_dot(handle->pointer, text, length + 1, &length));
    PyObject *dot = ok ? new_text(text) : NULL;
    free(text);
    DROP(handle);
    return dot;
}

/* The closure is not NULL for the pool. */
static PyObject *graph_describe(PyObject *self, void *wants_pool)
{
    Handle *handle = graph_take(self);
    axle_graph_info info = {.struct_size = sizeof info};
    PyObject *result = NULL;
    if (handle && succeeded(axle_graph_get_info(handle->pointer, &info)))
        result = wants_pool
                     ? pool_wrap(((Resource *)self)->device, info.pool)
                     : new_record("{sI sI sI}", "command_count", info.command_count, "launch_count",
                                  info.launch_count, "native_graph_count", info.native_graph_count);
    DROP(handle);
    return result;
}

static PyObject *graph_get_closed(PyObject *self, void *closure)
{
    return PyBool_FromLong(!((Graph *)self)->resource.core && !((Graph *)self)->pending);
}

/* A host function often refers to its graph. */
static int graph_traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(((Graph *)self)->held);
    return 0;
}

static int graph_clear(PyObject *self)
{
    Graph *graph = (Graph *)self;
    Graph was = *graph;
    graph->pending = false;
    graph->resource.core = graph->held = graph->kernels = graph->changed = NULL;
    DROP(was.resource.core);
    DROP(was.held);
    DROP(was.kernels);
    DROP(was.changed);
    return 0;
}

static PyObject *graph_close(PyObject *self, PyObject *ignored)
{
    return none_if(graph_clear(self) == 0);
}

static void graph_dealloc(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    graph_clear(self);
    DROP(((Graph *)self)->capture);
    resource_dealloc(self);
}

static PyMethodDef methods[] = {
    {"set_arg", METHOD(graph_set_arg), KEYWORDS,
     "set_arg($self, /, launch, arg, value)\n--\n\n"
     "Changes one argument, by its index or name, for the replays queued from now on."},
    {"set_launch", METHOD(graph_set_launch), FAST_KEYWORDS,
     "set_launch($self, launch, grid, block, /, *args, " LAUNCH_KEYWORDS ")\n--\n\n"
     "Changes a whole launch, for the replays queued from now on."},
    {"set_triton_launch", METHOD(graph_set_triton_launch), FAST_KEYWORDS,
     "set_triton_launch($self, launch, kernel, grid, /, *args, **named)\n--\n\n"
     "The same for a Triton kernel, which keeps its variant."},
    {"to_dot", graph_to_dot, METH_NOARGS, "to_dot($self, /)\n--\n\nIn Graphviz's language."},
    CLOSING_METHODS(graph_close),
    {0}};

static PyGetSetDef properties[] = {
    PROPERTY("info", graph_describe, "How many commands it has."),
    {"pool", graph_describe, NULL, "The pool of what was allocated in its capture.", properties},
    PROPERTY("closed", graph_get_closed, "Whether it was closed, or its capture failed."),
    PROPERTY("device", resource_get_device, "The device that it belongs to."),
    PROPERTY("handle", resource_get_handle, "The address of its axle_graph."),
    {0}};

static PyType_Slot slots[] = {{Py_tp_doc, "Commands that Stream.capture has recorded."},
                              {Py_tp_dealloc, graph_dealloc},
                              {Py_tp_traverse, graph_traverse},
                              {Py_tp_clear, graph_clear},
                              {Py_tp_repr, resource_repr},
                              {Py_tp_members, resource_members},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0}};

struct py_class graph_class = {"Graph", sizeof(Graph), slots, NULL};

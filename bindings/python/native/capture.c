/* `with stream.capture() as graph`. */
#include "graph.h"

/* Commands on other threads cannot tell which side of the change they fell on. */
static void begin_change(Queue *queue)
{
    queue->changing++;
    queue->changes++;
}

static void end_change(Queue *queue)
{
    queue->changing--;
}

static void attach(Capture *capture, Queue *queue)
{
    Capture *before = queue->capture;
    queue->capture = SHARE(capture);
    DROP(before);
}

PyObject *stream_capture(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *pool = Py_None;
    if (!PARSE(args, kwargs, "|$O:capture", ("pool"), &pool) ||
        (pool != Py_None && !require_class(pool, &pool_class, "pool")))
        return NULL;
    Capture *capture = object_new(&capture_class);
    if (capture) {
        capture->stream = Py_NewRef(self);
        capture->pool = Py_NewRef(pool);
        capture->serial = next_serial();
    }
    return (PyObject *)capture;
}

static void forget(Capture *capture)
{
    Capture was = *capture;
    capture->graph = capture->queues = capture->held = capture->kernels = NULL;
    DROP(was.graph);
    DROP(was.queues);
    DROP(was.kernels);
    DROP(was.held);
}

static bool begin(Capture *capture, Queue *queue, const Handle *pool)
{
    Graph *graph = object_new(&graph_class);
    if (!(capture->graph = (PyObject *)graph))
        return false;
    graph->resource.device = SHARE(queue->device);
    graph->pending = true;
    PyObject *queues = Py_BuildValue("[O]", queue);
    bool ok = queues && (capture->held = PyList_New(0)) && (capture->kernels = PyDict_New()) &&
              (graph->changed = PyDict_New());
    if (ok) {
        axle_capture_options options = {sizeof options, .pool = pool ? pool->pointer : NULL};
        axle_status status;
        ledger_mark(queue->ledger);
        begin_change(queue);
        WITHOUT_GIL(status = axle_stream_begin_capture(queue->handle, &options));
        end_change(queue);
        ok = succeeded(status);
    }
    if (!ok) {
        DROP(queues);
        forget(capture);
        return false;
    }
    capture->queues = queues;
    attach(capture, queue);
    return true;
}

static PyObject *capture_enter(PyObject *self, PyObject *ignored)
{
    Capture *capture = (Capture *)self;
    PyObject *stream = capture->stream;
    PyObject *given_pool = capture->pool;
    if (!stream)
        return PyErr_Format(error_class(AXLE_ERROR_INVALID_STATE),
                            "a capture is entered only once");
    capture->stream = capture->pool = NULL;
    Queue *queue = queue_take(stream);
    Handle *pool = NULL;
    bool ok = queue &&
              (given_pool == Py_None || (pool = resource_take(given_pool, &pool_class, "pool"))) &&
              begin(capture, queue, pool);
    PyObject *graph = ok ? Py_NewRef(capture->graph) : NULL;
    DROP(pool);
    DROP(queue);
    DROP(given_pool);
    DROP(stream);
    return graph;
}

bool capture_wait(Capture *capture, Queue *queue, axle_event *event)
{
    struct command command;
    if (!capture || !capture->queues || queue->capture)
        return QUEUE_COMMAND(&command, queue, axle_stream_wait(queue->handle, event));
    if (PyList_Append(capture->queues, (PyObject *)queue))
        return false;
    ledger_mark(queue->ledger);
    begin_change(queue);
    bool ok = QUEUE_COMMAND(&command, queue, axle_stream_wait(queue->handle, event));
    end_change(queue);
    if (ok && capture->queues)
        attach(capture, queue);
    return ok;
}

/* `queues` is out of the capture by now, so that no other thread joins it or ends it too. */
static axle_status end(Capture *capture, PyObject *queues, axle_graph **out)
{
    Py_ssize_t count = PyList_Size(queues);
    for (Py_ssize_t i = 0; i < count; i++) {
        Queue *queue = (Queue *)PyList_GetItem(queues, i);
        begin_change(queue);
        if (queue->capture == capture) {
            queue->capture = NULL;
            DROP(capture);
        }
    }
    const Queue *origin = (Queue *)PyList_GetItem(queues, 0);
    axle_status status;
    WITHOUT_GIL(status = axle_stream_end_capture(origin->handle, out));
    for (Py_ssize_t i = 0; i < count; i++)
        end_change((Queue *)PyList_GetItem(queues, i));
    return status;
}

DEFINE_RELEASE(graph)

static PyObject *capture_exit(PyObject *self, PyObject *args)
{
    Capture *capture = (Capture *)self;
    PyObject *queues = capture->queues;
    if (!queues)
        return PyErr_Format(error_class(AXLE_ERROR_INVALID_STATE), "the capture is not open");
    capture->queues = NULL;
    /* An exception in the block drops the graph, and goes on instead of the capture's own. */
    bool raised = PyTuple_Size(args) && PyTuple_GetItem(args, 0) != Py_None;
    axle_graph *made = NULL;
    axle_status status = end(capture, queues, &made);
    bool ok = raised || succeeded(status);
    Handle *handle = made ? handle_new(made, release_graph) : NULL;

    Graph *graph = (Graph *)capture->graph;
    if (handle && !raised && graph->pending) {
        graph->resource.core = SHARE(handle);
        graph->capture = SHARE(capture);
        graph->held = Py_NewRef(capture->held);
        graph->kernels = Py_NewRef(capture->kernels);
    }
    graph->pending = false;
    DROP(handle);
    DROP(queues);
    forget(capture);
    return none_if(ok && (handle || !made));
}

static void capture_dealloc(PyObject *self)
{
    DROP(((Capture *)self)->stream);
    DROP(((Capture *)self)->pool);
    object_free(self);
}

static PyMethodDef methods[] = {{"__enter__", capture_enter, METH_NOARGS, NULL},
                                {"__exit__", capture_exit, METH_VARARGS, NULL},
                                {0}};

static PyType_Slot slots[] = {{Py_tp_doc, "The context manager that Stream.capture gives."},
                              {Py_tp_dealloc, capture_dealloc},
                              {Py_tp_methods, methods},
                              {0}};

struct py_class capture_class = {"Capture", sizeof(Capture), slots, NULL};

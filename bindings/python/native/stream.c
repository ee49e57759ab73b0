#include "allocate.h"
#include "copy.h"
#include "event.h"
#include "graph.h"
#include "launch.h"
#include "marks.h"
#include "triton.h"
#include "wait.h"

static Queue *create_queue(Device *device, const axle_stream_options *options)
{
    axle_stream *handle;
    axle_status status;
    WITHOUT_GIL(status = axle_stream_create(device->handle, options, &handle));
    return succeeded(status) ? queue_new(device, handle) : NULL;
}

static PyObject *stream_new(PyTypeObject *type, PyObject *args, PyObject *kwargs)
{
    static const char *const priorities[] = {"low", "normal", "high", NULL};
    PyObject *given, *priority = NULL, *label = NULL, *adopt = Py_None;
    axle_stream_options options = {.struct_size = sizeof options};
    uint32_t level = AXLE_PRIORITY_NORMAL - AXLE_PRIORITY_LOW;
    if (!PARSE(args, kwargs, "O|$OOO:Stream", ("device", "priority", "label", "adopt"), &given,
               &priority, &label, &adopt) ||
        !require_class(given, &device_class, "device") ||
        (priority && !read_choice(priority, "priority", priorities, &level)) ||
        !read_optional_text(label, "label", &options.label))
        return NULL;
    options.priority = AXLE_PRIORITY_LOW + (int32_t)level;
    Device *device = (Device *)given;
    return resource_new(&stream_class, device,
                        adopt == Py_None ? create_queue(device, &options)
                                         : queue_adopt(device, adopt, &options));
}

static PyObject *stream_from_capsule(PyObject *type, PyObject *args)
{
    PyObject *device, *capsule;
    if (!PyArg_ParseTuple(args, "OO:from_capsule", &device, &capsule) ||
        !require_class(device, &device_class, "device") ||
        !(PyCapsule_IsValid(capsule, "axle_stream") ||
          REFUSE_TYPE(capsule, "capsule", "a capsule named axle_stream")))
        return NULL;
    axle_stream *handle = PyCapsule_GetPointer(capsule, "axle_stream");
    axle_stream_info info = {.struct_size = sizeof info};
    bool ok = succeeded(axle_stream_get_info(handle, &info)) &&
              (info.device == ((Device *)device)->handle ||
               REFUSE_VALUE("capsule is not a stream of %s", ((Device *)device)->name)) &&
              succeeded(axle_stream_retain(handle));
    return ok ? resource_new(&stream_class, (Device *)device, queue_new((Device *)device, handle))
              : NULL;
}

struct sync {
    const Queue *queue;
    bool asked;
    axle_event *end;
};

/* A sync that asked again would wait for what other threads have queued since, maybe for ever. */
static axle_status sync_stream(void *subject, uint64_t timeout_ns)
{
    struct sync *sync = subject;
    const Queue *queue = sync->queue;
    if (sync->asked && !sync->end)
        sync->end = queue_record_now(queue);
    sync->asked = true;
    return sync->end ? axle_event_sync(sync->end, timeout_ns)
                     : axle_stream_sync(queue->handle, timeout_ns);
}

static PyObject *stream_sync(PyObject *self, PyObject *args, PyObject *kwargs)
{
    uint64_t timeout;
    Queue *queue = parse_timeout(args, kwargs, &timeout) ? queue_take(self) : NULL;
    if (!queue)
        return NULL;
    if (timeout == AXLE_FOREVER || !queue->calls)
        ledger_mark(queue->ledger);
    struct sync sync = {.queue = queue};
    PyObject *result = finish_sync(wait_for(sync_stream, &sync, timeout));
    axle_event_release(sync.end);
    DROP(queue);
    return result;
}

static PyObject *get_handle(Queue *queue)
{
    return PyLong_FromVoidPtr(queue->handle);
}

static PyObject *get_label(Queue *queue)
{
    axle_stream_info info = {.struct_size = sizeof info};
    return succeeded(axle_stream_get_info(queue->handle, &info)) ? new_text((void *)info.label)
                                                                 : NULL;
}

static PyObject *get_next_launch(Queue *queue)
{
    axle_capture_info info = {.struct_size = sizeof info};
    axle_status status;
    WITHOUT_GIL(status = axle_stream_get_capture(queue->handle, &info));
    if (!succeeded(status))
        return NULL;
    return info.id ? PyLong_FromUnsignedLong(info.launch_count) : Py_NewRef(Py_None);
}

static PyObject *take_native(Queue *queue)
{
    void *native;
    struct command command;
    if (!QUEUE_COMMAND(&command, queue, axle_stream_get_native(queue->handle, &native)))
        return NULL;
    queue->has_native = true;
    queue->native = native;
    return PyLong_FromVoidPtr(native);
}

/* The closure is one of the functions above. */
static PyObject *stream_get(PyObject *self, void *closure)
{
    Queue *queue = queue_take(self);
    PyObject *value = queue ? ((PyObject * (*)(Queue *)) closure)(queue) : NULL;
    DROP(queue);
    return value;
}

static PyObject *stream_take_native(PyObject *self, PyObject *ignored)
{
    return stream_get(self, take_native);
}

static PyMethodDef methods[] = {
    {"launch", METHOD(stream_launch), FAST_KEYWORDS,
     "launch($self, kernel, grid, block, /, *args, " LAUNCH_KEYWORDS ")\n--\n\n"
     "Queues a kernel. grid counts groups, and block a group's threads."},
    {"launch_triton", METHOD(stream_launch_triton), FAST_KEYWORDS,
     "launch_triton($self, kernel, grid, /, *args, **named)\n--\n\n"
     "Queues the most specialised variant that the arguments allow. grid counts programs."},
    {"copy", METHOD(stream_copy), KEYWORDS,
     "copy($self, /, dst, src)\n--\n\nQueues a copy between any devices and the host."},
    {"fill", METHOD(stream_fill), KEYWORDS,
     "fill($self, /, dst, value)\n--\n\nQueues a fill with a number, or with a pattern of bytes."},
    {"alloc", METHOD(stream_alloc), KEYWORDS,
     "alloc($self, /, shape, dtype='void', *, pool=None)\n--\n\n"
     "Memory from a pool, usable in this stream's order."},
    {"call", METHOD(stream_call), KEYWORDS,
     "call($self, function, /, *args, on_failure=None)\n--\n\n"
     "Queues function(*args). If the stream has failed by then, on_failure(error) runs instead."},
    {"record", METHOD(stream_record), KEYWORDS,
     "record($self, /, event=None)\n--\n\nRecords the event, or a new one, and gives it."},
    {"wait", stream_wait, METH_O,
     "wait($self, event, /)\n--\n\nMakes later work wait for an event of any device."},
    {"sync", METHOD(stream_sync), KEYWORDS, SYNC_DOC("all that is queued, and raises any failure")},
    {"capture", METHOD(stream_capture), KEYWORDS,
     "capture($self, /, *, pool=None)\n--\n\n"
     "In `with stream.capture() as graph`, commands go into the graph instead of running."},
    {"replay", stream_replay, METH_O, "replay($self, graph, /)\n--\n\nQueues a graph's commands."},
    {"mark_access", METHOD(stream_mark_access), KEYWORDS,
     "mark_access($self, /, buffer, *, write=False)\n--\n\n"
     "Tells the checker that the next command, such as a host function, touches the buffer."},
    {"_mark_range", stream_mark_range, METH_O, NULL},
    {"take_native", stream_take_native, METH_NOARGS,
     "take_native($self, /)\n--\n\nThe vendor's handle. The stream is shared from now on."},
    {"from_capsule", stream_from_capsule, METH_VARARGS | METH_STATIC,
     "from_capsule(device, capsule, /)\n--\n\n"
     "Retains the stream in another extension's capsule, which is named axle_stream."},
    RESOURCE_METHODS,
    {0}};

static PyGetSetDef properties[] = {
    {"label", stream_get, NULL, "Its name in messages and traces.", get_label},
    {"next_launch", stream_get, NULL, "In a capture, the next launch's index; else None.",
     get_next_launch},
    {"handle", stream_get, NULL, "The address of its axle_stream.", get_handle},
    RESOURCE_PROPERTIES,
    {0}};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Stream(device, *, priority='normal', label=None, adopt=None)\n--\n\n"
                "A queue of commands that run in order. `adopt` is a vendor's handle to wrap."},
    {Py_tp_new, stream_new},
    {Py_tp_dealloc, resource_dealloc},
    {Py_tp_repr, resource_repr},
    {Py_tp_members, resource_members},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {0}};

struct py_class stream_class = {"Stream", sizeof(Resource), slots, NULL};

#include "event.h"

#include "queue.h"
#include "wait.h"

/* Its core is a Handle. */
typedef struct {
    Resource resource;
    uint32_t flags;
    unsigned waiters; /* on the present core */
    Capture *capture; /* that it was last recorded in, if any */
} Event;

DEFINE_RELEASE(event)

static Handle *create_handle(const Device *device, uint32_t flags)
{
    axle_event *event;
    return succeeded(axle_event_create(device->handle, flags, &event))
               ? handle_new(event, release_event)
               : NULL;
}

static PyObject *create(Device *device, uint32_t flags)
{
    Event *event = resource_new(&event_class, device, create_handle(device, flags));
    if (event)
        event->flags = flags;
    return (PyObject *)event;
}

static PyObject *event_new(PyTypeObject *type, PyObject *args, PyObject *kwargs)
{
    PyObject *device;
    int timing = false;
    if (!PARSE(args, kwargs, "O|$p:Event", ("device", "timing"), &device, &timing) ||
        !require_class(device, &device_class, "device"))
        return NULL;
    return create((Device *)device, timing ? AXLE_EVENT_TIMING : 0);
}

static void event_dealloc(PyObject *self)
{
    DROP(((Event *)self)->capture);
    resource_dealloc(self);
}

/* A sync asks again and again, and must keep to its record (E1). A wait must know whether its
 * record is captured. So such records go into a new handle, which the event gets afterwards. */
static Handle *take_for_record(const Queue *queue, Event *event)
{
    Handle *handle = resource_take((PyObject *)event, &event_class, "event");
    if (!handle || (!event->waiters && !event->capture && !queue->capture))
        return handle;
    DROP(handle);
    return create_handle(event->resource.device, event->flags);
}

static void note_record(Event *event, Handle *handle, Capture *capture)
{
    Event was = *event;
    if (!was.resource.core || was.resource.core == handle)
        return;
    event->resource.core = SHARE(handle);
    event->capture = (Capture *)Py_XNewRef((PyObject *)capture);
    event->waiters = 0;
    DROP(was.resource.core);
    DROP(was.capture);
}

static bool record(Queue *queue, PyObject *event)
{
    ledger_mark(queue->ledger); /* so that a sync of the event lets go of all before it */
    Handle *handle = take_for_record(queue, (Event *)event);
    struct command command;
    bool ok = handle &&
              QUEUE_COMMAND(&command, queue, axle_stream_record(queue->handle, handle->pointer));
    if (ok && !command.steady) { /* a wait for it could join a capture unseen */
        DROP(resource_close(event, NULL));
        ok = REFUSE_STATE("event is closed, since its record raced with a capture's start or end");
    }
    if (ok) {
        note_record((Event *)event, handle, queue->capture);
        ledger_collect(queue->ledger);
    }
    DROP(handle);
    return ok;
}

PyObject *stream_record(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *event = Py_None;
    Queue *queue = PARSE(args, kwargs, "|O:record", ("event"), &event) ? queue_take(self) : NULL;
    if (!queue)
        return NULL;
    event = event == Py_None ? create(queue->device, 0) : Py_NewRef(event);
    if (event && !record(queue, event))
        Py_CLEAR(event);
    DROP(queue);
    return event;
}

PyObject *stream_wait(PyObject *self, PyObject *event)
{
    Queue *queue = queue_take(self);
    Handle *handle = queue ? resource_take(event, &event_class, "event") : NULL;
    PyObject *capture = handle ? Py_XNewRef((PyObject *)((Event *)event)->capture) : NULL;
    bool ok = handle && capture_wait((Capture *)capture, queue, handle->pointer);
    DROP(capture);
    DROP(handle);
    return queue_finish(queue, ok);
}

static PyObject *event_sync(PyObject *self, PyObject *args, PyObject *kwargs)
{
    Event *event = (Event *)self;
    uint64_t timeout;
    Handle *handle =
        parse_timeout(args, kwargs, &timeout) ? resource_take(self, &event_class, "event") : NULL;
    if (!handle)
        return NULL;
    event->waiters++;
    axle_status status = wait_for(sync_event, handle->pointer, timeout);
    event->waiters -= event->resource.core == handle;
    PyObject *result = finish_sync(status);
    DROP(handle);
    return result;
}

static PyObject *event_elapsed(PyObject *self, PyObject *other)
{
    Handle *start = resource_take(self, &event_class, "event");
    Handle *end = start ? resource_take(other, &event_class, "end") : NULL;
    int64_t elapsed = 0;
    axle_status status = STATUS_RAISED;
    if (end)
        WITHOUT_GIL(status = axle_event_elapsed(start->pointer, end->pointer, &elapsed));
    if (status == AXLE_NOT_READY)
        status =
            axle_fail(AXLE_ERROR_INVALID_STATE, "the events are not complete; sync them first");
    PyObject *seconds = succeeded(status) ? PyFloat_FromDouble((double)elapsed / 1e9) : NULL;
    DROP(end);
    DROP(start);
    return seconds;
}

static PyMethodDef methods[] = {
    {"sync", METHOD(event_sync), KEYWORDS, SYNC_DOC("its present record")},
    {"elapsed", event_elapsed, METH_O,
     "elapsed($self, end, /)\n--\n\nSeconds from this timing event to another, both complete."},
    RESOURCE_METHODS,
    {0}};

static PyGetSetDef properties[] = {
    PROPERTY("handle", resource_get_handle,
             "The address of its axle_event, until its next record."),
    RESOURCE_PROPERTIES,
    {0}};

static PyType_Slot slots[] = {{Py_tp_doc, "Event(device, *, timing=False)\n--\n\n"
                                          "A point in a stream that others can wait for."},
                              {Py_tp_new, event_new},
                              {Py_tp_dealloc, event_dealloc},
                              {Py_tp_repr, resource_repr},
                              {Py_tp_members, resource_members},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0}};

struct py_class event_class = {"Event", sizeof(Event), slots, NULL};

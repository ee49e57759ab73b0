#include "queue.h"

#include "interpreter.h"

Queue *queue_new(Device *device, axle_stream *handle)
{
    Queue *queue = object_new(&queue_class);
    if (!queue) {
        WITHOUT_GIL(axle_stream_release(handle));
        return NULL;
    }
    queue->handle = handle;
    queue->device = SHARE(device);
    if ((queue->ledger = ledger_new(queue)))
        return queue;
    DROP(queue);
    return NULL;
}

static void queue_dealloc(PyObject *self)
{
    Queue *queue = (Queue *)self;
    if (queue->ledger)
        ledger_close(queue->ledger);
    if (!queue->adopted || !interpreter_is_exiting()) /* that release waits */
        WITHOUT_GIL(axle_stream_release(queue->handle));
    DROP(queue->lender);
    DROP(queue->device);
    object_free(self);
}

struct py_class queue_class = {"_Queue", sizeof(Queue),
                               (PyType_Slot[]){{Py_tp_dealloc, queue_dealloc}, {0}}, NULL};

axle_event *queue_record_now(const Queue *queue)
{
    axle_capture_info capture = {.struct_size = sizeof capture};
    axle_event *event = NULL;
    if (axle_stream_get_capture(queue->handle, &capture) == AXLE_OK &&
        capture.state == AXLE_CAPTURE_NONE &&
        axle_event_create(queue->device->handle, 0, &event) == AXLE_OK &&
        axle_stream_record(queue->handle, event) == AXLE_OK)
        return event;
    axle_event_release(event);
    return NULL;
}

static void capture_hold(Capture *capture, const Queue *queue, PyObject *object)
{
    if (IS(object, memory_class)) {
        Memory *memory = (Memory *)object;
        if ((memory->born_in == capture && memory->home == queue) ||
            memory->serial == capture->serial)
            return;
        memory->serial = capture->serial;
    }
    if (PyList_Append(capture->held, object)) {
        PyErr_Clear();
        Py_INCREF(object);
    }
}

void command_hold(const struct command *command, void *object)
{
    Queue *queue = command->queue;
    if (!command->steady) /* the program has a race, which must not become a crash */
        Py_INCREF((PyObject *)object);
    else if (queue->capture)
        capture_hold(queue->capture, queue, object);
    else
        ledger_hold(queue->ledger, object);
}

PyObject *queue_finish(Queue *queue, bool ok)
{
    if (ok)
        ledger_balance(queue->ledger);
    DROP(queue);
    return none_if(ok);
}

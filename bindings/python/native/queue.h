/* The core of a Stream: its handle, and the rules for what its commands keep alive. It outlives
 * close() for as long as a call, a capture or memory from its pool needs it. */
#ifndef NATIVE_QUEUE_H
#define NATIVE_QUEUE_H

#include "ledger.h"

typedef struct Queue {
    PyObject ob_base;
    axle_stream *handle;
    Device *device;
    struct ledger *ledger;
    bool adopted, has_native;
    void *native;
    struct Queue *lender; /* the package's own stream whose handle it has adopted, if any */
    unsigned calls;       /* that are under way */

    struct Capture *capture;
    unsigned changing; /* calls that are beginning, joining or ending a capture */
    uint64_t changes;  /* counts the start of each */
} Queue;

typedef struct Capture {
    PyObject ob_base;
    PyObject *stream, *pool; /* until it begins */
    PyObject *graph;         /* this and the next three while it is open */
    PyObject *queues;        /* a list, with the origin first */
    PyObject *held;          /* a list of what its commands need */
    PyObject *kernels;       /* those that it has launched, by their handles */
    Memory *born;            /* what was allocated in it and still lives; these are no references */
    uint64_t serial;
} Capture;

/* Takes over the handle, even if it fails. */
Queue *queue_new(Device *device, axle_stream *handle);

static inline Queue *queue_take(PyObject *stream)
{
    return resource_take(stream, &stream_class, "stream");
}

/* Without the GIL: a new event at its end. NULL, with nothing raised, if any code is capturing it.
 */
axle_event *queue_record_now(const Queue *queue);

/* One command. Between these two, the caller queues it without the GIL. */
struct command {
    Queue *queue;
    uint64_t changes;
    bool steady; /* no capture began or ended meanwhile, so it is known where the command went */
};

static inline struct command command_begin(Queue *queue)
{
    queue->calls++;
    return (struct command){queue, queue->changes, !queue->changing};
}

static inline bool command_end(struct command *command, axle_status status)
{
    command->queue->calls--;
    command->steady &= command->changes == command->queue->changes;
    return status == AXLE_OK || succeeded(status);
}

/* Gives whether the call succeeded. */
#define QUEUE_COMMAND(command, queue, call) \
    __extension__({                         \
        axle_status status_;                \
        *(command) = command_begin(queue);  \
        WITHOUT_GIL(status_ = (call));      \
        command_end(command, status_);      \
    })

/* Keeps the object alive for the command, in its ledger or its graph. Call it before the GIL is
 * next released. It never fails. */
void command_hold(const struct command *command, void *object);

/* The end of a method that took the queue. Gives None if ok. */
PyObject *queue_finish(Queue *queue, bool ok);

/* adopt.c */
Queue *queue_adopt(Device *device, PyObject *native, const axle_stream_options *options);

/* capture.c */
PyObject *stream_capture(PyObject *self, PyObject *args, PyObject *kwargs);
/* Waits for an event that was recorded in the capture, which may be NULL or over. */
bool capture_wait(Capture *capture, Queue *queue, axle_event *event);

/* host_function.c */
PyObject *stream_call(PyObject *self, PyObject *args, PyObject *kwargs);

#endif

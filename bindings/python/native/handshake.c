/* The producer's half of DLPack's handshake. */
#include "exchange.h"
#include "wait.h"

struct consumer {
    const Memory *memory;
    DLDevice where;
    int64_t number;
    axle_stream *stream; /* NULL if there is none to queue a wait on */
    PyObject *owner;
};

static bool is_vendors(DLDevice where)
{
    return where.device_type == kDLCUDA || where.device_type == kDLCUDAManaged ||
           where.device_type == kDLROCM;
}

/* A number is believed only if it is one of this package's streams. Adopting any other would wait
 * longer than the host does, since its release waits (V3). */
static void match_queue(Queue *queue, void *context)
{
    struct consumer *consumer = context;
    bool matches = is_vendors(consumer->where)
                       ? queue->has_native && (intptr_t)queue->native == consumer->number &&
                             queue->device->handle == consumer->memory->device->handle
                       : (intptr_t)queue->handle == consumer->number;
    if (matches && !consumer->owner) {
        consumer->owner = (PyObject *)SHARE(queue);
        consumer->stream = queue->handle;
    }
}

DEFINE_RELEASE(stream)

/* The default stream is never destroyed, so the runtime keeps it adopted. */
static bool open_reserved(struct consumer *consumer)
{
    const Device *device = consumer->memory->device;
    bool is_default = consumer->number == AXLE_DLPACK_NO_STREAM ||
                      consumer->number == (consumer->where.device_type != kDLROCM);
    PyObject *known = device->runtime->default_streams;
    PyObject *key = PyLong_FromVoidPtr(device->handle);
    Handle *handle = key && is_default ? (Handle *)Py_XNewRef(PyDict_GetItem(known, key)) : NULL;
    axle_stream *stream = NULL;
    axle_status status = key ? AXLE_OK : STATUS_RAISED;
    if (key && !handle)
        WITHOUT_GIL(status = axle_dlpack_open_stream(device->handle, consumer->number, &stream));
    bool ok =
        succeeded(status) && (!stream || ((handle = handle_new(stream, release_stream)) &&
                                          PyDict_SetItem(known, key, (PyObject *)handle) == 0));
    DROP(key);
    consumer->owner = (PyObject *)handle;
    consumer->stream = handle ? handle->pointer : NULL;
    return ok;
}

static bool find_consumer(PyObject *stream, struct consumer *consumer)
{
    enum {
        LAST_RESERVED = 2
    };
    if (IS(stream, stream_class)) {
        Queue *queue = queue_take(stream);
        consumer->owner = (PyObject *)queue;
        consumer->stream = queue ? queue->handle : NULL;
        return queue != NULL;
    }
    bool is_sycls = consumer->where.device_type == kDLOneAPI && !PyLong_Check(stream);
    if (stream != Py_None && !is_sycls && !read_signed(stream, "stream", &consumer->number))
        return false;
    if (consumer->number == AXLE_DLPACK_NO_SYNC)
        return true;
    if (consumer->where.device_type == kDLCPU)
        return stream == Py_None || REFUSE_VALUE("stream must be None for host memory");
    if (is_vendors(consumer->where) && consumer->number <= LAST_RESERVED)
        return open_reserved(consumer);
    ledgers_visit(match_queue, consumer);
    return true;
}

bool hand_over(Memory *memory, DLDevice where, PyObject *stream)
{
    struct consumer consumer = {memory, where, .number = AXLE_DLPACK_NO_STREAM};
    bool ok = find_consumer(stream, &consumer);
    PyObject *events =
        ok && consumer.number != AXLE_DLPACK_NO_SYNC ? ledgers_pending(memory) : NULL;
    ok = ok && (events || !PyErr_Occurred());
    for (Py_ssize_t i = 0; ok && events && i < PyList_Size(events); i++) {
        const Handle *event = (Handle *)PyList_GetItem(events, i);
        axle_status status = AXLE_ERROR_NOT_FOUND;
        if (consumer.stream)
            WITHOUT_GIL(status = axle_stream_wait(consumer.stream, event->pointer));
        if (status != AXLE_OK) /* as for an event of another runtime */
            ok = wait_past(event);
    }
    DROP(events);
    DROP(consumer.owner);
    return ok;
}

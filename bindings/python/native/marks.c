#include "marks.h"

#include "buffer.h"

static void *start_of(const struct layout *layout)
{
    return (void *)((uintptr_t)layout->data + (uintptr_t)layout->reach.low);
}

static size_t span_of(const struct layout *layout)
{
    return (size_t)(layout->reach.high - layout->reach.low);
}

PyObject *buffer_mark_part(PyObject *self, PyObject *ignored)
{
    const struct layout *layout = &((Buffer *)self)->layout;
    Memory *memory = buffer_take(self, "buffer");
    axle_status status = memory ? AXLE_OK : STATUS_RAISED;
    if (memory && memory->device)
        WITHOUT_GIL(status = axle_memory_mark_part(memory->device->handle, start_of(layout),
                                                   span_of(layout)));
    bool ok = succeeded(status);
    memory_drop(memory);
    return none_if(ok);
}

PyObject *stream_mark_access(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *value;
    int writes = false;
    Queue *queue = PARSE(args, kwargs, "O|$p:mark_access", ("buffer", "write"), &value, &writes)
                       ? queue_take(self)
                       : NULL;
    struct operand operand = {0};
    struct command command;
    bool ok =
        queue && operand_read(value, "buffer", queue->device->runtime, queue, &operand) &&
        QUEUE_COMMAND(&command, queue,
                      axle_stream_mark_access(queue->handle, memory_side(operand.memory),
                                              start_of(operand.layout), span_of(operand.layout),
                                              writes ? AXLE_ACCESS_WRITE : AXLE_ACCESS_READ));
    if (ok)
        command_hold(&command, operand.memory);
    memory_drop(operand.memory);
    return queue_finish(queue, ok);
}

PyObject *runtime_flush_trace(PyObject *self, PyObject *ignored)
{
    axle_status status;
    WITHOUT_GIL(status = axle_trace_flush(((Runtime *)self)->handle));
    return none_if(succeeded(status));
}

PyObject *runtime_mark_range(PyObject *self, PyObject *name)
{
    axle_runtime *runtime = ((Runtime *)self)->handle;
    const char *text;
    return none_if(
        read_optional_text(name, "name", &text) &&
        succeeded(text ? axle_trace_begin_range(runtime, text) : axle_trace_end_range(runtime)));
}

PyObject *stream_mark_range(PyObject *self, PyObject *name)
{
    const char *text;
    Queue *queue = read_optional_text(name, "name", &text) ? queue_take(self) : NULL;
    struct command command;
    return queue_finish(queue,
                        queue && QUEUE_COMMAND(&command, queue,
                                               text ? axle_stream_begin_range(queue->handle, text)
                                                    : axle_stream_end_range(queue->handle)));
}

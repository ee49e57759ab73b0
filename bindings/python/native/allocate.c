#include "allocate.h"

#include "wait.h"

#include <stdlib.h>

static void free_on_host(Memory *memory)
{
    free(memory->pointer);
}

static void free_now(Memory *memory)
{
    WITHOUT_GIL(axle_memory_free(memory->device->handle, memory->pointer));
}

/* A free in a capture would tie memory from outside to the graph, so that waits for the ledger. */
static void free_in_order(Memory *memory)
{
    Queue *home = memory->home;
    axle_status status = AXLE_ERROR_INVALID_STATE;
    if (!home->capture || memory->born_in)
        WITHOUT_GIL(status = axle_stream_free(home->handle, memory->pointer));
    Memory *heir = status == AXLE_OK ? NULL : memory_new(memory->device, memory->kind);
    if (heir) {
        heir->pointer = memory->pointer;
        heir->size = memory->size;
        heir->release = free_now;
        ledger_hold(home->ledger, (PyObject *)heir);
        memory_drop(heir);
    }
}

struct request {
    Memory *memory;
    const Queue *queue; /* NULL outside the pools */
    axle_pool *pool;
};

static axle_status ask(const struct request *request)
{
    Memory *memory = request->memory;
    axle_stream *stream = request->queue ? request->queue->handle : NULL;
    if (request->pool)
        return axle_stream_alloc_from(stream, request->pool, memory->size, &memory->pointer);
    return stream ? axle_stream_alloc(stream, memory->size, &memory->pointer)
                  : axle_memory_alloc(memory->device->handle, memory->size, memory->kind,
                                      &memory->pointer);
}

/* What only queued work still holds is as good as a queued free (M6). */
static bool fulfil(const struct request *request)
{
    axle_status status;
    ledgers_tidy();
    WITHOUT_GIL(status = ask(request));
    if (status == AXLE_ERROR_OUT_OF_MEMORY) {
        if (!wait_for_all(ledgers_pending(NULL)))
            return false;
        WITHOUT_GIL(status = ask(request));
    }
    return succeeded(status);
}

Memory *allocate(Device *device, uint32_t kind, size_t size)
{
    Memory *memory = memory_new(device, kind);
    if (!memory)
        return NULL;
    memory->size = size;
    if (device ? fulfil(&(struct request){.memory = memory})
               : posix_memalign(&memory->pointer, AXLE_MEMORY_ALIGNMENT, size) == 0 ||
                     REFUSE_MEMORY()) {
        memory->release = device ? free_now : free_on_host;
        return memory;
    }
    DROP(memory);
    return NULL;
}

static bool read_layout(PyObject *shape, PyObject *dtype, struct layout *out)
{
    *out = (struct layout){0};
    return read_axes(shape, "shape", &out->ndim, out->shape) &&
           (!dtype || read_dtype(dtype, "dtype", &out->dtype)) &&
           layout_complete(out, true, "shape");
}

static PyObject *buffer_over(Memory *memory, struct layout *layout)
{
    layout->data = memory ? memory->pointer : NULL;
    return buffer_new(memory, layout);
}

PyObject *device_alloc(PyObject *self, PyObject *args, PyObject *kwargs)
{
    const char *const kinds[] = {memory_kinds[0], memory_kinds[1], memory_kinds[2], NULL};
    PyObject *shape, *dtype = NULL, *given_kind = NULL;
    uint32_t kind = AXLE_MEMORY_DEVICE;
    struct layout layout;
    if (!PARSE(args, kwargs, "O|O$O:alloc", ("shape", "dtype", "kind"), &shape, &dtype,
               &given_kind) ||
        (given_kind && !read_choice(given_kind, "kind", kinds, &kind)) ||
        !read_layout(shape, dtype, &layout))
        return NULL;
    return buffer_over(allocate((Device *)self, kind, (size_t)layout.reach.size), &layout);
}

/* An adopted stream is no home, since closing it must release it (V3). */
static Memory *allocate_in_order(Queue *queue, const Handle *pool, size_t size)
{
    Memory *memory = memory_new(queue->device, AXLE_MEMORY_DEVICE);
    if (!memory)
        return NULL;
    memory->size = size;
    struct command command = command_begin(queue);
    bool ok = fulfil(&(struct request){memory, queue, pool ? pool->pointer : NULL});
    command_end(&command, AXLE_OK);
    if (!ok) {
        DROP(memory);
        return NULL;
    }
    memory->release = queue->adopted ? free_now : free_in_order;
    memory->home = queue->adopted ? NULL : SHARE(queue);
    if (queue->capture)
        memory_note_birth(memory, queue->capture);
    command_hold(&command, memory); /* earlier work may still be using the block */
    return memory;
}

PyObject *stream_alloc(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *shape, *dtype = NULL, *given_pool = Py_None;
    struct layout layout;
    if (!PARSE(args, kwargs, "O|O$O:alloc", ("shape", "dtype", "pool"), &shape, &dtype,
               &given_pool) ||
        !read_layout(shape, dtype, &layout))
        return NULL;
    Queue *queue = queue_take(self);
    Handle *pool = NULL;
    Memory *memory = NULL;
    if (queue && (given_pool == Py_None || (pool = resource_take(given_pool, &pool_class, "pool"))))
        memory = allocate_in_order(queue, pool, (size_t)layout.reach.size);
    DROP(pool);
    DROP(queue);
    return buffer_over(memory, &layout);
}

static void unregister(Memory *memory)
{
    WITHOUT_GIL(axle_memory_unregister(memory->device->handle, memory->pointer));
}

static Memory *register_with(Device *device, const struct operand *source)
{
    const struct reach *reach = &source->layout->reach;
    Memory *memory = memory_new(device, AXLE_MEMORY_REGISTERED);
    if (!memory)
        return NULL;
    memory->size = (size_t)(reach->high - reach->low);
    memory->pointer = memory->size ? source->layout->data + reach->low : NULL;
    axle_status status;
    WITHOUT_GIL(status = axle_memory_register(device->handle, memory->pointer, memory->size));
    if (!succeeded(status)) {
        DROP(memory);
        return NULL;
    }
    memory->lender = (PyObject *)SHARE(source->memory);
    memory->release = unregister;
    return memory;
}

PyObject *device_register(PyObject *self, PyObject *value)
{
    Device *device = (Device *)self;
    struct operand source;
    ledgers_tidy(); /* an earlier registration of it may be garbage */
    bool ok = operand_read(value, "source", device->runtime, NULL, &source) &&
              (!source.memory->device || REFUSE_VALUE("source must be plain host memory"));
    PyObject *buffer = ok ? buffer_new(register_with(device, &source), source.layout) : NULL;
    memory_drop(source.memory);
    return buffer;
}

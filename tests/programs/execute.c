#include "execute.h"

#include "program_kernels.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE UINT64_C(30000000000) /* ns */
#define WORD sizeof(uint32_t)

#define TRY(call)                    \
    do {                             \
        axle_status tried_ = (call); \
        if (tried_ != AXLE_OK)       \
            return tried_;           \
    } while (0)

enum {
    BLOCK = 64,
    VALUE_ARG = 2,
    ARG_COUNT = 4
};

/* What a kernel or a host function is given. */
struct mix {
    uint32_t *dst, *src;
    uint32_t value, count;
};

struct executor {
    const struct program *program;
    axle_device *devices[DEVICES + 1]; /* by place, so NULL for the host */
    void *handles[HANDLE_TYPES][MAX_HANDLES];
    uint32_t *memory[MAX_BUFFERS];
    sem_t gates[MAX_HANDLES];
    struct mix mixes[MAX_OPS];
};

static axle_status load_module(axle_device *device, axle_module **out)
{
    return axle_module_load(device, program_kernels_images, program_kernels_image_count, out);
}

bool can_launch(axle_device *device)
{
    axle_module *module = NULL;
    axle_status status = load_module(device, &module);
    axle_module_release(module);
    return status != AXLE_ERROR_UNSUPPORTED;
}

static axle_status create(struct executor *e, const struct op *op)
{
    axle_device *device = e->devices[device_of(op->handle)];
    void *out = &e->handles[op->type][op->handle];
    bool is_second_kind = op->handle / DEVICES % 2;
    axle_pool_options pool = {sizeof pool, .flags = is_second_kind ? AXLE_POOL_PLAIN_MEMORY : 0};
    switch (op->type) {
    case STREAM:
        return axle_stream_create(device, NULL, out);
    case EVENT:
        return axle_event_create(device, is_second_kind ? AXLE_EVENT_TIMING : 0, out);
    case POOL:
        return axle_pool_create(device, &pool, out);
    default:
        return load_module(device, out);
    }
}

static void release(enum handle_type type, void *handle)
{
    if (type == STREAM)
        axle_stream_release(handle);
    else if (type == EVENT)
        axle_event_release(handle);
    else if (type == POOL)
        axle_pool_release(handle);
    else if (type == MODULE)
        axle_module_release(handle);
    else
        axle_graph_release(handle);
}

static axle_device *device_holding(const struct executor *e, int buffer)
{
    return e->devices[e->program->buffers[buffer].place];
}

/* NULL for pageable memory. */
static axle_device *allocator_of(const struct executor *e, int buffer)
{
    int pinned_by = e->program->buffers[buffer].pinned_by;
    return pinned_by == NONE ? device_holding(e, buffer) : e->devices[pinned_by];
}

static size_t size_of(const struct executor *e, int buffer)
{
    return e->program->buffers[buffer].words * WORD;
}

static axle_status allocate_zeroed(struct executor *e, int buffer)
{
    axle_device *device = device_holding(e, buffer);
    size_t size = size_of(e, buffer);
    if (!allocator_of(e, buffer)) {
        e->memory[buffer] = calloc(1, size);
        return AXLE_OK;
    }
    TRY(axle_memory_alloc(allocator_of(e, buffer), size,
                          device ? AXLE_MEMORY_DEVICE : AXLE_MEMORY_PINNED,
                          (void **)&e->memory[buffer]));
    void *zeros = calloc(1, size);
    axle_status status = axle_memory_copy(device, e->memory[buffer], NULL, zeros, size);
    free(zeros);
    return status;
}

static axle_status free_now(struct executor *e, int buffer)
{
    if (allocator_of(e, buffer))
        return axle_memory_free(allocator_of(e, buffer), e->memory[buffer]);
    free(e->memory[buffer]);
    e->memory[buffer] = NULL;
    return AXLE_OK;
}

static axle_status read_now(struct executor *e, int buffer, uint64_t *out_digest)
{
    size_t size = size_of(e, buffer);
    uint32_t *words = malloc(size);
    axle_status status =
        axle_memory_copy(NULL, words, device_holding(e, buffer), e->memory[buffer], size);
    if (status == AXLE_OK)
        *out_digest = digest_of(words, size / WORD);
    free(words);
    return status;
}

static axle_pool *pool_named(const struct executor *e, int handle)
{
    return handle == NONE ? NULL : e->handles[POOL][handle];
}

static axle_status allocate_on(struct executor *e, axle_stream *stream, const struct op *op)
{
    axle_pool *pool = pool_named(e, op->handle);
    void **out = (void **)&e->memory[op->dst];
    size_t size = size_of(e, op->dst);
    return pool ? axle_stream_alloc_from(stream, pool, size, out)
                : axle_stream_alloc(stream, size, out);
}

static axle_status allocate_tightly(struct executor *e, axle_stream *stream, const struct op *op)
{
    axle_pool *pool = pool_named(e, op->handle);
    axle_pool_info info = {.struct_size = sizeof info};
    TRY(axle_pool_get_info(pool, &info));
    TRY(axle_pool_set_limit(pool, info.in_use + size_of(e, op->dst)));
    axle_status status = allocate_on(e, stream, op);
    TRY(axle_pool_set_limit(pool, 0));
    return status == AXLE_ERROR_OUT_OF_MEMORY ? allocate_on(e, stream, op) : status;
}

static struct mix mix_of(const struct executor *e, const struct op *op)
{
    return (struct mix){e->memory[op->dst], e->memory[op->src], op->value, op->count};
}

static axle_status mix_on_host(void *user, axle_status stream_status)
{
    const struct mix *mix = user;
    mix_words(mix->dst, mix->src, mix->count, mix->value);
    return stream_status;
}

static axle_status launch_or_set(struct executor *e, axle_stream *stream, const struct op *op)
{
    struct mix mix = mix_of(e, op);
    axle_arg args[ARG_COUNT] = {AXLE_ARG_OUT(mix.dst), AXLE_ARG_IN(mix.src), AXLE_ARG(mix.value),
                                AXLE_ARG(mix.count)};
    axle_launch shape = {sizeof shape, .grid = {(op->count + BLOCK - 1) / BLOCK, 1, 1},
                         .block = {BLOCK, 1, 1}};
    if (op->kind == OP_SET_LAUNCH)
        return axle_graph_set_launch(e->handles[GRAPH][op->handle], op->launch, &shape, args,
                                     ARG_COUNT);
    axle_kernel *kernel;
    TRY(axle_module_kernel(e->handles[MODULE][device_of(op->stream)], "mix_in", &kernel));
    return axle_stream_launch(stream, kernel, &shape, args, ARG_COUNT);
}

static axle_status pass_gate(void *gate, axle_status stream_status)
{
    sem_wait(gate);
    return stream_status;
}

static axle_status sync_with(const struct executor *e, const struct op *op)
{
    uint64_t timeout = op->value ? AXLE_FOREVER : PATIENCE;
    if (op->kind == OP_SYNC_DEVICE)
        return axle_device_sync(e->devices[op->handle], timeout);
    void *handle = e->handles[op->type][op->handle];
    return op->type == STREAM ? axle_stream_sync(handle, timeout)
                              : axle_event_sync(handle, timeout);
}

static axle_status spoil(axle_stream *stream)
{
    axle_graph *graph;
    bool refused = axle_stream_sync(stream, 0) == AXLE_ERROR_INVALID_STATE &&
                   axle_stream_end_capture(stream, &graph) == AXLE_ERROR_INVALID_STATE;
    return refused ? AXLE_OK : AXLE_ERROR_INVALID_STATE;
}

static axle_status run_on_stream(struct executor *e, axle_stream *stream, const struct op *op)
{
    axle_capture_options capture = {.struct_size = sizeof capture};
    struct mix *mix = &e->mixes[op - e->program->ops];
    switch (op->kind) {
    case OP_STREAM_ALLOC:
        return allocate_on(e, stream, op);
    case OP_TIGHT_ALLOC:
        return allocate_tightly(e, stream, op);
    case OP_STREAM_FREE:
        return axle_stream_free(stream, e->memory[op->dst]);
    case OP_USE:
        return axle_stream_use(stream, device_holding(e, op->dst), e->memory[op->dst]);
    case OP_FILL:
        return axle_stream_fill(stream, e->memory[op->dst] + op->offset, &op->value, WORD,
                                op->count * WORD);
    case OP_COPY:
        return axle_stream_copy(stream, device_holding(e, op->dst), e->memory[op->dst] + op->offset,
                                device_holding(e, op->src), e->memory[op->src] + op->offset,
                                op->count * WORD);
    case OP_LAUNCH:
        return launch_or_set(e, stream, op);
    case OP_CALL:
        *mix = mix_of(e, op);
        TRY(axle_stream_mark_access(stream, NULL, mix->src, op->count * WORD, AXLE_ACCESS_READ));
        TRY(axle_stream_mark_access(stream, NULL, mix->dst, op->count * WORD, AXLE_ACCESS_WRITE));
        return axle_stream_call(stream, mix_on_host, mix);
    case OP_RECORD:
        return axle_stream_record(stream, e->handles[EVENT][op->handle]);
    case OP_WAIT:
        return axle_stream_wait(stream, e->handles[EVENT][op->handle]);
    case OP_HOLD:
        return axle_stream_call(stream, pass_gate, &e->gates[op->stream]);
    case OP_BEGIN:
        capture.pool = pool_named(e, op->handle);
        return axle_stream_begin_capture(stream, &capture);
    case OP_END:
        return axle_stream_end_capture(stream, (axle_graph **)&e->handles[GRAPH][op->handle]);
    case OP_SPOIL:
        return spoil(stream);
    default:
        return axle_stream_replay(stream, e->handles[GRAPH][op->handle]);
    }
}

static axle_status run(struct executor *e, const struct op *op, uint64_t *out_digest)
{
    switch (op->kind) {
    case OP_CREATE:
        return create(e, op);
    case OP_RELEASE:
        release(op->type, e->handles[op->type][op->handle]);
        e->handles[op->type][op->handle] = NULL;
        return AXLE_OK;
    case OP_ALLOC:
        return allocate_zeroed(e, op->dst);
    case OP_FREE:
        return free_now(e, op->dst);
    case OP_READ:
        return read_now(e, op->src, out_digest);
    case OP_TRIM:
        return axle_pool_trim(pool_named(e, op->handle), 0);
    case OP_OPEN:
        sem_post(&e->gates[op->stream]);
        return AXLE_OK;
    case OP_SYNC:
    case OP_SYNC_DEVICE:
        return sync_with(e, op);
    case OP_SET_ARG:
        return axle_graph_set_arg(e->handles[GRAPH][op->handle], op->launch, VALUE_ARG,
                                  &(axle_arg)AXLE_ARG(op->value));
    case OP_SET_LAUNCH:
        return launch_or_set(e, NULL, op);
    default:
        return run_on_stream(e, e->handles[STREAM][op->stream], op);
    }
}

/* Lets the work of a program that has stopped halfway come to an end. The runtime frees the rest.
 */
static void abandon(struct executor *e)
{
    for (int i = 0; i < MAX_HANDLES; i++) {
        sem_post(&e->gates[i]);
        for (enum handle_type type = 0; type < HANDLE_TYPES; type++)
            release(type, e->handles[type][i]);
    }
    for (int i = 0; i < DEVICES; i++)
        if (axle_device_sync(e->devices[i], PATIENCE) != AXLE_OK)
            abort();
    for (int i = 0; i < e->program->buffer_count; i++)
        if (!allocator_of(e, i))
            free(e->memory[i]);
}

axle_status execute(const struct program *program, axle_device *const devices[DEVICES],
                    struct results *out, int *out_failed)
{
    struct executor *e = calloc(1, sizeof *e);
    e->program = program;
    for (int i = 0; i < DEVICES; i++)
        e->devices[i] = devices[i];
    for (int i = 0; i < MAX_HANDLES; i++)
        sem_init(&e->gates[i], 0, 0);
    axle_status status = AXLE_OK;
    for (int i = 0; i < program->op_count && status == AXLE_OK; i++) {
        *out_failed = i;
        status = run(e, &program->ops[i], &out->digests[i]);
    }
    if (status != AXLE_OK) {
        char *words = strdup(axle_last_error());
        abandon(e);
        axle_fail(status, "%s", words);
        free(words);
    }
    free(e);
    return status;
}

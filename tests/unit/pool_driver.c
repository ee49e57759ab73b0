#include "pool_driver.h"

#undef fail /* CMocka's, but the core has a service of that name */

#include "far_memory.h"

#include <time.h>

/* An address has its allocation's size in it, so a free knows that. */
#define SIZE_SHIFT 36
#define MOMENT_NS 20000000

axle_runtime *runtime;
axle_device *device;
axle_stream *stream, *other;
axle_pool *pool;

static const axle_core *core;
static const axle_backend *mock;
static atomic_size_t used, next_address;
static _Atomic(struct gate *) allocate_gate, free_gate;
static char source, target;

void hold_next_allocate(struct gate *gate)
{
    gate_init(gate);
    allocate_gate = gate;
}

void hold_next_free(struct gate *gate)
{
    gate_init(gate);
    free_gate = gate;
}

static void pass(_Atomic(struct gate *) *next)
{
    struct gate *gate = atomic_exchange(next, NULL);
    if (gate)
        gate_pass(gate, AXLE_OK);
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    axle_status status = mock->describe(state, index, out);
    out->total_memory = DEVICE_MEMORY;
    out->allocation_alignment = AXLE_MEMORY_ALIGNMENT;
    return status;
}

static axle_status allocate(void *handle, size_t size, void **out)
{
    size_t before = used;
    bool fits;
    do
        fits = before + size <= DEVICE_MEMORY;
    while (fits && !atomic_compare_exchange_weak(&used, &before, before + size));
    pass(&allocate_gate);
    if (!fits)
        return core->fail(AXLE_ERROR_OUT_OF_MEMORY, "the driver has no room");
    *out = (void *)(size << SIZE_SHIFT | atomic_fetch_add(&next_address, DEVICE_MEMORY));
    return AXLE_OK;
}

static axle_status free_memory(void *handle, void *pointer)
{
    pass(&free_gate);
    used -= (uintptr_t)pointer >> SIZE_SHIFT;
    return AXLE_OK;
}

static axle_status query_free_memory(void *handle, uint64_t *out)
{
    *out = DEVICE_MEMORY - used;
    return AXLE_OK;
}

static axle_status device_native(void *handle, axle_native_device *out)
{
    return AXLE_OK;
}

/* Foreign code would have made the queue earlier. */
static axle_status queue_adopt(void *handle, void *native_stream, void **out)
{
    axle_status status = mock->queue_create(handle, 0, out);
    *(void **)native_stream = *out;
    return status;
}

static void *queue_native(void *handle, void *queue)
{
    return queue;
}

static void queue_destroy(void *handle, void *queue)
{
    mock->queue_finish(handle, queue); /* an adopted one may have foreign work left */
    mock->queue_destroy(handle, queue);
}

static axle_status queue_call(void *handle, void *queue, axle_native_fn function, void *user)
{
    return function(user, queue);
}

static const axle_backend *entry(const axle_core *services)
{
    static axle_backend table;
    if (!mock) {
        core = services;
        table = *(mock = axle_backend_entry(services));
        table.describe = describe;
        table.allocate = allocate;
        table.free = free_memory;
        table.query_free_memory = query_free_memory;
        table.device_native = device_native;
        table.queue_adopt = queue_adopt;
        table.queue_native = queue_native;
        table.queue_destroy = queue_destroy;
        table.queue_call = queue_call;
    }
    return &table;
}

int set_up_pools(void **state)
{
    runtime = new_runtime();
    assert_ok(axle_backend_register(runtime, entry, NULL));
    device = device_named(runtime, "mock");
    stream = new_stream(device, 0);
    other = new_stream(device, 0);
    assert_ok(axle_pool_create(device, NULL, &pool));
    return 0;
}

int tear_down_pools(void **state)
{
    axle_pool_release(pool);
    axle_stream_release(other);
    axle_stream_release(stream);
    axle_runtime_release(runtime);
    mock_reset();
    assert_int_equal(used, 0);
    return 0;
}

void queue_work(axle_stream *on)
{
    assert_ok(axle_stream_copy(on, device, far_flip(&target), NULL, &source, 1));
}

axle_status queue_foreign_work(void *unused, void *native_stream)
{
    return mock->copy(NULL, native_stream, far_flip(&target), &source, 1, AXLE_COPY_TO_DEVICE);
}

void *take_block(axle_stream *on, size_t size)
{
    void *block = NULL;
    assert_ok(axle_stream_alloc_from(on, pool, size, &block));
    return block;
}

axle_status run_allocator(void *allocator, axle_status stream_status)
{
    struct allocator *a = allocator;
    a->status = a->stream ? axle_stream_alloc_from(a->stream, pool, a->size, &a->block)
                          : axle_memory_alloc(device, a->size, AXLE_MEMORY_DEVICE, &a->block);
    return AXLE_OK;
}

static void *run_thread(void *allocator)
{
    run_allocator(allocator, AXLE_OK);
    sem_post(&((struct allocator *)allocator)->ended);
    return NULL;
}

void start_allocator(struct allocator *allocator)
{
    sem_init(&allocator->ended, 0, 0);
    assert_int_equal(pthread_create(&allocator->thread, NULL, run_thread, allocator), 0);
}

bool allocator_has_ended(struct allocator *allocator)
{
    nanosleep(&(struct timespec){.tv_nsec = MOMENT_NS}, NULL);
    return sem_trywait(&allocator->ended) == 0;
}

axle_status join_allocator(struct allocator *allocator)
{
    pthread_join(allocator->thread, NULL);
    return allocator->status;
}

#include "fixture.h"

#include "expect.h"
#include "gate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct owned {
    enum owned_kind kind;
    void *object;        /* NULL once released */
    axle_device *device; /* of memory */
    struct owned *next;
};

void own(struct fixture *f, enum owned_kind kind, void *object)
{
    struct owned *owned = malloc(sizeof *owned);
    EXPECT(owned);
    *owned = (struct owned){kind, object, NULL, f->owned};
    f->owned = owned;
}

void own_memory(struct fixture *f, axle_device *device, void *memory)
{
    own(f, OWNED_MEMORY, memory);
    f->owned->device = device;
}

/* NOLINTBEGIN(misc-no-recursion): a twin is a fixture inside a fixture */
static void dispose(struct fixture *f, struct owned *owned)
{
    void *object = owned->object;
    owned->object = NULL;
    switch (owned->kind) {
    case OWNED_GATE:
        open_gate(object);
        break;
    case OWNED_THREAD:
        wait_for_thread(object);
        break;
    case OWNED_TWIN:
        fixture_close(object);
        break;
    case OWNED_STREAM:
        axle_stream_release(object);
        break;
    case OWNED_EVENT:
        axle_event_release(object);
        break;
    case OWNED_GRAPH:
        axle_graph_release(object);
        break;
    case OWNED_POOL:
        axle_pool_release(object);
        break;
    case OWNED_MODULE:
        axle_module_release(object);
        break;
    case OWNED_MEMORY: /* refused if the test has freed it, and gone with a released runtime */
        if (f->runtime)
            axle_memory_free(owned->device, object);
        break;
    case OWNED_REGISTRATION: /* likewise */
        if (f->runtime)
            axle_memory_unregister(f->device, object);
        break;
    case OWNED_RUNTIME:
        axle_runtime_release(object);
        break;
    case OWNED_HOST:
        free(object);
        break;
    }
}

void release(struct fixture *f, void *handle)
{
    if (handle == f->runtime) {
        axle_module_release(f->kernels);
        axle_runtime_release(f->runtime);
        f->kernels = NULL;
        f->runtime = NULL;
        return;
    }
    struct owned *owned = f->owned;
    while (owned && owned->object != handle)
        owned = owned->next;
    EXPECT(owned);
    dispose(f, owned);
}

void release_in_order(struct fixture *f, void **handles, size_t count, size_t order)
{
    for (size_t left = count; left > 0; order /= left--) {
        release(f, handles[order % left]);
        handles[order % left] = handles[left - 1];
    }
}

static void wait_until_idle(struct fixture *f)
{
    for (struct owned *owned = f->owned; owned; owned = owned->next)
        if (owned->kind == OWNED_STREAM && owned->object)
            axle_stream_sync(owned->object, AXLE_FOREVER);
    if (f->runtime)
        axle_device_sync(f->device, AXLE_FOREVER);
    if (f->runtime && f->other)
        axle_device_sync(f->other, AXLE_FOREVER);
    if (f->runtime && f->peer)
        axle_device_sync(f->peer, AXLE_FOREVER);
}

void fixture_clean(struct fixture *f)
{
    for (enum owned_kind kind = OWNED_GATE; kind <= OWNED_HOST; kind++) {
        if (kind == OWNED_STREAM)
            wait_until_idle(f);
        for (struct owned *owned = f->owned; owned; owned = owned->next)
            if (owned->kind == kind && owned->object)
                dispose(f, owned);
    }
    /* So that no test depends on an earlier one's blocks. A driver that checks for races also goes
     * through all of its memory for each launch. */
    axle_pool *pool;
    if (f->runtime && axle_device_get_pool(f->device, &pool) == AXLE_OK)
        axle_pool_trim(pool, 0);
    while (f->owned) {
        struct owned *next = f->owned->next;
        free(f->owned);
        f->owned = next;
    }
    f->stream = NULL;
    f->other = NULL;
    f->peer = NULL;
    f->pool_flags = 0;
}

void fixture_close(struct fixture *f)
{
    fixture_clean(f);
    release(f, f->runtime);
}

/* NOLINTEND(misc-no-recursion) */

axle_runtime *new_runtime(struct fixture *f, const axle_runtime_options *options)
{
    axle_runtime *runtime;
    OK(axle_runtime_create(options, &runtime));
    own(f, OWNED_RUNTIME, runtime);
    if (f->target.plugin)
        OK(axle_backend_load(runtime, f->target.plugin, NULL));
    return runtime;
}

void fixture_start(struct fixture *f)
{
    if (!f->runtime) {
        axle_runtime *runtime = new_runtime(f, NULL);
        OK(axle_device_find(runtime, f->target.device, &f->device));
        f->info.struct_size = sizeof f->info;
        OK(axle_device_get_info(f->device, &f->info));
        f->owned->object = NULL; /* it outlives this test */
        f->runtime = runtime;
    }
    f->random_state = (uint64_t)f->target.seed + 1;
    f->stream = new_stream(f);
}

struct fixture *new_twin(struct fixture *f)
{
    struct fixture *twin = NEW(f, struct fixture, 1);
    twin->target = f->target;
    twin->pool_flags = f->pool_flags;
    own(f, OWNED_TWIN, twin);
    fixture_start(twin);
    return twin;
}

uint32_t level_of(axle_device *device, uint32_t capability)
{
    uint32_t level;
    OK(axle_device_capability(device, capability, &level));
    return level;
}

bool has_capability(axle_device *device, uint32_t capability)
{
    return level_of(device, capability) != AXLE_ABSENT;
}

void require_capability(struct fixture *f, uint32_t capability)
{
    if (!has_capability(f->device, capability))
        skip_test("the capability %s is absent", axle_capability_name(capability));
}

axle_device *other_device(struct fixture *f)
{
    axle_device *device;
    if (axle_device_find(f->runtime, "cpu", &device) == AXLE_OK && device != f->device)
        f->other = device;
    for (uint32_t i = 0; !f->other && axle_device_at(f->runtime, i, &device) == AXLE_OK; i++)
        if (device != f->device)
            f->other = device;
    if (!f->other)
        skip_test("the capability peer_copy cannot be tested: the runtime has no second device");
    return f->other;
}

axle_device *peer_device(struct fixture *f)
{
    char name[128];
    snprintf(name, sizeof name, "%s:%d", f->info.backend, f->info.index == 0);
    axle_status status = axle_device_find(f->runtime, name, &f->peer);
    if (status == AXLE_ERROR_NOT_FOUND)
        skip_test("the capability peer_copy cannot be tested: the backend has no second device");
    OK(status);
    return f->peer;
}

axle_stream *new_stream_on(struct fixture *f, axle_device *device)
{
    axle_stream *stream;
    OK(axle_stream_create(device, NULL, &stream));
    own(f, OWNED_STREAM, stream);
    return stream;
}

axle_stream *new_stream(struct fixture *f)
{
    return new_stream_on(f, f->device);
}

axle_event *new_event_on(struct fixture *f, axle_device *device, uint32_t flags)
{
    axle_event *event;
    OK(axle_event_create(device, flags, &event));
    own(f, OWNED_EVENT, event);
    return event;
}

axle_event *new_event(struct fixture *f, uint32_t flags)
{
    return new_event_on(f, f->device, flags);
}

axle_device *device_of(axle_stream *stream)
{
    axle_stream_info info = {.struct_size = sizeof info};
    OK(axle_stream_get_info(stream, &info));
    return info.device;
}

axle_event *new_record(struct fixture *f, axle_stream *stream)
{
    axle_event *event = new_event_on(f, device_of(stream), 0);
    OK(axle_stream_record(stream, event));
    return event;
}

void follow(struct fixture *f, axle_stream *waiter, axle_stream *stream)
{
    OK(axle_stream_wait(waiter, new_record(f, stream)));
}

void *new_host(struct fixture *f, size_t size)
{
    void *memory = calloc(1, size);
    EXPECT(memory);
    own(f, OWNED_HOST, memory);
    return memory;
}

size_t random_below(struct fixture *f, size_t bound)
{
    f->random_state = f->random_state * 6364136223846793005U + 1442695040888963407U;
    return (f->random_state >> 33) % bound;
}

uint8_t *new_random(struct fixture *f, size_t size)
{
    /* The period is a prime, so a piece in the wrong place shows. */
    const size_t period = 65537;
    uint8_t *bytes = new_host(f, size);
    for (size_t i = 0; i < size && i < period; i++)
        bytes[i] = (uint8_t)random_below(f, 256);
    for (size_t at = period; at < size; at += period)
        memcpy(bytes + at, bytes, size - at < period ? size - at : period);
    return bytes;
}

void *new_allocation(struct fixture *f, axle_device *device, size_t size, uint32_t kind)
{
    if (!device)
        return new_host(f, size);
    void *memory;
    OK(axle_memory_alloc(device, size, kind, &memory));
    own_memory(f, device, memory);
    return memory;
}

void *new_copy_on(struct fixture *f, axle_device *device, const void *bytes, size_t size)
{
    void *memory = new_allocation(f, device, size, AXLE_MEMORY_DEVICE);
    OK(axle_memory_copy(device, memory, NULL, bytes, size));
    return memory;
}

void *new_memory(struct fixture *f, size_t size, uint8_t byte)
{
    return new_copy_on(f, f->device, memset(new_host(f, size), byte, size), size);
}

void *read_back(struct fixture *f, const void *memory, size_t size)
{
    void *copy = new_host(f, size);
    OK(axle_memory_copy(NULL, copy, f->device, memory, size));
    return copy;
}

axle_status fill_bytes(axle_stream *stream, void *memory, uint8_t byte, size_t size)
{
    return axle_stream_fill(stream, memory, &byte, 1, size);
}

uint64_t allocated_bytes(axle_device *device)
{
    axle_memory_info info = {.struct_size = sizeof info};
    OK(axle_memory_get_info(device, &info));
    return info.allocated - info.cached;
}

void *handle_of(axle_stream *stream)
{
    void *handle;
    OK(axle_stream_get_native(stream, &handle));
    return handle;
}

#include "device/device.h"

#include "base/error.h"
#include "device/allocations.h"
#include "device/channel.h"
#include "device/marker_pool.h"
#include "device/transfer.h"
#include "os/float_mode.h"

#include <stdio.h>

enum {
    DEFAULT_ARG_BYTES = 4096,
    MOST_ARG_BYTES = 65536
};

static void fill_in_defaults(axle_backend_device *about)
{
    const char **strings[] = {&about->description,   &about->vendor, &about->driver,
                              &about->image_formats, &about->target, &about->pci_address};
    for (size_t i = 0; i < sizeof strings / sizeof strings[0]; i++)
        if (!*strings[i])
            *strings[i] = "";
    if (about->kind > AXLE_DEVICE_CPU) /* of a later release */
        about->kind = AXLE_DEVICE_ACCELERATOR;
    if (!about->max_allocation || about->max_allocation > about->total_memory)
        about->max_allocation = about->total_memory;
    if (!about->compute_units)
        about->compute_units = 1;
    if (!about->max_arg_bytes)
        about->max_arg_bytes = DEFAULT_ARG_BYTES;
    if (about->max_arg_bytes > MOST_ARG_BYTES)
        about->max_arg_bytes = MOST_ARG_BYTES;
    if (!about->pointer_alignment)
        about->pointer_alignment = 1;
    if (!about->allocation_alignment)
        about->allocation_alignment = AXLE_MEMORY_ALIGNMENT;
    if (!about->max_pattern_size)
        about->max_pattern_size = LARGEST_PATTERN;
    if (about->flags & AXLE_BACKEND_DEVICE_IS_HOST)
        about->flags |= AXLE_BACKEND_DEVICE_UNIFIED_ADDRESSES;
}

/* Native if the backend offers it for this device, else what the core can do instead. */
static void offer(axle_device *device, uint32_t capability, bool offered, uint8_t otherwise)
{
    bool native = offered && !(device->about.lacks & AXLE_CAPABILITY_BIT(capability));
    device->capabilities[capability] = native ? AXLE_NATIVE : otherwise;
}

static void derive_capabilities(axle_device *device)
{
    const axle_backend *ops = device->ops;
    bool host = device_is_host(device);
    offer(device, AXLE_CAPABILITY_QUEUES, ops->queue_create, AXLE_EMULATED);
    bool queues = device_has_queues(device);
    offer(device, AXLE_CAPABILITY_PRIORITIES,
          queues && (device->about.flags & AXLE_BACKEND_DEVICE_PRIORITIES),
          host && !queues ? AXLE_EMULATED : AXLE_ABSENT);
    offer(device, AXLE_CAPABILITY_TIMING, queues && ops->event_elapsed, AXLE_EMULATED);
    offer(device, AXLE_CAPABILITY_FILL, ops->fill, AXLE_EMULATED);
    offer(device, AXLE_CAPABILITY_STRIDED_COPY, ops->copy_strided, AXLE_EMULATED);
    offer(device, AXLE_CAPABILITY_PINNED_MEMORY, ops->pinned_allocate || host, AXLE_EMULATED);
    offer(device, AXLE_CAPABILITY_SHARED_MEMORY, ops->shared_allocate || host, AXLE_ABSENT);
    offer(device, AXLE_CAPABILITY_FREE_MEMORY, ops->query_free_memory, AXLE_EMULATED);
    offer(device, AXLE_CAPABILITY_KERNELS, ops->launch, AXLE_ABSENT);
    offer(device, AXLE_CAPABILITY_REAL_ADDRESSES, true, AXLE_ABSENT);
    offer(device, AXLE_CAPABILITY_HOST_MEMORY, host, AXLE_ABSENT);
    offer(device, AXLE_CAPABILITY_REGISTERED_MEMORY, ops->host_register || host, AXLE_EMULATED);
    offer(device, AXLE_CAPABILITY_VIRTUAL_MEMORY, ops->range_reserve, AXLE_ABSENT);
    offer(device, AXLE_CAPABILITY_PEER_COPY, ops->copy_peer, AXLE_EMULATED);

    bool kernels = device_is_native(device, AXLE_CAPABILITY_KERNELS);
    offer(device, AXLE_CAPABILITY_FLOAT64, kernels, AXLE_ABSENT);
    offer(device, AXLE_CAPABILITY_ATOMICS_64, kernels, AXLE_ABSENT);
    bool resident = kernels && ops->resident_groups;
    offer(device, AXLE_CAPABILITY_CLUSTERS, resident && device->about.max_cluster_groups > 1,
          AXLE_ABSENT);
    if (!device_is_native(device, AXLE_CAPABILITY_CLUSTERS))
        device->about.max_cluster_groups = 1;
    offer(device, AXLE_CAPABILITY_COOPERATIVE_LAUNCH,
          resident && device_has_flag(device, AXLE_BACKEND_DEVICE_COOPERATIVE), AXLE_ABSENT);
    offer(device, AXLE_CAPABILITY_NATIVE_HANDLES, queues && ops->queue_adopt, AXLE_ABSENT);
    offer(device, AXLE_CAPABILITY_FOREIGN_CAPTURE,
          device_is_native(device, AXLE_CAPABILITY_NATIVE_HANDLES) && ops->queue_is_captured,
          AXLE_ABSENT);
    offer(device, AXLE_CAPABILITY_GRAPHS, queues && ops->graph_begin, AXLE_EMULATED);
    offer(device, AXLE_CAPABILITY_GRAPH_UPDATES,
          device_is_native(device, AXLE_CAPABILITY_GRAPHS) && ops->graph_set_launch, AXLE_EMULATED);
}

static axle_status check_launch_limits(const axle_device *device)
{
    const axle_backend_device *about = &device->about;
    const char *missing = about->max_group_threads ? NULL : "max_group_threads";
    for (int i = 0; i < 3; i++)
        missing = !about->max_grid[i] ? "max_grid" : !about->max_block[i] ? "max_block" : missing;
    return missing ? FAIL(AXLE_ERROR_BACKEND, "%s has kernels, but its %s has a 0", device->name,
                          missing)
                   : AXLE_OK;
}

axle_status device_init(axle_device *device, struct backend *backend, uint32_t index)
{
    handle_init(&device->handle, HANDLE_DEVICE, &backend->runtime->handle);
    device->has_layers = backend->runtime->has_layers;
    device->runtime = backend->runtime;
    device->backend = backend;
    device->ops = &backend->table;
    device->index = index;
    snprintf(device->name, sizeof device->name, "%s:%u", backend->name, index);

    /* A backend built against a later header fills in its own, larger struct. */
    union {
        axle_backend_device about;
        char room[DESCRIPTION_ROOM];
    } out = {.room = {0}};
    out.about.struct_size = sizeof out.about;
    TRY(device_result(device, device->ops->describe(backend->state, index, &out.about),
                      "describe itself"));
    device->about = out.about;
    if (!device->about.total_memory || device->about.total_memory > INT64_MAX)
        return FAIL(AXLE_ERROR_BACKEND, "%s reports no usable total_memory", device->name);
    if (device->about.max_pattern_size & (device->about.max_pattern_size - 1))
        return FAIL(AXLE_ERROR_BACKEND, "%s's max_pattern_size is no power of two", device->name);
    if (device->about.pointer_alignment & (device->about.pointer_alignment - 1))
        return FAIL(AXLE_ERROR_BACKEND, "%s's pointer_alignment is no power of two", device->name);
    fill_in_defaults(&device->about);
    derive_capabilities(device);
    return device_is_native(device, AXLE_CAPABILITY_KERNELS) ? check_launch_limits(device)
                                                             : AXLE_OK;
}

void device_finish(axle_device *device)
{
    atomic_store(&device->handle.type, HANDLE_RELEASED);
    if (device->finish_pools)
        device->finish_pools(atomic_load(&device->pools));
    marker_pool_clear(device);
    channels_clear(device);
    allocations_clear(device);
}

axle_status device_open(axle_device *device)
{
    if (!device->ops->open || atomic_load(&device->opened))
        return AXLE_OK;
    axle_status status = AXLE_OK;
    struct float_mode found = float_mode_get();
    lock_acquire(&device->open_lock);
    if (!atomic_load(&device->opened)) {
        status = device_result(device, device->ops->open(device->about.handle), "be opened");
        atomic_store(&device->opened, status == AXLE_OK);
    }
    lock_release(&device->open_lock);
    driver_passed(device->backend->driver, DRIVER_OPENED_DEVICE);
    float_mode_restore(found);
    return status;
}

axle_status device_create_queue(axle_device *device, int32_t priority, void **out)
{
    TRY(device_open(device));
    if (!device_has_queues(device))
        return AXLE_OK;
    return DEVICE_CALL(device, "create a queue", queue_create, priority, out);
}

axle_status device_adopt_queue(axle_device *device, void *native_stream, void **out)
{
    TRY(device_open(device));
    return DEVICE_CALL(device, "adopt the stream", queue_adopt, native_stream, out);
}

void device_destroy_queue(axle_device *device, void *queue)
{
    if (!device_has_queues(device))
        return;
    atomic_fetch_add(&device->slow_calls, 1);
    device->ops->queue_destroy(device->about.handle, queue);
    atomic_fetch_sub(&device->slow_calls, 1);
}

axle_status device_failed(axle_device *device, axle_status status, const char *action)
{
    if (status == AXLE_ERROR_DEVICE_LOST)
        atomic_store(&device->lost, true);
    error_blame_backend(status, device->name, action);
    return error_as_failure(status);
}

axle_status device_require(const axle_device *device, uint32_t capability, const char *what)
{
    return device_is_native(device, capability)
               ? AXLE_OK
               : FAIL(AXLE_ERROR_UNSUPPORTED, "%s has no %s", device->name, what);
}

axle_status device_mismatch(const axle_device *a, const char *of_a, const axle_device *b,
                            const char *of_b)
{
    if (a->runtime != b->runtime)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "%s and %s belong to different runtimes", of_a,
                    of_b);
    return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "%s belongs to %s, but %s to %s", of_a, a->name, of_b,
                b->name);
}

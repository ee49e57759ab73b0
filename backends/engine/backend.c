/* Axle's table, and the list of the vendor's devices. */
#include "engine.h"

#include <stdlib.h>

struct state {
    struct device *devices[MOST_DEVICES];
    uint32_t count;
};

const axle_core *axle_engine_core;

static void close_backend(void *pointer)
{
    struct state *state = pointer;
    for (uint32_t i = 0; i < state->count; i++) {
        device_close(state->devices[i]);
        free(state->devices[i]);
    }
    free(state);
}

/* The calls are bound for good once the library has had a device. The core starts a backend on one
 * thread at a time. */
static axle_status count_devices(int *out)
{
    static bool bound;
    if (!bound) {
        TRY(library_open());
        TRY(bind_library());
    }
    axle_status status = axle_vendor.shape == AXLE_SHAPE_DRIVER ? CALL(Init, 0) : AXLE_OK;
    if (status == AXLE_OK)
        status = CALL(GetDeviceCount, out);
    if (status != AXLE_OK)
        return FAIL(status, "%s: %s", axle_engine_path, axle_engine_core->last_error());
    if (*out <= 0)
        return FAIL(AXLE_ERROR_NOT_FOUND, "%s has no device", axle_engine_path);
    if (!bound)
        bind_driver();
    bound = true;
    return AXLE_OK;
}

/* A device that cannot be used leaves the reason, for the case that none can. */
static axle_status add_device(struct state *state, axle_log *log, int ordinal, int count)
{
    struct device *device = calloc(1, sizeof *device + (size_t)count * sizeof *device->peers);
    if (!device)
        return FAIL_NO_MEMORY();
    device->known.ordinal = ordinal;
    device->ranges.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (device_describe(device) == AXLE_OK) {
        state->devices[state->count++] = device;
        return AXLE_OK;
    }
    axle_engine_core->fail(AXLE_ERROR_NOT_FOUND, "%s: skipped device %d (%s): %s", axle_engine_path,
                           ordinal, device->known.name, axle_engine_core->last_error());
    axle_engine_core->log(log, AXLE_LOG_WARNING, "%s", axle_engine_core->last_error());
    free(device);
    return AXLE_OK;
}

static axle_status enumerate(axle_log *log, void **out_state, uint32_t *out_count)
{
    int count = 0;
    TRY(count_devices(&count));
    axle_engine_core->log(log, AXLE_LOG_INFO, "%s uses %s", axle_vendor.name, axle_engine_path);
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_NO_MEMORY();
    count = count < MOST_DEVICES ? count : MOST_DEVICES;
    axle_status status = AXLE_OK;
    for (int i = 0; i < count && status == AXLE_OK; i++)
        status = add_device(state, log, i, count);
    if (status != AXLE_OK || !state->count) {
        close_backend(state);
        return status == AXLE_OK ? AXLE_ERROR_NOT_FOUND : status;
    }
    *out_state = state;
    *out_count = state->count;
    return AXLE_OK;
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    *out = ((struct state *)state)->devices[index]->known.about;
    return AXLE_OK;
}

static axle_backend table = {
    .struct_size = sizeof table,
    .abi = AXLE_BACKEND_ABI,
    .enumerate = enumerate,
    .describe = describe,
    .allocate = memory_allocate,
    .free = memory_free,
    .copy = transfer_copy,
    .close = close_backend,
    .open = device_open,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .queue_finish = wait_for_queue,
    .queue_record = event_record,
    .queue_wait = event_hold_up,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_poll = wait_poll_event,
    .event_wait = wait_for_event,
    .queue_poll = wait_poll_queue,
    .event_elapsed = event_elapsed,
    .fill = transfer_fill,
    .copy_strided = transfer_strided,
    .pinned_allocate = memory_allocate_pinned,
    .pinned_free = memory_free_pinned,
    .shared_allocate = memory_allocate_shared,
    .shared_free = memory_free,
    .query_free_memory = memory_query_free,
    .image_rank = image_rank,
    .module_load = module_load,
    .module_unload = module_unload,
    .kernel_create = kernel_create,
    .kernel_destroy = kernel_destroy,
    .launch = launch_kernel,
    .resident_groups = launch_count_resident,
    .host_register = memory_register,
    .host_unregister = memory_unregister,
    .peer_open = device_open_peer,
    .copy_peer = transfer_peer,
    .device_native = device_native,
    .queue_adopt = queue_adopt,
    .queue_native = queue_native,
    .queue_call = queue_call,
    .queue_is_captured = queue_is_captured,
    .graph_begin = graph_begin,
    .graph_end = graph_end,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
    .graph_last_node = graph_last_node,
    .graph_set_launch = graph_set_launch,
    .range_reserve = range_reserve,
    .range_release = range_release,
    .range_map = range_map,
    .range_unmap = range_unmap,
};

const axle_backend *axle_backend_entry(const axle_core *core)
{
    if (!axle_engine_core) { /* other threads may be reading it by now */
        axle_engine_core = core;
        table.name = axle_vendor.name;
        table.flags = axle_vendor.backend_flags;
    }
    return &table;
}

/* Devices, memory and the backend's table. */
#include "state.h"

#include "../far_memory.h"

const axle_core *mock_core;

static axle_status enumerate(axle_log *log, void **out_state, uint32_t *out_count)
{
    *out_count = 2;
    *out_state = mock_zeroed(2 * sizeof(struct device));
    mock_count(NULL, MOCK_BACKENDS, 1);
    return AXLE_OK;
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    *out = (axle_backend_device){
        .handle = (struct device *)state + index,
        .kind = AXLE_DEVICE_GPU,
        .description = "a simulated device with queues",
        .image_formats = "mock",
        .total_memory = FAR_TOTAL,
        .allocation_alignment = 16,
        .pointer_alignment = 4,
        .max_grid = {1000, 1000, 1000},
        .max_block = {64, 64, 64},
        .max_group_threads = 64,
    };
    return AXLE_OK;
}

static void close_backend(void *state)
{
    for (struct device *device = state; device < (struct device *)state + 2; device++) {
        lock();
        PROMISED(!device->objects);
        bool was_open = device->opened;
        device->opened = false;
        unlock();
        if (was_open)
            pthread_join(device->thread, NULL);
    }
    free(state);
    mock_count(NULL, MOCK_BACKENDS, -1);
}

static axle_status open_device(void *handle)
{
    struct device *device = handle;
    axle_status status = mock_enter(device, MOCK_OPEN);
    if (status != AXLE_OK)
        return status;
    lock();
    device->opened = true;
    unlock();
    if (pthread_create(&device->thread, NULL, mock_serve, device) != 0)
        abort();
    return AXLE_OK;
}

static axle_status allocate(void *device, size_t size, void **out)
{
    axle_status status = mock_enter(device, MOCK_ALLOCATE);
    if (status == AXLE_OK && (status = far_allocate(mock_core, size, out)) == AXLE_OK)
        mock_count(device, MOCK_ALLOCATIONS, 1);
    return status;
}

static axle_status free_memory(void *device, void *pointer)
{
    free(far_flip(pointer));
    mock_count(device, MOCK_ALLOCATIONS, -1);
    return AXLE_OK;
}

static axle_status copy(void *device, void *queue, void *dst, const void *src, size_t size,
                        uint32_t direction)
{
    PROMISED(size > 0);
    struct work work = {
        .action = COPY, .dst = dst, .src = src, .size = size, .direction = direction};
    return mock_submit(queue, MOCK_COPY, work);
}

const axle_backend *axle_backend_entry(const axle_core *services)
{
    static const axle_backend table = {
        .struct_size = sizeof table,
        .abi = AXLE_BACKEND_ABI,
        .name = "mock",
        .enumerate = enumerate,
        .describe = describe,
        .allocate = allocate,
        .free = free_memory,
        .copy = copy,
        .close = close_backend,
        .open = open_device,
        .queue_create = mock_queue_create,
        .queue_destroy = mock_queue_destroy,
        .queue_finish = mock_queue_finish,
        .queue_poll = mock_queue_poll,
        .queue_record = mock_queue_record,
        .queue_wait = mock_queue_wait,
        .event_create = mock_event_create,
        .event_destroy = mock_event_destroy,
        .event_poll = mock_event_poll,
        .event_wait = mock_event_wait,
        .image_rank = mock_image_rank,
        .module_load = mock_module_load,
        .module_unload = mock_module_unload,
        .kernel_create = mock_kernel_create,
        .kernel_destroy = mock_kernel_destroy,
        .launch = mock_launch,
    };
    if (!mock_core)
        mock_core = services;
    return &table;
}

/* A backend with only the required functions, so that the core has to do all the rest. */
#include "far_memory.h"

static const axle_core *core;

static axle_status enumerate(axle_log *log, void **out_state, uint32_t *out_count)
{
    *out_count = 1;
    return AXLE_OK;
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    out->description = "a device with only the required functions";
    out->total_memory = FAR_TOTAL;
    out->allocation_alignment = 16;
    return AXLE_OK;
}

static axle_status allocate(void *device, size_t size, void **out)
{
    return far_allocate(core, size, out);
}

static axle_status free_memory(void *device, void *pointer)
{
    free(far_flip(pointer));
    return AXLE_OK;
}

static axle_status copy(void *device, void *queue, void *dst, const void *src, size_t size,
                        uint32_t direction)
{
    far_copy(dst, src, size, direction);
    return AXLE_OK;
}

static void close_backend(void *state)
{
}

const axle_backend *axle_backend_entry(const axle_core *services)
{
    static const axle_backend table = {
        .struct_size = sizeof table,
        .abi = AXLE_BACKEND_ABI,
        .name = "minimal",
        .enumerate = enumerate,
        .describe = describe,
        .allocate = allocate,
        .free = free_memory,
        .copy = copy,
        .close = close_backend,
    };
    if (!core)
        core = services;
    return &table;
}

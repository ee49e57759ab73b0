/* A plugin that is built from a release's headers, and exchanges each of their structs with the
 * core. Its memory is the host's, its queues do their work at once, and its one kernel is that of
 * kernels.c. */
#include "../fenced.h"

#include <axle/backend.h>

static const axle_core *core;
static int handle; /* stands for each of its objects */

static axle_status enumerate(axle_log *log, void **out_state, uint32_t *out_count)
{
    core->log(log, AXLE_LOG_INFO, "the core's version is %u", core->version);
    *out_count = 1;
    return AXLE_OK;
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    *out = (axle_backend_device){.struct_size = sizeof *out,
                                 .image_formats = "cpu-elf",
                                 .total_memory = (uint64_t)1 << 30,
                                 .max_grid = {8, 8, 8},
                                 .max_block = {8, 8, 8},
                                 .max_group_threads = 8,
                                 .allocation_alignment = 16,
                                 .uuid = {[15] = 1}};
    return AXLE_OK;
}

static axle_status allocate(void *device, size_t size, void **out)
{
    *out = malloc(size);
    return *out ? AXLE_OK : core->fail(AXLE_ERROR_OUT_OF_MEMORY, "malloc failed");
}

static axle_status free_memory(void *device, void *pointer)
{
    free(pointer);
    return AXLE_OK;
}

static axle_status copy(void *device, void *queue, void *dst, const void *src, size_t size,
                        uint32_t direction)
{
    memcpy(dst, src, size);
    return AXLE_OK;
}

static axle_status copy_strided(void *device, void *queue, void *dst, const void *src,
                                const axle_region *region, uint32_t direction)
{
    if (!AXLE_HAS_FIELD(region, src_pitch) || region->flags)
        return core->fail(AXLE_ERROR_BACKEND, "the region is cut short, or has a flag");
    if (region->extent[2] > 1)
        return AXLE_ERROR_UNSUPPORTED;
    for (size_t row = 0; row < region->extent[1]; row++)
        memcpy((char *)dst + row * region->dst_pitch[0],
               (const char *)src + row * region->src_pitch[0], region->extent[0]);
    return AXLE_OK;
}

static void close_backend(void *state)
{
}

static axle_status queue_create(void *device, int32_t priority, void **out)
{
    *out = &handle;
    return AXLE_OK;
}

static axle_status event_create(void *device, uint32_t flags, void **out)
{
    *out = &handle;
    return AXLE_OK;
}

static void destroy(void *device, void *object)
{
}

static axle_status is_done(void *device, void *object)
{
    return AXLE_OK;
}

static axle_status order(void *device, void *queue, void *event)
{
    return AXLE_OK;
}

static uint32_t image_rank(void *device, const axle_image *image)
{
    return AXLE_HAS_FIELD(image, size) && !image->flags && strcmp(image->format, "cpu-elf") == 0;
}

static axle_status module_load(void *device, const axle_image *image, void **out)
{
    *out = &handle;
    return core->check_library(image->data, image->size);
}

static axle_status kernel_create(void *device, void *module, const char *name,
                                 axle_backend_kernel *out)
{
    static const axle_param params[] = {
        {AXLE_ARG_POINTER, sizeof(void *), AXLE_TYPE_I32, 0, "values"},
        {AXLE_ARG_VALUE, sizeof(int), AXLE_TYPE_I32, 0, "amount"}};
    *out = (axle_backend_kernel){sizeof *out, .param_count = 2, .params = params};
    return AXLE_OK;
}

static axle_status add(void *user, uint64_t begin, uint64_t end)
{
    const axle_arg *args = user;
    for (uint64_t i = begin; i < end; i++)
        (*(int *const *)args[0].value)[i] += *(const int *)args[1].value;
    return AXLE_OK;
}

static axle_status launch(void *device, void *queue, void *kernel, const axle_launch *shape,
                          const axle_arg *args, uint32_t count)
{
    if (!AXLE_HAS_FIELD(shape, cluster) || shape->flags)
        return core->fail(AXLE_ERROR_BACKEND, "the launch is cut short, or has a flag");
    return core->parallel_for((uint64_t)shape->grid[0] * shape->block[0], add, (void *)args);
}

static axle_status device_native(void *device, axle_native_device *out)
{
    *out = (axle_native_device){sizeof *out, .context = &handle}; /* and no name for its API */
    return AXLE_OK;
}

static axle_status queue_adopt(void *device, void *native_stream, void **out)
{
    *out = &handle;
    return AXLE_OK;
}

static void *queue_native(void *device, void *queue)
{
    return queue;
}

static axle_status queue_call(void *device, void *queue, axle_native_fn function, void *user)
{
    return function(user, queue);
}

static const axle_backend table = {
    .struct_size = sizeof table,
    .abi = AXLE_BACKEND_ABI,
    .name = "released",
    .enumerate = enumerate,
    .describe = describe,
    .allocate = allocate,
    .free = free_memory,
    .copy = copy,
    .close = close_backend,
    .queue_create = queue_create,
    .queue_destroy = destroy,
    .queue_finish = is_done,
    .queue_record = order,
    .queue_wait = order,
    .event_create = event_create,
    .event_destroy = destroy,
    .event_poll = is_done,
    .event_wait = is_done,
    .queue_poll = is_done,
    .copy_strided = copy_strided,
    .image_rank = image_rank,
    .module_load = module_load,
    .module_unload = destroy,
    .kernel_create = kernel_create,
    .kernel_destroy = destroy,
    .launch = launch,
    .device_native = device_native,
    .queue_adopt = queue_adopt,
    .queue_native = queue_native,
    .queue_call = queue_call,
};

const axle_backend *axle_backend_entry(const axle_core *services)
{
    if (!AXLE_HAS_FIELD(services, version) || services->version < AXLE_VERSION) {
        services->fail(AXLE_ERROR_UNSUPPORTED, "the core is older than the headers");
        return NULL;
    }
    if (!core)
        core = services;
    return fenced_copy(&table, sizeof table);
}

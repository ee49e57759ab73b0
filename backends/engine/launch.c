/* Launches. Arguments go as an array of pointers, so that the driver lays them out. */
#include "engine.h"

#include <string.h>

#define AXLE_SHAPE_OF(launch)                                                    \
    (launch)->grid[0], (launch)->grid[1], (launch)->grid[2], (launch)->block[0], \
        (launch)->block[1], (launch)->block[2], (launch)->shared_bytes

/* The config points at the attributes. */
static struct launch_config config_of(const axle_launch *launch, bool cooperative,
                                      vendor_stream stream, struct launch_attribute attributes[2])
{
    attributes[0] = (struct launch_attribute){.id = LAUNCH_CLUSTER};
    memcpy(attributes[0].value, launch->cluster, sizeof launch->cluster);
    attributes[1] = (struct launch_attribute){.id = LAUNCH_COOPERATIVE, .value = {1}};
    struct launch_config config = {.shared_bytes = launch->shared_bytes,
                                   .stream = stream,
                                   .attributes = attributes,
                                   .attribute_count = cooperative ? 2 : 1};
    memcpy(config.grid, launch->grid, sizeof config.grid);
    memcpy(config.block, launch->block, sizeof config.block);
    return config;
}

__attribute__((noinline)) static axle_status launch_together(void *device, struct queue *queue,
                                                             vendor_function function,
                                                             const axle_launch *launch,
                                                             void **values)
{
    if (launch->cluster[0]) {
        struct launch_attribute attributes[2];
        struct launch_config config =
            config_of(launch, launch->flags & AXLE_LAUNCH_COOPERATIVE, queue->stream, attributes);
        return CALL(LaunchWithAttributes, &config, function, values, NULL);
    }
    if ((axle_vendor.quirks & AXLE_QUIRK_NO_CAPTURED_COOPERATIVE) &&
        queue_is_captured(device, queue))
        return FAIL(AXLE_ERROR_INVALID_STATE, "its driver cannot capture a cooperative launch");
    return CALL(LaunchCooperative, function, AXLE_SHAPE_OF(launch), queue->stream, values);
}

axle_status launch_kernel(void *device, void *queue, void *kernel, const axle_launch *launch,
                          const axle_arg *args, uint32_t count)
{
    void *values[AXLE_MAX_ARGS + 1];
    point_at_args(values, args, count);
    struct visit visit;
    TRY(enter(device, &visit));
    vendor_function function = ((struct kernel *)kernel)->function;
    if (__builtin_expect(launch->flags | launch->cluster[0], 0))
        return leave(&visit, launch_together(device, queue, function, launch, values));
    return leave(&visit, CALL(Launch, function, AXLE_SHAPE_OF(launch),
                              ((struct queue *)queue)->stream, values, NULL));
}

static axle_status count_resident(const struct device *device, vendor_function function,
                                  const axle_launch *launch, uint32_t *out)
{
    int count = 0;
    if (launch->cluster[0]) {
        struct launch_attribute attributes[2];
        struct launch_config config = config_of(launch, false, NULL, attributes);
        TRY(CALL(ActiveClusters, &count, function, &config));
        *out = (uint32_t)count * launch->cluster[0] * launch->cluster[1] * launch->cluster[2];
        return AXLE_OK;
    }
    if (!HAS(GroupsPerUnit))
        return FAIL(AXLE_ERROR_UNSUPPORTED, "its driver has no call for that");
    int threads = (int)(launch->block[0] * launch->block[1] * launch->block[2]);
    TRY(CALL(GroupsPerUnit, &count, function, threads, launch->shared_bytes));
    *out = (uint32_t)count * device->known.about.compute_units;
    return AXLE_OK;
}

axle_status launch_count_resident(void *device, void *kernel, const axle_launch *launch,
                                  uint32_t *out)
{
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit, count_resident(device, ((struct kernel *)kernel)->function, launch, out));
}

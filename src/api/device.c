/* The entry points of axle/device.h. */
#include "base/error.h"
#include "base/sized.h"
#include "device/find.h"
#include "layers/layers.h"
#include "stream/sync.h"

#include <string.h>

axle_status axle_device_find(axle_runtime *runtime, const char *name, axle_device **out)
{
    REQUIRE_HANDLE(runtime, HANDLE_RUNTIME);
    REQUIRE(out);
    return find_device(runtime, name, out);
}

axle_status axle_device_count(axle_runtime *runtime, uint32_t *out)
{
    REQUIRE_HANDLE(runtime, HANDLE_RUNTIME);
    REQUIRE(out);
    *out = 0;
    for (axle_device *device = NULL; (device = find_next_device(runtime, device));)
        ++*out;
    return AXLE_OK;
}

axle_status axle_device_at(axle_runtime *runtime, uint32_t index, axle_device **out)
{
    REQUIRE_HANDLE(runtime, HANDLE_RUNTIME);
    REQUIRE(out);
    axle_device *device = find_next_device(runtime, NULL);
    uint32_t passed = 0;
    for (; device && passed < index; passed++)
        device = find_next_device(runtime, device);
    if (!device)
        return FAIL(AXLE_ERROR_NOT_FOUND, "there is no device %u; the count is %u", index, passed);
    *out = device;
    return AXLE_OK;
}

static axle_status await(const struct operation *operation)
{
    return sync_device(operation->device, deadline_after(operation->timeout));
}

axle_status axle_device_sync(axle_device *device, uint64_t timeout_ns)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    return RUN(device, await, OPERATION_SYNC_DEVICE, .timeout = timeout_ns);
}

static axle_status open_peer(const struct operation *operation)
{
    TRY(device_open(operation->device));
    TRY(device_open(operation->peer));
    return DEVICE_CALL(operation->device, "reach its peer", peer_open,
                       operation->peer->about.handle);
}

axle_status axle_device_open_peer(axle_device *device, axle_device *peer)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE_HANDLE(peer, HANDLE_DEVICE);
    if (device->runtime != peer->runtime)
        return device_mismatch(device, "the device", peer, "the peer");
    if (device == peer)
        return AXLE_OK;
    if (!device_is_peer(device, peer))
        return FAIL(AXLE_ERROR_UNSUPPORTED, "%s cannot reach the memory of %s", device->name,
                    peer->name);
    return RUN(device, open_peer, OPERATION_OPEN_PEER, .peer = peer);
}

axle_status axle_device_get_info(axle_device *device, axle_device_info *out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(out);
    const axle_backend_device *about = &device->about;
    axle_device_info info = {
        .kind = about->kind,
        .name = device->name,
        .backend = device->backend->name,
        .description = about->description,
        .vendor = about->vendor,
        .driver = about->driver,
        .image_formats = about->image_formats,
        .target = about->target,
        .total_memory = about->total_memory,
        .max_allocation = about->max_allocation,
        .runtime = device->runtime,
        .index = device->index,
        .compute_units = about->compute_units,
        .max_group_threads = about->max_group_threads,
        .max_shared_bytes = about->max_shared_bytes,
        .max_arg_bytes = about->max_arg_bytes,
        .pointer_alignment = about->pointer_alignment,
        .max_axis_threads = about->max_axis_threads,
        .max_cluster_groups = about->max_cluster_groups,
        .pci_address = about->pci_address,
    };
    memcpy(info.uuid, about->uuid, sizeof info.uuid);
    memcpy(info.max_grid, about->max_grid, sizeof info.max_grid);
    memcpy(info.max_block, about->max_block, sizeof info.max_block);
    return SIZED_WRITE(out, &info, axle_device_info, runtime);
}

axle_status axle_device_capability(axle_device *device, uint32_t capability, uint32_t *out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(out);
    if (capability >= CAPABILITY_COUNT)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "capability %u is unknown", capability);
    *out = device->capabilities[capability];
    return AXLE_OK;
}

const char *axle_capability_name(uint32_t capability)
{
    static const char *const names[CAPABILITY_COUNT] = {
        [AXLE_CAPABILITY_QUEUES] = "queues",
        [AXLE_CAPABILITY_PRIORITIES] = "priorities",
        [AXLE_CAPABILITY_TIMING] = "timing",
        [AXLE_CAPABILITY_FILL] = "fill",
        [AXLE_CAPABILITY_STRIDED_COPY] = "strided_copy",
        [AXLE_CAPABILITY_PINNED_MEMORY] = "pinned_memory",
        [AXLE_CAPABILITY_SHARED_MEMORY] = "shared_memory",
        [AXLE_CAPABILITY_FREE_MEMORY] = "free_memory",
        [AXLE_CAPABILITY_KERNELS] = "kernels",
        [AXLE_CAPABILITY_REAL_ADDRESSES] = "real_addresses",
        [AXLE_CAPABILITY_HOST_MEMORY] = "host_memory",
        [AXLE_CAPABILITY_REGISTERED_MEMORY] = "registered_memory",
        [AXLE_CAPABILITY_PEER_COPY] = "peer_copy",
        [AXLE_CAPABILITY_CLUSTERS] = "clusters",
        [AXLE_CAPABILITY_COOPERATIVE_LAUNCH] = "cooperative_launch",
        [AXLE_CAPABILITY_NATIVE_HANDLES] = "native_handles",
        [AXLE_CAPABILITY_FOREIGN_CAPTURE] = "foreign_capture",
        [AXLE_CAPABILITY_FLOAT64] = "float64",
        [AXLE_CAPABILITY_ATOMICS_64] = "atomics_64",
        [AXLE_CAPABILITY_GRAPHS] = "graphs",
        [AXLE_CAPABILITY_GRAPH_UPDATES] = "graph_updates",
        [AXLE_CAPABILITY_VIRTUAL_MEMORY] = "virtual_memory",
    };
    return capability < CAPABILITY_COUNT ? names[capability] : NULL;
}

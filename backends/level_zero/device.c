/* What a device is. */
#include "level_zero.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_GROUPS = 32,
    INTEL = 0x8086
};

static void lack(struct device *device, uint32_t capability, bool lacking)
{
    device->about.lacks |= lacking ? AXLE_CAPABILITY_BIT(capability) : 0;
}

static uint32_t narrow(uint64_t value)
{
    return value < INT32_MAX ? (uint32_t)value : INT32_MAX;
}

/* Asked the later way, the timer's resolution is in ticks a second, which is not rounded. */
static axle_status describe_properties(struct device *device)
{
    axle_backend_device *about = &device->about;
    bool in_hertz = device->driver.api_version >= ZE_API_VERSION_1_2;
    ze_device_properties_t properties = {.stype = in_hertz ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2
                                                           : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    TRY(ZE_CALL(DeviceGetProperties, device->handle, &properties));
    snprintf(device->description, sizeof device->description, "%.*s", ZE_MAX_DEVICE_NAME,
             properties.name);
    if (properties.vendorId == INTEL)
        about->vendor = "Intel";
    else
        snprintf(device->vendor, sizeof device->vendor, "vendor 0x%x", properties.vendorId);
    about->kind = properties.type == ZE_DEVICE_TYPE_GPU   ? AXLE_DEVICE_GPU
                  : properties.type == ZE_DEVICE_TYPE_CPU ? AXLE_DEVICE_CPU
                                                          : AXLE_DEVICE_ACCELERATOR;
    about->compute_units = properties.numSlices * properties.numSubslicesPerSlice;
    memcpy(about->uuid, properties.uuid.id, sizeof about->uuid);
    about->max_allocation = properties.maxMemAllocSize;

    double resolution = (double)properties.timerResolution;
    device->timestamp_bits = properties.timestampValidBits;
    bool has_clock = resolution > 0 && device->timestamp_bits > 0;
    if (has_clock)
        device->tick_ns = in_hertz ? 1e9 / resolution : resolution;
    lack(device, AXLE_CAPABILITY_TIMING, !has_clock);
    return AXLE_OK;
}

static axle_status describe_queues(struct device *device)
{
    const uint32_t needed =
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    ze_command_queue_group_properties_t groups[MOST_GROUPS];
    uint32_t count = 0;
    TRY(ZE_CALL(DeviceGetCommandQueueGroupProperties, device->handle, &count, NULL));
    count = count < MOST_GROUPS ? count : MOST_GROUPS;
    for (uint32_t i = 0; i < count; i++)
        groups[i] = (ze_command_queue_group_properties_t){
            .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    if (count)
        TRY(ZE_CALL(DeviceGetCommandQueueGroupProperties, device->handle, &count, groups));
    for (uint32_t i = 0; i < count; i++) {
        if ((groups[i].flags & needed) != needed || !groups[i].numQueues)
            continue;
        uint32_t pattern = 16;
        while (pattern > groups[i].maxMemoryFillPatternSize)
            pattern /= 2;
        device->about.max_pattern_size = pattern;
        lack(device, AXLE_CAPABILITY_FILL, !pattern);
        device->queue_group = i;
        return AXLE_OK;
    }
    return FAIL(AXLE_ERROR_UNSUPPORTED, "it has no queue that both computes and copies");
}

/* Allocations come from the first memory, so only that one counts. */
static axle_status describe_memory(struct device *device)
{
    ze_device_memory_properties_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    ze_device_memory_access_properties_t access = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
    uint32_t count = 1;
    TRY(ZE_CALL(DeviceGetMemoryProperties, device->handle, &count, &memory));
    TRY(ZE_CALL(DeviceGetMemoryAccessProperties, device->handle, &access));
    if (!memory.totalSize)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "it has no memory");
    device->about.total_memory = memory.totalSize;
    lack(device, AXLE_CAPABILITY_PINNED_MEMORY,
         !(access.hostAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW));
    lack(device, AXLE_CAPABILITY_SHARED_MEMORY,
         !(access.sharedSingleDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW));
    /* Timestamps are written to pinned memory. */
    lack(device, AXLE_CAPABILITY_TIMING,
         !(access.hostAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW));
    return AXLE_OK;
}

static axle_status describe_kernels(struct device *device)
{
    axle_backend_device *about = &device->about;
    ze_device_compute_properties_t compute = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    ze_device_module_properties_t modules = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
    TRY(ZE_CALL(DeviceGetComputeProperties, device->handle, &compute));
    TRY(ZE_CALL(DeviceGetModuleProperties, device->handle, &modules));
    const uint32_t grid[] = {compute.maxGroupCountX, compute.maxGroupCountY,
                             compute.maxGroupCountZ};
    const uint32_t block[] = {compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ};
    for (int i = 0; i < 3; i++) {
        about->max_grid[i] = narrow(grid[i]); /* a kernel's indices are ints */
        about->max_block[i] = narrow(block[i]);
    }
    about->max_group_threads = narrow(compute.maxTotalGroupSize);
    about->max_axis_threads = UINT32_MAX; /* drivers keep a grid's global size in 32 bits */
    about->max_shared_bytes = narrow(compute.maxSharedLocalMemory);
    about->max_arg_bytes = narrow(modules.maxArgumentsSize);
    device->spirv_version = ZE_MAJOR_VERSION(modules.spirvVersionSupported) << 16 |
                            ZE_MINOR_VERSION(modules.spirvVersionSupported) << 8;
    about->image_formats = device->spirv_version ? "spirv zebin" : "zebin";
    lack(device, AXLE_CAPABILITY_FLOAT64, !(modules.flags & ZE_DEVICE_MODULE_FLAG_FP64));
    lack(device, AXLE_CAPABILITY_ATOMICS_64,
         !(modules.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS));
    lack(device, AXLE_CAPABILITY_KERNELS, !compute.maxTotalGroupSize);
    return AXLE_OK;
}

axle_status device_describe(struct device *device)
{
    device->about = (axle_backend_device){
        .struct_size = sizeof device->about,
        .flags = AXLE_BACKEND_DEVICE_PRIORITIES,
        .handle = device,
        .description = device->description,
        .vendor = device->vendor,
        .driver = device->driver.name,
    };
    TRY(describe_properties(device));
    TRY(describe_queues(device));
    TRY(describe_memory(device));
    return describe_kernels(device);
}

axle_status device_native(void *pointer, axle_native_device *out)
{
    const struct device *device = pointer;
    out->ordinal = -1;
    out->api = "level_zero";
    out->device = device->handle;
    out->context = device->context;
    return AXLE_OK;
}

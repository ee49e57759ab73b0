/* What a device can do, and its context. */
#include "engine.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_CLUSTER_GROUPS = 16, /* no attribute tells; a launch that does not fit is refused */
    MOST_SHARED_BYTES = 16 << 20
};

const int axle_cuda_attributes[AXLE_ATTRIBUTE_COUNT] = {
    [AXLE_ATTRIBUTE_GROUP_THREADS] = 1,
    [AXLE_ATTRIBUTE_BLOCK_X] = 2,
    [AXLE_ATTRIBUTE_BLOCK_Y] = 3,
    [AXLE_ATTRIBUTE_BLOCK_Z] = 4,
    [AXLE_ATTRIBUTE_GRID_X] = 5,
    [AXLE_ATTRIBUTE_GRID_Y] = 6,
    [AXLE_ATTRIBUTE_GRID_Z] = 7,
    [AXLE_ATTRIBUTE_SHARED_BYTES] = 8,
    [AXLE_ATTRIBUTE_COMPUTE_UNITS] = 16,
    [AXLE_ATTRIBUTE_MAJOR] = 75,
    [AXLE_ATTRIBUTE_MINOR] = 76,
    [AXLE_ATTRIBUTE_PITCH] = 11,
    [AXLE_ATTRIBUTE_UNIFIED_ADDRESSES] = 41,
    [AXLE_ATTRIBUTE_OPT_IN_SHARED_BYTES] = 97,
    [AXLE_ATTRIBUTE_MANAGED_MEMORY] = 89,
    [AXLE_ATTRIBUTE_COOPERATIVE] = 95,
    [AXLE_ATTRIBUTE_CLUSTERS] = 120,
};

axle_status enter_relaxed(const struct device *device, struct visit *visit)
{
    TRY(enter(device, visit));
    visit->mode = CAPTURE_RELAXED;
    visit->relaxed =
        HAS(ExchangeCaptureMode) &&
        engine_tolerate(engine_calls.ExchangeCaptureMode(&visit->mode)) == CODE_SUCCESS;
    return AXLE_OK;
}

axle_status enter_or_lose(const struct device *device, struct visit *visit)
{
    for (int tries = 0; tries < 3; tries++)
        if (enter_relaxed(device, visit) == AXLE_OK)
            return AXLE_OK;
    return AXLE_ERROR_DEVICE_LOST;
}

static axle_status read_attributes(struct device *device)
{
    for (enum axle_attribute i = 0; i < AXLE_ATTRIBUTE_COUNT; i++) {
        int id = axle_vendor.attributes[i];
        int value = 0;
        if (i < AXLE_ATTRIBUTE_OPTIONAL) {
            TRY(CALL(GetAttribute, &value, id, device->id));
            if (value <= 0)
                return FAIL(AXLE_ERROR_BACKEND, "its attribute %d is %d, which cannot be a limit",
                            id, value);
        } else if (!id || engine_tolerate(engine_calls.GetAttribute(&value, id, device->id))) {
            value = 0;
        }
        device->known.attributes[i] = value;
    }
    int *opt_in = &device->known.attributes[AXLE_ATTRIBUTE_OPT_IN_SHARED_BYTES];
    if (*opt_in < device->known.attributes[AXLE_ATTRIBUTE_SHARED_BYTES] ||
        *opt_in > MOST_SHARED_BYTES)
        *opt_in = 0;
    return AXLE_OK;
}

static axle_status read_name(struct device *device)
{
    char *name = device->known.name;
    size_t most = sizeof device->known.name - 1;
    if (HAS(DeviceGetName))
        return CALL(DeviceGetName, name, (int)most, device->handle);
    struct properties properties = {{0}};
    if (HAS(GetProperties))
        TRY(CALL(GetProperties, &properties, device->known.ordinal));
    memcpy(name, properties.bytes, most);
    return AXLE_OK;
}

/* A device works without these. */
static void read_identity(struct device *device)
{
    struct axle_vendor_device *known = &device->known;
    _Alignas(8) uint8_t uuid[sizeof known->about.uuid] = {0};
    char address[sizeof known->pci_address] = "";
    if (HAS(DeviceGetUuid) && !engine_tolerate(engine_calls.DeviceGetUuid(uuid, device->handle)))
        memcpy(known->about.uuid, uuid, sizeof uuid);
    if (HAS(DeviceGetPciBusId) &&
        !engine_tolerate(engine_calls.DeviceGetPciBusId(address, sizeof address - 1, device->id)))
        for (size_t i = 0; address[i]; i++)
            known->pci_address[i] = (char)tolower((unsigned char)address[i]);
}

static axle_status read_total_memory(struct device *device)
{
    size_t total = 0;
    if (HAS(DeviceTotalMem)) {
        TRY(CALL(DeviceTotalMem, &total, device->handle));
    } else if (HAS(MemGetInfo) && !HAS(CtxRetain)) { /* this makes a context, so it comes second */
        size_t free_bytes;
        struct visit visit;
        TRY(enter_relaxed(device, &visit));
        TRY(leave(&visit, CALL(MemGetInfo, &free_bytes, &total)));
    }
    device->known.about.total_memory = total;
    return total ? AXLE_OK : FAIL(AXLE_ERROR_BACKEND, "it does not tell the size of its memory");
}

static void describe_limits(struct axle_vendor_device *known)
{
    axle_backend_device *about = &known->about;
    const int *attributes = known->attributes;
    for (int i = 0; i < 3; i++) {
        about->max_block[i] = (uint32_t)attributes[AXLE_ATTRIBUTE_BLOCK_X + i];
        about->max_grid[i] = (uint32_t)attributes[AXLE_ATTRIBUTE_GRID_X + i];
    }
    about->max_group_threads = (uint32_t)attributes[AXLE_ATTRIBUTE_GROUP_THREADS];
    about->compute_units = (uint32_t)attributes[AXLE_ATTRIBUTE_COMPUTE_UNITS];
    bool opts_in = attributes[AXLE_ATTRIBUTE_OPT_IN_SHARED_BYTES] && HAS(FuncGetAttribute) &&
                   HAS(FuncSetAttribute);
    about->max_shared_bytes = (uint32_t)
        attributes[opts_in ? AXLE_ATTRIBUTE_OPT_IN_SHARED_BYTES : AXLE_ATTRIBUTE_SHARED_BYTES];
    if (attributes[AXLE_ATTRIBUTE_CLUSTERS] && HAS(LaunchWithAttributes) && HAS(ActiveClusters))
        about->max_cluster_groups = MOST_CLUSTER_GROUPS;
    about->max_arg_bytes = axle_vendor.max_arg_bytes;
    about->max_axis_threads = axle_vendor.max_axis_threads;
    about->allocation_alignment = axle_vendor.alignment ? axle_vendor.alignment : 1;
    about->max_pattern_size = !HAS(Fill16) ? 1 : HAS(Fill32) ? 4 : 2;
}

static uint64_t unless(bool has, uint32_t capability)
{
    return has ? 0 : AXLE_CAPABILITY_BIT(capability);
}

static void describe_capabilities(struct device *device)
{
    axle_backend_device *about = &device->known.about;
    const int *attributes = device->known.attributes;
    about->flags = axle_vendor.device_flags | AXLE_BACKEND_DEVICE_CONCURRENT_FINISH;
    if (attributes[AXLE_ATTRIBUTE_UNIFIED_ADDRESSES])
        about->flags |= AXLE_BACKEND_DEVICE_UNIFIED_ADDRESSES;
    device->unified = about->flags & AXLE_BACKEND_DEVICE_UNIFIED_ADDRESSES;
    if (HAS(StreamCreateWithPriority) && HAS(GetPriorityRange))
        about->flags |= AXLE_BACKEND_DEVICE_PRIORITIES;
    if (attributes[AXLE_ATTRIBUTE_COOPERATIVE] && HAS(LaunchCooperative) && HAS(GroupsPerUnit))
        about->flags |= AXLE_BACKEND_DEVICE_COOPERATIVE;
    bool captures = HAS(StreamIsCapturing) && HAS(ExchangeCaptureMode);
    about->lacks |=
        unless(HAS(EventElapsedTime), AXLE_CAPABILITY_TIMING) |
        unless(HAS(FillBytes) || HAS(Fill8), AXLE_CAPABILITY_FILL) |
        unless(HAS(Copy2D) || HAS(Copy3D), AXLE_CAPABILITY_STRIDED_COPY) |
        unless(HAS(HostAlloc) && HAS(HostFree), AXLE_CAPABILITY_PINNED_MEMORY) |
        unless(HAS(MallocManaged) && attributes[AXLE_ATTRIBUTE_MANAGED_MEMORY],
               AXLE_CAPABILITY_SHARED_MEMORY) |
        unless(HAS(HostRegister) && HAS(HostUnregister), AXLE_CAPABILITY_REGISTERED_MEMORY) |
        unless(HAS(MemGetInfo), AXLE_CAPABILITY_FREE_MEMORY) |
        unless(HAS(CopyBetweenDevices) || HAS(CopyBetweenContexts), AXLE_CAPABILITY_PEER_COPY) |
        unless(HAS(ModuleLoad) && HAS(ModuleUnload) && HAS(ModuleGetFunction) && HAS(Launch),
               AXLE_CAPABILITY_KERNELS) |
        unless(captures, AXLE_CAPABILITY_FOREIGN_CAPTURE) |
        unless(captures && graph_can_build(), AXLE_CAPABILITY_GRAPHS) |
        unless(graph_can_update(), AXLE_CAPABILITY_GRAPH_UPDATES) |
        unless(range_describe(device), AXLE_CAPABILITY_VIRTUAL_MEMORY);
}

axle_status device_describe(struct device *device)
{
    struct axle_vendor_device *known = &device->known;
    known->about = (axle_backend_device){
        .struct_size = sizeof known->about,
        .handle = device,
        .description = known->name,
        .vendor = axle_vendor.company,
        .driver = known->driver,
        .image_formats = axle_vendor.image_formats,
        .target = known->target,
        .pci_address = known->pci_address,
        .kind = AXLE_DEVICE_GPU,
    };
    device->handle = known->ordinal;
    if (HAS(DeviceGet))
        TRY(CALL(DeviceGet, &device->handle, known->ordinal));
    device->id = axle_vendor.shape == AXLE_SHAPE_DRIVER ? device->handle : known->ordinal;
    TRY(read_name(device));
    read_identity(device);
    TRY(read_attributes(device));
    TRY(read_total_memory(device));
    if (HAS(GetVersion))
        engine_tolerate(engine_calls.GetVersion(&known->version));
    if (axle_vendor.describe)
        TRY(axle_vendor.describe(known));
    describe_limits(known);
    describe_capabilities(device);
    return AXLE_OK;
}

static axle_status read_priorities(struct device *device)
{
    struct visit visit;
    if (!(device->known.about.flags & AXLE_BACKEND_DEVICE_PRIORITIES))
        return AXLE_OK;
    TRY(enter_relaxed(device, &visit));
    return leave(&visit,
                 CALL(GetPriorityRange, &device->least_priority, &device->greatest_priority));
}

/* The primary context is the one that the vendor's runtime and libraries use (V1). */
axle_status device_open(void *pointer)
{
    struct device *device = pointer;
    if (HAS(CtxRetain) && !device->context) {
        vendor_context context;
        TRY(CALL(CtxRetain, &context, device->handle));
        device->context = context;
    }
    return read_priorities(device);
}

void device_close(struct device *device)
{
    if (device->context)
        engine_calls.CtxRelease(device->handle);
}

axle_status device_native(void *pointer, axle_native_device *out)
{
    const struct device *device = pointer;
    out->ordinal = device->known.ordinal;
    out->api = axle_engine_library->api;
    out->context = device->context;
    return AXLE_OK;
}

static axle_status enable_peer(const struct device *device, struct device *peer)
{
    int reaches = 0;
    if (HAS(CanAccessPeer) && (HAS(DeviceEnablePeer) || HAS(CtxEnablePeer)))
        TRY(CALL(CanAccessPeer, &reaches, device->id, peer->id));
    if (!reaches)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "the two devices have no path between them");
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    vendor_result code = HAS(DeviceEnablePeer)
                             ? engine_calls.DeviceEnablePeer(peer->known.ordinal, 0)
                             : engine_calls.CtxEnablePeer(peer->context, 0);
    if (engine_tolerate(code) == CODE_PEER_ALREADY_ENABLED)
        code = CODE_SUCCESS;
    axle_status status = engine_result(
        HAS(DeviceEnablePeer) ? AXLE_CALL_DeviceEnablePeer : AXLE_CALL_CtxEnablePeer, code);
    return leave(&visit, status == AXLE_OK ? range_admit(peer, device) : status);
}

axle_status device_open_peer(void *pointer, void *peer_pointer)
{
    struct device *device = pointer;
    struct device *peer = peer_pointer;
    axle_status status = enable_peer(device, peer);
    atomic_store(&device->peers[peer->known.ordinal],
                 status == AXLE_OK ? PEER_OPEN : PEER_OUT_OF_REACH);
    return status;
}

#include "devices.h"

#include "common/fail.h"

#include <axle/axle.h>

#include <stdio.h>
#include <string.h>

/* OpenCL is not among them: a kDLOpenCL tensor is a cl_mem, and Axle's memory is an address. */
static const struct {
    const char *api; /* also the backend to look in */
    DLDeviceType type;
} apis[] = {{"cuda", kDLCUDA}, {"hip", kDLROCM}, {"level_zero", kDLOneAPI}};
#define API_COUNT (sizeof apis / sizeof apis[0])

/* The id of a kDLExtDev is left out. */
static axle_status identify(axle_device *device, DLDevice *out)
{
    axle_device_info info = {.struct_size = sizeof info};
    axle_native_device native = {.struct_size = sizeof native, .api = ""};
    uint32_t host, handles;
    TRY(axle_device_get_info(device, &info));
    TRY(axle_device_capability(device, AXLE_CAPABILITY_HOST_MEMORY, &host));
    TRY(axle_device_capability(device, AXLE_CAPABILITY_NATIVE_HANDLES, &handles));
    if (handles)
        TRY(axle_device_get_native(device, &native));
    *out = (DLDevice){host ? kDLCPU : kDLExtDev, 0};
    for (size_t i = 0; i < API_COUNT && !host; i++)
        if (strcmp(native.api, apis[i].api) == 0)
            *out =
                (DLDevice){apis[i].type, native.ordinal < 0 ? (int32_t)info.index : native.ordinal};
    return AXLE_OK;
}

axle_status type_of_device(axle_device *device, DLDeviceType *out)
{
    DLDevice name;
    TRY(identify(device, &name));
    *out = name.device_type;
    return AXLE_OK;
}

static axle_status find_index(axle_device *device, int32_t *out)
{
    axle_device_info info = {.struct_size = sizeof info};
    uint32_t count;
    TRY(axle_device_get_info(device, &info));
    TRY(axle_device_count(info.runtime, &count));
    for (uint32_t index = 0; index < count; index++) {
        axle_device *other;
        TRY(axle_device_at(info.runtime, index, &other));
        if (other == device) {
            *out = (int32_t)index;
            return AXLE_OK;
        }
    }
    return FAIL(AXLE_ERROR_UNSUPPORTED,
                "%s has no number for DLPack, since axle_device_at omits it", info.name);
}

axle_status axle_dlpack_get_device(axle_device *device, uint32_t kind, int32_t *out_type,
                                   int32_t *out_id)
{
    REQUIRE(out_type);
    REQUIRE(out_id);
    if (kind > AXLE_MEMORY_REGISTERED)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "%u is no kind of memory that this library knows",
                    kind);
    DLDevice name = {kDLCPU, 0};
    if (device)
        TRY(identify(device, &name));
    /* Pinned memory has types of its own, but fewer consumers take those. */
    if (kind == AXLE_MEMORY_SHARED && name.device_type == kDLCUDA)
        name.device_type = kDLCUDAManaged;
    else if (kind != AXLE_MEMORY_DEVICE)
        name = (DLDevice){kDLCPU, 0};
    else if (name.device_type == kDLExtDev)
        TRY(find_index(device, &name.device_id));
    *out_type = (int32_t)name.device_type;
    *out_id = name.device_id;
    return AXLE_OK;
}

axle_status kind_of_type(int32_t type, uint32_t *out_kind, bool *out_host)
{
    bool pinned = type == kDLCUDAHost || type == kDLROCMHost;
    *out_host = pinned || type == kDLCPU;
    *out_kind = pinned                   ? AXLE_MEMORY_PINNED
                : type == kDLCUDAManaged ? AXLE_MEMORY_SHARED
                                         : AXLE_MEMORY_DEVICE;
    bool known = *out_host || type == kDLCUDAManaged || type == kDLExtDev;
    for (size_t i = 0; i < API_COUNT; i++)
        known |= type == (int32_t)apis[i].type;
    return known ? AXLE_OK
                 : FAIL(AXLE_ERROR_UNSUPPORTED,
                        "Axle cannot use tensors of DLPack's device type %d", type);
}

static DLDevice holder_of(DLDevice memory)
{
    return memory.device_type == kDLCUDAManaged ? (DLDevice){kDLCUDA, memory.device_id} : memory;
}

axle_status is_device_of(axle_device *device, DLDevice memory, bool *out)
{
    int32_t type, id;
    TRY(axle_dlpack_get_device(device, AXLE_MEMORY_DEVICE, &type, &id));
    *out = type == (int32_t)holder_of(memory).device_type && id == memory.device_id;
    return AXLE_OK;
}

/* A device's index is its ordinal, or less if the backend skipped some. */
static axle_status find_by_ordinal(axle_runtime *runtime, const char *backend, DLDevice memory,
                                   axle_device **out)
{
    enum {
        MOST_SKIPPED = 64
    };
    for (int32_t index = memory.device_id; index >= 0 && memory.device_id - index <= MOST_SKIPPED;
         index--) {
        char name[32];
        snprintf(name, sizeof name, "%s:%d", backend, index);
        axle_device *device;
        axle_status status = axle_device_find(runtime, name, &device);
        if (status == AXLE_ERROR_NOT_FOUND)
            continue;
        bool found;
        TRY(status);
        TRY(is_device_of(device, memory, &found));
        if (found) {
            *out = device;
            return AXLE_OK;
        }
    }
    return FAIL(AXLE_ERROR_NOT_FOUND, "the backend %s has no device that DLPack calls %s", backend,
                name_device(holder_of(memory)).text);
}

axle_status axle_dlpack_find_device(axle_runtime *runtime, int32_t type, int32_t id,
                                    axle_device **out)
{
    REQUIRE(runtime);
    REQUIRE(out);
    uint32_t kind;
    bool host;
    TRY(kind_of_type(type, &kind, &host));
    if (host) {
        *out = NULL;
        return AXLE_OK;
    }
    DLDevice memory = {(DLDeviceType)type, id};
    for (size_t i = 0; i < API_COUNT; i++)
        if (holder_of(memory).device_type == apis[i].type)
            return find_by_ordinal(runtime, apis[i].api, memory, out);
    return axle_device_at(runtime, (uint32_t)id, out);
}

/* Devices and their primary contexts. */
#include "driver.h"

#include <stdio.h>

struct CUctx_st contexts[SIM_MAX_DEVICES];
_Thread_local CUcontext current;
bool initialised;

int ordinal(CUcontext context)
{
    return (int)(context - contexts);
}

CUresult device_check(CUdevice device)
{
    REQUIRE(device >= 0 && device < settings.device_count, INVALID_DEVICE);
    return CUDA_SUCCESS;
}

static bool is_context(CUcontext context)
{
    return (uintptr_t)context - (uintptr_t)contexts < sizeof contexts;
}

CUresult context_check(CUcontext context)
{
    REQUIRE(is_context(context), INVALID_CONTEXT);
    REQUIRE(context->references, CONTEXT_IS_DESTROYED);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *out)
{
    ENTER(NEED_NOTHING);
    REQUIRE(out, INVALID_VALUE);
    *out = settings.version;
    return CUDA_SUCCESS;
}

static CUresult describe(CUresult error, bool in_words, const char **out)
{
#define ROW(number, name, words, ...) \
    {number, {"CUDA_ERROR_" #name, "HGGC_ERROR_" #name, "MUSA_ERROR_" #name, #words}},
    static const struct {
        unsigned number;
        const char *texts[4];
    } rows[] = {{0, {"CUDA_SUCCESS", "HGGC_SUCCESS", "MUSA_SUCCESS", "no error"}}, SIM_ERRORS(ROW)};
    int column = vendor.family == PPU ? 1 : vendor.family == MOORE ? 2 : 0;
    REQUIRE(out, INVALID_VALUE);
    *out = NULL;
    for (size_t i = 0; i < COUNT(rows); i++)
        if (rows[i].number == error)
            *out = rows[i].texts[in_words ? 3 : column];
    return *out ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char **out)
{
    ENTER(NEED_NOTHING);
    return describe(error, false, out);
}

CUresult cuGetErrorString(CUresult error, const char **out)
{
    ENTER(NEED_NOTHING);
    return describe(error, true, out);
}

CUresult cuDeviceGetCount(int *out)
{
    ENTER(NEED_DRIVER);
    REQUIRE(out, INVALID_VALUE);
    *out = settings.device_count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *out, int index)
{
    ENTER(NEED_DRIVER);
    TRY(device_check(index));
    REQUIRE(out, INVALID_VALUE);
    *out = index;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *out, int size, CUdevice device)
{
    ENTER(NEED_DRIVER);
    TRY(device_check(device));
    REQUIRE(out && size > 0, INVALID_VALUE);
    snprintf(out, (size_t)size, "%s", settings.name);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *out, CUdevice device)
{
    ENTER(NEED_DRIVER);
    TRY(device_check(device));
    REQUIRE(out, INVALID_VALUE);
    memcpy(out->bytes, "simulated card 0", sizeof out->bytes);
    out->bytes[sizeof out->bytes - 1] = (char)('0' + device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *out, int size, CUdevice device)
{
    ENTER(NEED_DRIVER);
    TRY(device_check(device));
    REQUIRE(out && size > 0, INVALID_VALUE);
    snprintf(out, (size_t)size, "000A:%02zX:00.0", attribute(PCI_BUS) + (size_t)device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *out, CUdevice device)
{
    ENTER(NEED_DRIVER);
    TRY(device_check(device));
    REQUIRE(out, INVALID_VALUE);
    *out = DEVICE_BYTES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *out, CUdevice device, CUdevice peer)
{
    ENTER(NEED_DRIVER);
    TRY(device_check(device));
    TRY(device_check(peer));
    REQUIRE(out, INVALID_VALUE);
    *out = settings.peer_access && device != peer;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *out, CUdevice device)
{
    ENTER(NEED_DRIVER);
    TRY(device_check(device));
    REQUIRE(out, INVALID_VALUE);
    TRY(contexts[device].lost);
    contexts[device].references++;
    live[SIM_CONTEXTS]++;
    *out = &contexts[device];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    ENTER(NEED_DRIVER);
    TRY(device_check(device));
    CUcontext context = &contexts[device];
    REQUIRE(context->references, INVALID_CONTEXT);
    live[SIM_CONTEXTS]--;
    if (--context->references)
        return CUDA_SUCCESS;
    if (!context->lost && is_busy(context, NULL))
        violation("the last reference went with work in flight");
    context->epoch++;
    for (int peer = 0; peer < SIM_MAX_DEVICES; peer++)
        context->reaches[peer] = contexts[peer].reaches[device] = false;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *out)
{
    ENTER(NEED_DRIVER);
    REQUIRE(out, INVALID_VALUE);
    *out = current;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    ENTER(NEED_DRIVER);
    REQUIRE(!context || is_context(context), INVALID_CONTEXT);
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *out)
{
    ENTER(NEED_DRIVER);
    REQUIRE(current, INVALID_CONTEXT);
    REQUIRE(out, INVALID_VALUE);
    *out = ordinal(current);
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    ENTER(NEED_DEVICE);
    TRY(capture_check_context(current));
    TRY(capture_check_unsafe());
    await_idle(current, NULL);
    return current->lost;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
    ENTER(NEED_DEVICE);
    TRY(context_check(peer));
    REQUIRE(!flags, INVALID_VALUE);
    REQUIRE(peer != current, INVALID_DEVICE);
    REQUIRE(settings.peer_access, PEER_ACCESS_UNSUPPORTED);
    TRY(capture_check_unsafe());
    REQUIRE(!current->reaches[ordinal(peer)], PEER_ACCESS_ALREADY_ENABLED);
    current->reaches[ordinal(peer)] = true;
    return CUDA_SUCCESS;
}

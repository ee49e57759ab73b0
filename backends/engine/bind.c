/* From roles to the library's functions. */
#include "engine.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

struct vendor_calls engine_calls;

static const struct {
    const char *names[2]; /* by shape */
    void *slot;
} roles[AXLE_CALL_COUNT] = {
#define DESCRIBE(role, driver_name, runtime_name, ...) \
    {{driver_name, runtime_name}, (void *)&engine_calls.role},
    AXLE_VENDOR_CALLS(DESCRIBE)
#undef DESCRIBE
};

static char bound_names[AXLE_CALL_COUNT][WORD_SIZE];

/* Each is needed in the shapes that have a name for it. */
static const enum axle_call required[] = {AXLE_CALL_Init,
                                          AXLE_CALL_GetDeviceCount,
                                          AXLE_CALL_DeviceGet,
                                          AXLE_CALL_DeviceGetName,
                                          AXLE_CALL_GetAttribute,
                                          AXLE_CALL_CtxRetain,
                                          AXLE_CALL_CtxRelease,
                                          AXLE_CALL_CtxGetCurrent,
                                          AXLE_CALL_CtxSetCurrent,
                                          AXLE_CALL_GetDevice,
                                          AXLE_CALL_SetDevice,
                                          AXLE_CALL_Malloc,
                                          AXLE_CALL_Free,
                                          AXLE_CALL_Copy,
                                          AXLE_CALL_CopyOfKind,
                                          AXLE_CALL_StreamCreate,
                                          AXLE_CALL_StreamDestroy,
                                          AXLE_CALL_StreamSynchronize,
                                          AXLE_CALL_StreamQuery,
                                          AXLE_CALL_StreamWaitEvent,
                                          AXLE_CALL_EventCreate,
                                          AXLE_CALL_EventDestroy,
                                          AXLE_CALL_EventRecord,
                                          AXLE_CALL_EventQuery,
                                          AXLE_CALL_EventSynchronize};

const char *name_in_shape(enum axle_call call, enum axle_shape shape)
{
    const char *own =
        shape == axle_vendor.shape ? axle_vendor.names[call] : axle_vendor.driver_names[call];
    return own ? own : roles[call].names[shape];
}

const char *bound_name(enum axle_call call)
{
    return bound_names[call];
}

static void *find(void *library, const char *prefix, const char *names, char out_name[WORD_SIZE])
{
    char name[WORD_SIZE];
    void *symbol = NULL;
    while (!symbol && next_word(&names, name)) {
        snprintf(out_name, WORD_SIZE, "%.16s%.100s", prefix, name);
        symbol = dlsym(library, out_name);
    }
    return symbol;
}

bool library_has_prefix(void *library, const char *prefix)
{
    char name[WORD_SIZE];
    return find(library, prefix, name_in_shape(AXLE_CALL_GetDeviceCount, axle_vendor.shape), name);
}

void (*axle_engine_function(enum axle_call call))(void)
{
    void (*function)(void);
    memcpy((void *)&function, roles[call].slot, sizeof function);
    return function;
}

static void bind_call(enum axle_call call, void *library, const char *prefix, enum axle_shape shape)
{
    void *symbol = find(library, prefix, name_in_shape(call, shape), bound_names[call]);
    memcpy(roles[call].slot, &symbol, sizeof symbol);
}

static bool is_required(enum axle_call call, enum axle_shape shape)
{
    for (size_t i = 0; i < sizeof required / sizeof required[0]; i++)
        if (required[i] == call)
            return *name_in_shape(call, shape);
    return false;
}

axle_status bind_library(void)
{
    for (enum axle_call call = 0; call < AXLE_CALL_COUNT; call++) {
        bind_call(call, axle_engine_handle, axle_engine_library->prefix, axle_vendor.shape);
        if (!axle_engine_function(call) && is_required(call, axle_vendor.shape))
            return FAIL(AXLE_ERROR_NOT_FOUND, "%s lacks %s; it may be too old", axle_engine_path,
                        bound_names[call]);
    }
    return AXLE_OK;
}

/* Its calls need its contexts, so it is taken with those or not at all. */
void bind_driver(void)
{
    void *driver = library_open_driver();
    const char *prefix = axle_engine_library->driver_prefix;
    char name[WORD_SIZE];
    for (enum axle_call call = AXLE_CALL_CtxRetain; driver && call <= AXLE_CALL_CtxSetCurrent;
         call++)
        if (!find(driver, prefix, name_in_shape(call, AXLE_SHAPE_DRIVER), name))
            return;
    for (enum axle_call call = 0; driver && call < AXLE_CALL_COUNT; call++)
        if (!*name_in_shape(call, axle_vendor.shape))
            bind_call(call, driver, prefix, AXLE_SHAPE_DRIVER);
}

/* All of OpenCL's arguments are integers or pointers, so one type of function stands for any. */
#include "refusing_opencl.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum {
    MOST_ARGUMENTS = 14,
    OUT_OF_HOST_MEMORY = -6
};

typedef uintptr_t word;
#define PARAMETERS                                                                          \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, \
        word l, word m, word n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

enum role {
    ASKS,     /* returns a code */
    CREATES,  /* returns an object, and puts a code in its last argument */
    ENQUEUES, /* returns a code, and may put an event in its last argument */
    MAPS,     /* returns a pointer; its last two arguments are the event and the code */
    ALLOCATES,
    RETAINS,
    RELEASES,
    LOOKS_UP
};

static atomic_int left = -1, live;
static const char *_Atomic refused;

void opencl_refuse_after(int granted)
{
    refused = NULL;
    left = granted;
}

const char *opencl_stop_refusing(void)
{
    left = -1;
    return refused;
}

int opencl_live_objects(void)
{
    return live;
}

static word refuse(enum role role, word last)
{
    if ((role == CREATES || role == MAPS) && last)
        *(int32_t *)last = OUT_OF_HOST_MEMORY;
    return role == ASKS || role == ENQUEUES ? (word)OUT_OF_HOST_MEMORY : 0;
}

static word call(const char *name, enum role role, int count, PARAMETERS)
{
    const word arguments[MOST_ARGUMENTS] = {ARGUMENTS};
    if (role < RETAINS && left-- == 0) {
        refused = name;
        return refuse(role, arguments[count - 1]);
    }
    word (*real)(PARAMETERS);
    *(void **)&real = dlsym(dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL), name);
    word result = real(ARGUMENTS);
    if (role == ENQUEUES || role == MAPS)
        live += role == MAPS ? result && arguments[count - 2]
                             : (int32_t)result == 0 && arguments[count - 1];
    else if (role == CREATES || role == ALLOCATES)
        live += result != 0;
    else
        live += (role == RETAINS) - (role == RELEASES);
    return result;
}

#define CALL(name, role, count)                          \
    AXLE_API word cl##name(PARAMETERS);                  \
    word cl##name(PARAMETERS)                            \
    {                                                    \
        return call("cl" #name, role, count, ARGUMENTS); \
    }

/* clang-format off */
CALL(BuildProgram, ASKS, 6) CALL(Finish, ASKS, 1) CALL(Flush, ASKS, 1)
CALL(GetCommandQueueInfo, ASKS, 5) CALL(GetDeviceIDs, ASKS, 5) CALL(GetDeviceInfo, ASKS, 5)
CALL(GetEventInfo, ASKS, 5) CALL(GetEventProfilingInfo, ASKS, 5) CALL(GetKernelArgInfo, ASKS, 6)
CALL(GetKernelInfo, ASKS, 5) CALL(GetKernelWorkGroupInfo, ASKS, 6) CALL(GetPlatformIDs, ASKS, 3)
CALL(GetPlatformInfo, ASKS, 5) CALL(GetProgramBuildInfo, ASKS, 6) CALL(SetKernelArg, ASKS, 4)
CALL(SetKernelArgSVMPointer, ASKS, 3) CALL(SetKernelExecInfo, ASKS, 4) CALL(WaitForEvents, ASKS, 2)

CALL(CreateBuffer, CREATES, 5) CALL(CreateCommandQueue, CREATES, 4) CALL(CreateContext, CREATES, 6)
CALL(CreateCommandQueueWithProperties, CREATES, 4) CALL(CreateKernel, CREATES, 3)
CALL(CreateProgramWithIL, CREATES, 4) CALL(CreateProgramWithSource, CREATES, 5)
CALL(CreateSubBuffer, CREATES, 5) CALL(SVMAlloc, ALLOCATES, 4)

CALL(EnqueueBarrierWithWaitList, ENQUEUES, 4) CALL(EnqueueCopyBuffer, ENQUEUES, 9)
CALL(EnqueueCopyBufferRect, ENQUEUES, 13) CALL(EnqueueFillBuffer, ENQUEUES, 9)
CALL(EnqueueMarkerWithWaitList, ENQUEUES, 4) CALL(EnqueueNDRangeKernel, ENQUEUES, 9)
CALL(EnqueueReadBuffer, ENQUEUES, 9) CALL(EnqueueReadBufferRect, ENQUEUES, 14)
CALL(EnqueueSVMMemFill, ENQUEUES, 8) CALL(EnqueueSVMMemcpy, ENQUEUES, 8)
CALL(EnqueueUnmapMemObject, ENQUEUES, 6) CALL(EnqueueWriteBuffer, ENQUEUES, 9)
CALL(EnqueueWriteBufferRect, ENQUEUES, 14) CALL(EnqueueMapBuffer, MAPS, 10)

CALL(RetainEvent, RETAINS, 1) CALL(RetainMemObject, RETAINS, 1)
CALL(ReleaseCommandQueue, RELEASES, 1) CALL(ReleaseContext, RELEASES, 1)
CALL(ReleaseEvent, RELEASES, 1) CALL(ReleaseKernel, RELEASES, 1) CALL(ReleaseMemObject, RELEASES, 1)
CALL(ReleaseProgram, RELEASES, 1) CALL(SVMFree, RELEASES, 2)
CALL(GetExtensionFunctionAddressForPlatform, LOOKS_UP, 2)
    /* clang-format on */

/* The ICD loader's functions. It is opened at run time, so that its absence is only a reason. */
#ifndef OPENCL_SYMBOLS_H
#define OPENCL_SYMBOLS_H

#include <axle/backend.h>

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>

/* clang-format off */
#define OPENCL_FUNCTIONS(X) \
    X(BuildProgram) X(CreateCommandQueueWithProperties) X(CreateContext) X(CreateKernel) \
    X(CreateProgramWithSource) X(EnqueueBarrierWithWaitList) X(EnqueueMarkerWithWaitList) \
    X(EnqueueNDRangeKernel) X(EnqueueSVMMemFill) X(EnqueueSVMMemcpy) X(Finish) X(Flush) X(GetDeviceIDs) \
    X(GetDeviceInfo) X(GetEventInfo) X(GetEventProfilingInfo) X(GetKernelArgInfo) \
    X(GetKernelInfo) X(GetKernelWorkGroupInfo) X(GetPlatformIDs) X(GetPlatformInfo) \
    X(GetProgramBuildInfo) X(ReleaseCommandQueue) X(ReleaseContext) X(ReleaseEvent) \
    X(ReleaseKernel) X(ReleaseProgram) X(RetainEvent) X(SVMAlloc) X(SVMFree) X(SetKernelArg) \
    X(SetKernelArgSVMPointer) X(SetKernelExecInfo) X(WaitForEvents)
/* clang-format on */

struct opencl_functions {
#define DECLARE(name) __typeof__(cl##name) *(name);
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
};

extern const axle_core *opencl_core;
extern struct opencl_functions cl;

axle_status opencl_load_symbols(void);

/* Words a failure with the call and the code, and gives the nearest status. */
axle_status opencl_failure(cl_int code, const char *call);

static inline axle_status opencl_result(cl_int code, const char *call)
{
    return code == CL_SUCCESS ? AXLE_OK : opencl_failure(code, call);
}

#define CL_CALL(name, ...) opencl_result(cl.name(__VA_ARGS__), "cl" #name)

#define TRY(expression)                         \
    do {                                        \
        axle_status try_status_ = (expression); \
        if (try_status_ != AXLE_OK)             \
            return try_status_;                 \
    } while (0)

static inline axle_status opencl_no_memory(void)
{
    opencl_core->fail(AXLE_ERROR_OUT_OF_HOST_MEMORY, "no host memory");
    return AXLE_ERROR_OUT_OF_HOST_MEMORY;
}

#endif

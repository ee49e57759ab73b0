/* Building OpenCL C. */
#include "opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint32_t opencl_image_rank(void *device, const axle_image *image)
{
    return strcmp(image->format, "opencl-c") == 0 && !*image->target;
}

/* Adds the compiler's log to the message, which has room for its start. The log gets all of it. */
static axle_status explain_build(const struct device *device, cl_program program,
                                 axle_status status)
{
    size_t size = 0;
    cl.GetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (log && size > 1 &&
        cl.GetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL) ==
            CL_SUCCESS) {
        opencl_core->log(device->log, AXLE_LOG_INFO, "the OpenCL compiler said:\n%s", log);
        opencl_core->fail(status, "%s:\n%s", opencl_core->last_error(), log);
    }
    free(log);
    return status;
}

static axle_status build(const struct device *device, cl_program program, const char *options)
{
    char *all; /* the first gives us the kernels' signatures; the second keeps stderr quiet (P1) */
    if (asprintf(&all, "-cl-kernel-arg-info -w %s", options) < 0)
        return opencl_no_memory();
    axle_status status = CL_CALL(BuildProgram, program, 1, &device->id, all, NULL, NULL);
    free(all);
    opencl_watch_exit();
    return status == AXLE_OK ? AXLE_OK : explain_build(device, program, status);
}

axle_status opencl_module_load(void *handle, const axle_image *image, void **out)
{
    const struct device *device = handle;
    const char *source = image->data;
    size_t length = image->size;
    while (length && source[length - 1] == '\0') /* as when the size is a literal's sizeof */
        length--;
    if (!length || memchr(source, '\0', length))
        return opencl_core->fail(AXLE_ERROR_BAD_IMAGE, "the source is empty or holds a zero byte");

    cl_int code = CL_SUCCESS;
    cl_program program = cl.CreateProgramWithSource(device->context, 1, &source, &length, &code);
    TRY(opencl_result(code, "clCreateProgramWithSource"));
    axle_status status = build(device, program, image->options);
    if (status == AXLE_OK)
        *out = program;
    else
        cl.ReleaseProgram(program);
    return status;
}

void opencl_module_unload(void *device, void *module)
{
    cl.ReleaseProgram(module);
}

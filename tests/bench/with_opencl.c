/* Plain OpenCL calls, with nothing that a runtime does not need: no profiling, no flush, and events
 * only for a hop. */
#include "heat/heat.h"
#include "sides.h"

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <stdio.h>
#include <string.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queues[2];
static cl_program program;
static cl_kernel empty, store, heat;
static cl_mem memory[2];

static void check(cl_int code, const char *call)
{
    if (code != CL_SUCCESS) {
        char why[32];
        snprintf(why, sizeof why, "error %d", code);
        give_up(call, why);
    }
}

#define CHECK_CL(call) check(call, #call)

static bool find_cpu(const char *wanted)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16; i++) {
        char version[512] = "";
        platform = platforms[i];
        clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL);
        if (strstr(version, wanted) &&
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL) == CL_SUCCESS)
            return true;
    }
    return false;
}

static cl_command_queue make_queue(void)
{
    cl_int code;
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
    check(code, "clCreateCommandQueueWithProperties");
    return queue;
}

bool opencl_side_open(const char *version)
{
    if (!find_cpu(version))
        return false;
    cl_int code;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code, "clCreateContext");
    queues[0] = make_queue();
    return true;
}

void opencl_side_describe(char name[32], char version[256])
{
    char vendor[128], driver[128];
    cl_uint threads;
    CHECK_CL(clGetPlatformInfo(platform, CL_PLATFORM_VENDOR, sizeof vendor, vendor, NULL));
    CHECK_CL(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver, driver, NULL));
    CHECK_CL(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, NULL));
    snprintf(version, 256, "%s, with %u threads", driver, threads);
    if (strcasestr(vendor, "pocl"))
        snprintf(name, 32, "PoCL %.*s", (int)strspn(driver, "0123456789."), driver);
    else
        snprintf(name, 32, "%.*s OpenCL", (int)strcspn(vendor, " ("), vendor);
}

static cl_kernel make_kernel(const char *name)
{
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    check(code, "clCreateKernel");
    return kernel;
}

void opencl_side_prepare(size_t size)
{
    const char *source = OPENCL_SOURCE;
    cl_int code;
    queues[1] = make_queue();
    program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    check(code, "clCreateProgramWithSource");
    CHECK_CL(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    empty = make_kernel("empty");
    store = make_kernel("store");
    heat = make_kernel("heat_step");
    for (int i = 0; i < 2; i++) {
        memory[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &code);
        check(code, "clCreateBuffer");
        float *cells = clEnqueueMapBuffer(queues[0], memory[i], CL_TRUE, CL_MAP_WRITE, 0, size, 0,
                                          NULL, NULL, &code);
        check(code, "clEnqueueMapBuffer");
        fill_cells(cells, size / sizeof *cells);
        CHECK_CL(clEnqueueUnmapMemObject(queues[0], memory[i], cells, 0, NULL, NULL));
    }
    CHECK_CL(clFinish(queues[0]));
}

void opencl_side_close(void)
{
    if (program) {
        clReleaseMemObject(memory[1]);
        clReleaseMemObject(memory[0]);
        clReleaseKernel(heat);
        clReleaseKernel(store);
        clReleaseKernel(empty);
        clReleaseProgram(program);
        clReleaseCommandQueue(queues[1]);
    }
    clReleaseCommandQueue(queues[0]);
    clReleaseContext(context);
}

void opencl_side_empty(const struct workload *workload)
{
    size_t global = (size_t)workload->size;
    size_t local = 1;
    for (int done = 0; done < workload->count; done += workload->sync_each) {
        for (int i = 0; i < workload->sync_each; i++)
            CHECK_CL(
                clEnqueueNDRangeKernel(queues[0], empty, 1, NULL, &global, &local, 0, NULL, NULL));
        CHECK_CL(clFinish(queues[0]));
    }
}

void opencl_side_hop(const struct workload *workload)
{
    size_t one = 1;
    cl_event last = NULL;
    for (int i = 0; i < workload->count; i++) {
        cl_event next;
        CHECK_CL(clEnqueueNDRangeKernel(queues[i % 2], empty, 1, NULL, &one, &one, last ? 1 : 0,
                                        last ? &last : NULL, &next));
        CHECK_CL(clFlush(queues[i % 2])); /* required before another queue waits for it */
        if (last)
            clReleaseEvent(last);
        last = next;
    }
    CHECK_CL(clWaitForEvents(1, &last));
    clReleaseEvent(last);
}

/* Groups of whole rows, as Axle has. The runtimes are slower with those that they would choose. */
void opencl_side_heat(const struct workload *workload)
{
    size_t inside[] = {(size_t)workload->size - 2, (size_t)workload->size - 2};
    size_t group[] = {inside[0], 4};
    float rate = HEAT_RATE;
    CHECK_CL(clSetKernelArg(heat, 2, sizeof workload->size, &workload->size));
    CHECK_CL(clSetKernelArg(heat, 3, sizeof rate, &rate));
    for (int i = 0; i < workload->count; i++) {
        CHECK_CL(clSetKernelArg(heat, 0, sizeof(cl_mem), &memory[i % 2]));
        CHECK_CL(clSetKernelArg(heat, 1, sizeof(cl_mem), &memory[1 - i % 2]));
        CHECK_CL(clEnqueueNDRangeKernel(queues[0], heat, 2, NULL, inside, group, 0, NULL, NULL));
        if ((i + 1) % workload->sync_each == 0)
            CHECK_CL(clFinish(queues[0]));
    }
}

void opencl_side_store(const struct workload *workload)
{
    size_t global = (size_t)workload->size;
    size_t local = 1;
    for (int done = 0; done < workload->count; done += workload->sync_each) {
        for (int i = 0; i < workload->sync_each; i++) {
            CHECK_CL(clSetKernelArg(store, 0, sizeof(cl_mem), &memory[i % 2]));
            CHECK_CL(clSetKernelArg(store, 1, sizeof i, &i));
            CHECK_CL(
                clEnqueueNDRangeKernel(queues[0], store, 1, NULL, &global, &local, 0, NULL, NULL));
        }
        CHECK_CL(clFinish(queues[0]));
    }
}

void opencl_side_upload(const struct workload *workload)
{
    CHECK_CL(clEnqueueWriteBuffer(queues[0], memory[0], CL_TRUE, 0, (size_t)workload->size,
                                  HOST_END(workload, 0), 0, NULL, NULL));
}

void opencl_side_download(const struct workload *workload)
{
    CHECK_CL(clEnqueueReadBuffer(queues[0], memory[0], CL_TRUE, 0, (size_t)workload->size,
                                 HOST_END(workload, 1), 0, NULL, NULL));
}

void opencl_side_copy(const struct workload *workload)
{
    CHECK_CL(clEnqueueCopyBuffer(queues[0], memory[0], memory[1], 0, 0, (size_t)workload->size, 0,
                                 NULL, NULL));
    CHECK_CL(clFinish(queues[0]));
}

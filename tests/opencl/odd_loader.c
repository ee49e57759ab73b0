/* A libOpenCL.so.1 that hands on to the real one, but shows the ODDITIES of other installations:
 *   old_loader      it has only OpenCL 1.2's functions
 *   old_device      devices have OpenCL 1.1
 *   empty_platform  a platform without devices comes first
 *   coarse_memory   devices have no fine-grained memory
 *   on_a_bus        they have a UUID and a PCI address, and no other extension
 *   no_timer        their timestamps have no resolution
 *   blocking_flush  a flush waits for the work */
#include "symbols.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct opencl_functions real, shown;
static char empty_platform;

static bool has(const char *oddity)
{
    const char *all = getenv("ODDITIES");
    return all && strstr(all, oddity);
}

static cl_int get_platforms(cl_uint room, cl_platform_id *out, cl_uint *out_count)
{
    out[0] = (cl_platform_id)&empty_platform;
    cl_int code = real.GetPlatformIDs(room - 1, out + 1, out_count);
    ++*out_count;
    return code;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *out, cl_uint *out_count)
{
    return platform == (cl_platform_id)&empty_platform
               ? CL_DEVICE_NOT_FOUND
               : real.GetDeviceIDs(platform, type, room, out, out_count);
}

static cl_int answer(const void *value, size_t size, void *out, size_t *out_size)
{
    if (out)
        memcpy(out, value, size);
    if (out_size)
        *out_size = size;
    return CL_SUCCESS;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *out,
                              size_t *out_size)
{
    static const char extensions[] = "cl_khr_device_uuid cl_khr_pci_bus_info";
    static const cl_device_pci_bus_info_khr bus = {1, 0x3b, 2, 3};
    if (name == CL_DEVICE_EXTENSIONS && has("on_a_bus"))
        return answer(extensions, sizeof extensions, out, out_size);
    if (name == CL_DEVICE_UUID_KHR && has("on_a_bus"))
        return answer("abcdefghijklmnop", CL_UUID_SIZE_KHR, out, out_size);
    if (name == CL_DEVICE_PCI_BUS_INFO_KHR && has("on_a_bus"))
        return answer(&bus, sizeof bus, out, out_size);
    cl_int code = real.GetDeviceInfo(device, name, size, out, out_size);
    if (out && name == CL_DEVICE_VERSION && has("old_device"))
        snprintf(out, size, "OpenCL 1.1 odd");
    if (out && name == CL_DEVICE_SVM_CAPABILITIES && has("coarse_memory"))
        *(cl_device_svm_capabilities *)out &= CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    if (out && name == CL_DEVICE_PROFILING_TIMER_RESOLUTION && has("no_timer"))
        *(size_t *)out = 0;
    return code;
}

__attribute__((constructor)) static void load(void)
{
    void *library = dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL);
#define FIND(name) *(void **)&real.name = dlsym(library, "cl" #name);
    OPENCL_1_FUNCTIONS(FIND)
    if (!has("old_loader")) {
        OPENCL_2_FUNCTIONS(FIND)
    }
    shown = real;
    shown.GetDeviceIDs = get_devices;
    shown.GetDeviceInfo = get_device_info;
    if (has("empty_platform"))
        shown.GetPlatformIDs = get_platforms;
    if (has("blocking_flush"))
        shown.Flush = real.Finish;
}

/* dlsym asks these, so it may also find nothing. */
#define EXPORT(name)                                                     \
    __attribute__((used)) static __typeof__(cl##name) *find_##name(void) \
    {                                                                    \
        return shown.name;                                               \
    }                                                                    \
    AXLE_API __typeof__(cl##name) cl##name __attribute__((ifunc("find_" #name)));
OPENCL_1_FUNCTIONS(EXPORT)
OPENCL_2_FUNCTIONS(EXPORT)

/* What a device is, and its context. */
#include "opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUERY(device, name, out) \
    CL_CALL(GetDeviceInfo, (device)->id, name, sizeof(out), &(out), NULL)

/* The caller frees it. */
static axle_status query_string(const struct device *device, cl_device_info name, char **out)
{
    size_t size = 0;
    TRY(CL_CALL(GetDeviceInfo, device->id, name, 0, NULL, &size));
    char *text = calloc(1, size + 1);
    if (!text)
        return opencl_no_memory();
    axle_status status = CL_CALL(GetDeviceInfo, device->id, name, size, text, NULL);
    if (status == AXLE_OK)
        *out = text;
    else
        free(text);
    return status;
}

static axle_status query_name(const struct device *device, cl_device_info name, char *out)
{
    char *text;
    TRY(query_string(device, name, &text));
    snprintf(out, NAME_SIZE, "%s", text + strspn(text, " "));
    free(text);
    return AXLE_OK;
}

static axle_status describe_names(struct device *device)
{
    char platform[NAME_SIZE] = "OpenCL";
    char version[NAME_SIZE];
    TRY(query_name(device, CL_DEVICE_NAME, device->description));
    TRY(query_name(device, CL_DEVICE_VENDOR, device->vendor));
    TRY(query_name(device, CL_DRIVER_VERSION, version));
    cl.GetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof platform - 1, platform, NULL);
    snprintf(device->driver, sizeof device->driver, "%s %s", platform, version);
    device->about.description = device->description;
    device->about.vendor = device->vendor;
    device->about.driver = device->driver;
    device->about.image_formats = "opencl-c";
    return AXLE_OK;
}

static axle_status describe_memory(struct device *device)
{
    axle_backend_device *about = &device->about;
    cl_device_svm_capabilities svm = 0;
    if (QUERY(device, CL_DEVICE_SVM_CAPABILITIES, svm) != AXLE_OK ||
        !(svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
        return opencl_core->fail(AXLE_ERROR_UNSUPPORTED, "it has no shared virtual memory");
    /* The host may touch coarse-grained memory only while it is mapped. */
    if (!(svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER))
        about->lacks |= AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_PINNED_MEMORY) |
                        AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_SHARED_MEMORY);
    about->flags |= AXLE_BACKEND_DEVICE_UNIFIED_ADDRESSES;
    about->allocation_alignment = sizeof(cl_int16); /* the least that any profile promises */
    TRY(QUERY(device, CL_DEVICE_GLOBAL_MEM_SIZE, about->total_memory));
    TRY(QUERY(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, about->max_allocation));
    about->max_allocation -= AXLE_MEMORY_ALIGNMENT; /* the core's padding must fit too */
    return AXLE_OK;
}

static uint32_t narrow(uint64_t value)
{
    return value < INT32_MAX ? (uint32_t)value : INT32_MAX;
}

static axle_status describe_limits(struct device *device)
{
    axle_backend_device *about = &device->about;
    size_t block[16] = {1, 1, 1};
    size_t group_threads = 0;
    size_t arg_bytes = 0;
    cl_ulong shared_bytes = 0;
    TRY(QUERY(device, CL_DEVICE_MAX_COMPUTE_UNITS, about->compute_units));
    TRY(QUERY(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, block));
    TRY(QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, group_threads));
    TRY(QUERY(device, CL_DEVICE_MAX_PARAMETER_SIZE, arg_bytes));
    TRY(QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, shared_bytes));
    for (int i = 0; i < 3; i++) {
        about->max_block[i] = narrow(block[i]);
        about->max_grid[i] = i == 0 ? INT32_MAX : 65535; /* OpenCL states none; these are CUDA's */
    }
    about->max_group_threads = narrow(group_threads);
    about->max_arg_bytes = narrow(arg_bytes);
    about->max_shared_bytes = narrow(shared_bytes);
    return AXLE_OK;
}

static axle_status describe_features(struct device *device)
{
    cl_device_type type = 0;
    cl_bool compiles = CL_FALSE;
    char *extensions;
    TRY(QUERY(device, CL_DEVICE_TYPE, type));
    TRY(QUERY(device, CL_DEVICE_COMPILER_AVAILABLE, compiles));
    TRY(query_string(device, CL_DEVICE_EXTENSIONS, &extensions));
    if (strstr(extensions, "cl_khr_priority_hints"))
        device->about.flags |= AXLE_BACKEND_DEVICE_PRIORITIES;
    free(extensions);
    if (!compiles)
        device->about.lacks |= AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_KERNELS);
    device->about.kind = type & CL_DEVICE_TYPE_CPU   ? AXLE_DEVICE_CPU
                         : type & CL_DEVICE_TYPE_GPU ? AXLE_DEVICE_GPU
                                                     : AXLE_DEVICE_ACCELERATOR;
    return AXLE_OK;
}

axle_status opencl_describe(struct device *device)
{
    device->about.struct_size = sizeof device->about;
    device->about.handle = device;
    TRY(describe_names(device));
    TRY(describe_memory(device));
    TRY(describe_limits(device));
    return describe_features(device);
}

axle_status opencl_open(void *pointer)
{
    struct device *device = pointer;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)device->platform, 0};
    cl_int code = CL_SUCCESS;
    if (!device->context)
        device->context = cl.CreateContext(properties, 1, &device->id, NULL, NULL, &code);
    TRY(opencl_result(code, "clCreateContext"));
    return opencl_allocate(device, 1, &device->placeholder);
}

/* What a device is and can do. */
#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

bool opencl_has_extension(const struct device *device, const char *name)
{
    char *all;
    if (query_string(device, CL_DEVICE_EXTENSIONS, &all) != AXLE_OK)
        return false;
    bool found = false;
    for (char *rest = all, *word; !found && (word = strsep(&rest, " "));)
        found = strcmp(word, name) == 0;
    free(all);
    return found;
}

/* Reads "1.2" as 12. */
static unsigned read_version(const char *text)
{
    char *rest;
    unsigned long major = strtoul(text, &rest, 10);
    return *rest == '.' ? (unsigned)(10 * major + strtoul(rest + 1, NULL, 10)) : 0;
}

static axle_status describe_driver(struct device *device)
{
    char platform[NAME_SIZE] = "OpenCL";
    char version[NAME_SIZE];
    TRY(query_name(device, CL_DEVICE_NAME, device->description));
    TRY(query_name(device, CL_DEVICE_VENDOR, device->vendor));
    TRY(query_name(device, CL_DEVICE_VERSION, version));
    device->version = read_version(version + strcspn(version, " "));
    if (device->version < 12)
        return opencl_core->fail(AXLE_ERROR_UNSUPPORTED, "it has %s; OpenCL 1.2 is needed",
                                 version);
    TRY(query_name(device, CL_DRIVER_VERSION, version));
    cl.GetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof platform - 1, platform, NULL);
    snprintf(device->driver, sizeof device->driver, "%s %s", platform, version);
    device->is_serial = device->warns_anyway = strcmp(platform, "Oclgrind") == 0;
    /* AMD's driver reads a kernel's list of allocations after the enqueue, when it may have
     * changed. */
    device->avoids_svm = strcmp(platform, "AMD Accelerated Parallel Processing") == 0;
    device->is_pocl = strcmp(platform, "Portable Computing Language") == 0;
    device->is_old_rusticl = strcmp(platform, "rusticl") == 0 && read_version(version) < 230;
    device->about.description = device->description;
    device->about.vendor = device->vendor;
    device->about.driver = device->driver;
    return AXLE_OK;
}

/* A device works without these. */
static void describe_identity(struct device *device)
{
    cl_uchar uuid[CL_UUID_SIZE_KHR];
    cl_device_pci_bus_info_khr bus;
    if (opencl_has_extension(device, "cl_khr_device_uuid") &&
        QUERY(device, CL_DEVICE_UUID_KHR, uuid) == AXLE_OK)
        memcpy(device->about.uuid, uuid, sizeof uuid);
    if (opencl_has_extension(device, "cl_khr_pci_bus_info") &&
        QUERY(device, CL_DEVICE_PCI_BUS_INFO_KHR, bus) == AXLE_OK)
        snprintf(device->pci_address, sizeof device->pci_address, "%04x:%02x:%02x.%x",
                 bus.pci_domain, bus.pci_bus, bus.pci_device, bus.pci_function);
    device->about.pci_address = device->pci_address;
}

static axle_status describe_memory(struct device *device, const struct memory_model *forced)
{
    axle_backend_device *about = &device->about;
    TRY(QUERY(device, CL_DEVICE_GLOBAL_MEM_SIZE, about->total_memory));
    TRY(QUERY(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, about->max_allocation));
    TRY(opencl_choose_memory(device, forced));
    about->flags |= AXLE_BACKEND_DEVICE_UNIFIED_ADDRESSES;
    if (about->allocation_alignment) /* the core's padding must fit too */
        about->max_allocation -= AXLE_MEMORY_ALIGNMENT;
    size_t length = strlen(device->driver);
    snprintf(device->driver + length, sizeof device->driver - length, " (%s)",
             device->memory->name);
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
    if (device->address_bits < 64)
        about->max_axis_threads = UINT32_MAX;
    about->max_group_threads = narrow(group_threads);
    about->max_arg_bytes = narrow(arg_bytes);
    about->max_shared_bytes = narrow(shared_bytes);
    return AXLE_OK;
}

static void describe_spirv(struct device *device)
{
    char *versions;
    if (device->version >= 21)
        device->create_program_with_il = cl.CreateProgramWithIL;
    if (!device->create_program_with_il && opencl_has_extension(device, "cl_khr_il_program"))
        opencl_find_extension(device->platform, "clCreateProgramWithILKHR",
                              &device->create_program_with_il);
    if (!device->create_program_with_il || device->address_bits != 64 ||
        query_string(device, CL_DEVICE_IL_VERSION, &versions) != AXLE_OK)
        return;
    for (const char *at = versions; (at = strstr(at, "SPIR-V_"));) {
        unsigned version = read_version(at += strlen("SPIR-V_"));
        uint32_t word = version / 10 << 16 | version % 10 << 8;
        if (word > device->spirv_version)
            device->spirv_version = word;
    }
    free(versions);
}

static axle_status describe_features(struct device *device)
{
    axle_backend_device *about = &device->about;
    cl_device_type type = 0;
    cl_bool compiles = CL_FALSE;
    size_t timer_ns = 0;
    TRY(QUERY(device, CL_DEVICE_TYPE, type));
    TRY(QUERY(device, CL_DEVICE_COMPILER_AVAILABLE, compiles));
    TRY(QUERY(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, timer_ns));
    if (device->version >= 20 && cl.CreateCommandQueueWithProperties &&
        opencl_has_extension(device, "cl_khr_priority_hints"))
        about->flags |= AXLE_BACKEND_DEVICE_PRIORITIES;
    if (!compiles)
        about->lacks |= AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_KERNELS);
    if (!opencl_has_extension(device, "cl_khr_fp64"))
        about->lacks |= AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_FLOAT64);
    if (!opencl_has_extension(device, "cl_khr_int64_base_atomics"))
        about->lacks |= AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_ATOMICS_64);
    if (!timer_ns) /* its timestamps are made up */
        about->lacks |= AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_TIMING);
    if (device->is_serial)
        about->lacks |= AXLE_CAPABILITY_BIT(AXLE_CAPABILITY_QUEUES);
    about->kind = type & CL_DEVICE_TYPE_CPU   ? AXLE_DEVICE_CPU
                  : type & CL_DEVICE_TYPE_GPU ? AXLE_DEVICE_GPU
                                              : AXLE_DEVICE_ACCELERATOR;
    describe_spirv(device);
    about->image_formats = device->spirv_version ? "opencl-c spirv" : "opencl-c";
    return AXLE_OK;
}

axle_status opencl_describe(struct device *device, const struct memory_model *forced)
{
    device->about.struct_size = sizeof device->about;
    device->about.handle = device;
    TRY(describe_driver(device));
    describe_identity(device);
    TRY(QUERY(device, CL_DEVICE_ADDRESS_BITS, device->address_bits));
    TRY(describe_memory(device, forced));
    TRY(describe_limits(device));
    return describe_features(device);
}

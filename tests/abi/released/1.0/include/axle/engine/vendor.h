/* A vendor that copies CUDA is one table. Define `axle_vendor`, and link with the engine.
 *
 * The engine binds every function of calls.h that the library has, and leaves out the capabilities
 * whose functions are missing. So mark as AXLE_NO_CALL any whose parameters are not known to be
 * CUDA's. types.h and numbers.h show what the engine takes those to be, and are only for reading.
 *
 * This is an interface for source code, so initialise by name. A later engine makes no call and
 * asks for no attribute that this one does not, unless the table names it. */
#ifndef AXLE_ENGINE_VENDOR_H
#define AXLE_ENGINE_VENDOR_H

#include "calls.h"

#include <axle/backend.h>

#include <stdbool.h>

enum axle_call {
#define AXLE_ENUMERATE_(role, ...) AXLE_CALL_##role,
    AXLE_VENDOR_CALLS(AXLE_ENUMERATE_)
#undef AXLE_ENUMERATE_
    AXLE_CALL_COUNT
};

#define AXLE_NO_CALL ""

enum axle_attribute {
    AXLE_ATTRIBUTE_GROUP_THREADS,
    AXLE_ATTRIBUTE_BLOCK_X,
    AXLE_ATTRIBUTE_BLOCK_Y,
    AXLE_ATTRIBUTE_BLOCK_Z,
    AXLE_ATTRIBUTE_GRID_X,
    AXLE_ATTRIBUTE_GRID_Y,
    AXLE_ATTRIBUTE_GRID_Z,
    AXLE_ATTRIBUTE_SHARED_BYTES,
    AXLE_ATTRIBUTE_COMPUTE_UNITS,
    AXLE_ATTRIBUTE_OPTIONAL, /* from here on, a device need not answer, nor a table have an id */
    AXLE_ATTRIBUTE_MAJOR = AXLE_ATTRIBUTE_OPTIONAL,
    AXLE_ATTRIBUTE_MINOR,
    AXLE_ATTRIBUTE_PITCH,
    AXLE_ATTRIBUTE_UNIFIED_ADDRESSES,
    AXLE_ATTRIBUTE_OPT_IN_SHARED_BYTES,
    AXLE_ATTRIBUTE_MANAGED_MEMORY, /* that the host may touch while kernels run */
    AXLE_ATTRIBUTE_COOPERATIVE,
    AXLE_ATTRIBUTE_CLUSTERS,
    AXLE_ATTRIBUTE_COUNT
};

/* CUDA's ids, by enum axle_attribute. It gains none in later releases. */
extern const int axle_cuda_attributes[AXLE_ATTRIBUTE_COUNT];

enum axle_shape {
    AXLE_SHAPE_DRIVER, /* contexts, and names like cuMemAlloc_v2 */
    AXLE_SHAPE_RUNTIME /* a current device, and names like cudaMalloc */
};

/* Lists in a string are separated by spaces. */
struct axle_vendor_library {
    const char *files; /* the first that opens is taken */
    const char *prefix;
    const char *api;          /* see axle_native_device */
    const char *folders;      /* under an SDK's root */
    const char *dependencies; /* in the same folder, and loaded first, in this order */
    bool only_under_root;     /* the dynamic loader would find another vendor's by that name */
    /* The driver under a runtime. If it is there, it supplies the calls that the runtime lacks. */
    const char *driver_file, *driver_prefix;
};

/* What the engine has learnt of a device. */
struct axle_vendor_device {
    axle_backend_device about;
    int ordinal;
    int attributes[AXLE_ATTRIBUTE_COUNT]; /* 0 where it gave no answer */
    int version;                          /* the library's, in the vendor's own encoding */
    char name[256], target[128], driver[64], pci_address[32];
    /* For describe to set, if the calls for it are known to act as NVIDIA's. Else none is made. */
    bool trusts_virtual_memory;
};

enum {
    /* It would run such a launch, instead of capturing it. */
    AXLE_QUIRK_NO_CAPTURED_COOPERATIVE = 1,
    /* Inferring a 2-D copy's direction, it misplaces pinned memory. */
    AXLE_QUIRK_NO_INFERRED_2D = 2
};

struct axle_vendor {
    const char *name;    /* the backend's */
    const char *company; /* axle_device_info's vendor */
    enum axle_shape shape;

    /* It is looked for in this order: the file that `setting` names, and then no further; a copy
     * that the process has loaded; under the roots; by the dynamic loader; under default_root. */
    const char *setting;
    const char *root_variables, *default_root;
    struct axle_vendor_library libraries[3];

    const char *names[AXLE_CALL_COUNT];        /* where they differ from the shape's */
    const char *driver_names[AXLE_CALL_COUNT]; /* likewise, for the driver under a runtime */
    const int *attributes; /* AXLE_ATTRIBUTE_COUNT ids, by enum axle_attribute; 0 for none */
    const char *image_formats;
    uint32_t backend_flags, device_flags, quirks;
    uint32_t alignment; /* of allocations; 0 if it is not known */
    uint32_t max_arg_bytes, max_axis_threads;

    /* Each may be NULL. check_library refuses, before any call, one that is another vendor's.
     * driver_fits tells whether a driver can be the one under the runtime that was opened.
     * describe sets the target and the driver, and may correct the attributes and add to what the
     * device lacks; a device for which it fails is skipped. The default rank takes an image with no
     * target, or with the device's, where features follow after colons and may be left out. */
    axle_status (*check_library)(void *library, const char *path);
    bool (*driver_fits)(void *driver, const char *path);
    axle_status (*describe)(struct axle_vendor_device *device);
    uint32_t (*image_rank)(const struct axle_vendor_device *device, const axle_image *image);
};

extern const struct axle_vendor axle_vendor;

/* What the table's functions may use. */

extern const axle_core *axle_engine_core;
extern const struct axle_vendor_library *axle_engine_library; /* the one that was opened */
extern void *axle_engine_handle;                              /* dlopen's */
extern char axle_engine_path[];

/* For describe: the library's function for a call, to cast to its type. NULL if it has none. */
void (*axle_engine_function(enum axle_call call))(void);

/* Words a code other than 0 with the call's name, and gives the nearest status. */
axle_status axle_engine_failure(enum axle_call call, int code) __attribute__((cold));

#endif

/* Devices: finding them, and what they can do. */
#ifndef AXLE_DEVICE_H
#define AXLE_DEVICE_H

#include <axle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Devices belong to the runtime, one handle each. A name is "opencl:1", or "cpu" for "cpu:0", in
 * any letter case; only that backend is started. NULL is AXLE_DEVICE, else the best device.
 * AXLE_ERROR_NOT_FOUND: the message lists the devices that exist and the places searched.
 * AXLE_ERROR_FORKED: the parent process had started that backend's driver (P5). */
AXLE_API axle_status axle_device_find(axle_runtime *runtime, const char *name, axle_device **out);

/* Both start every backend. One that starts only when named, since its hardware has another backend
 * too, is left out unless AXLE_DEVICE names it or the program added it.
 * AXLE_ERROR_NOT_FOUND: index is past the last device. */
AXLE_API axle_status axle_device_count(axle_runtime *runtime, uint32_t *out);
AXLE_API axle_status axle_device_at(axle_runtime *runtime, uint32_t index, axle_device **out);

/* Waits for all work queued so far on the device, on released streams too. Of all failures it
 * reports only AXLE_ERROR_DEVICE_LOST (S7).
 * AXLE_ERROR_WOULD_DEADLOCK: called from a host function on one of the device's streams. */
AXLE_API axle_status axle_device_sync(axle_device *device, uint64_t timeout_ns);

/* Lets the device's kernels reach the peer's memory from now on. Copies need no such call.
 * AXLE_ERROR_UNSUPPORTED: the hardware has no path from the one to the other. */
AXLE_API axle_status axle_device_open_peer(axle_device *device, axle_device *peer);

/* Later releases may add kinds: take those for accelerators. */
enum {
    AXLE_DEVICE_ACCELERATOR = 0,
    AXLE_DEVICE_GPU = 1,
    AXLE_DEVICE_CPU = 2
};

/* The strings are never NULL and live as long as the device. */
typedef struct axle_device_info {
    uint32_t struct_size;
    uint32_t kind;           /* AXLE_DEVICE_* */
    const char *name;        /* "opencl:0" */
    const char *backend;     /* "opencl" */
    const char *description; /* the vendor's name for it */
    const char *vendor;
    const char *driver;        /* its name and version */
    const char *image_formats; /* what axle_module_load takes, separated by spaces */
    const char *target;        /* the best image target that it runs, such as "x86-64-v3" */
    uint64_t total_memory, max_allocation;
    uint32_t index;         /* among its backend's devices */
    uint32_t compute_units; /* groups that are sure to fit side by side: threads on the CPU */
    uint32_t max_grid[3], max_block[3];
    uint32_t max_group_threads; /* the product of a block's three sizes */
    uint32_t max_shared_bytes;
    uint32_t max_arg_bytes;      /* the sum of one launch's argument sizes */
    uint32_t pointer_alignment;  /* that a pointer argument needs (K4) */
    uint32_t max_axis_threads;   /* grid[i] * block[i]; 0 if there is no such limit */
    uint32_t max_cluster_groups; /* the product of a cluster's three sizes */
    axle_runtime *runtime;       /* may be retained, to keep the device and its memory */
    /* To find the same hardware in another API, backend or process. Parts of one card may share an
     * address, and some drivers give several devices one UUID. */
    const char *pci_address; /* "0000:3b:00.0", as in /sys/bus/pci/devices; "" if it is not known */
    uint8_t uuid[16];        /* the driver's; zeros if it is not known */
} axle_device_info;

AXLE_API axle_status axle_device_get_info(axle_device *device, axle_device_info *out);

enum {
    AXLE_CAPABILITY_QUEUES = 0, /* emulated: Axle's own threads run the streams */
    AXLE_CAPABILITY_PRIORITIES = 1,
    AXLE_CAPABILITY_TIMING = 2, /* emulated: the host's clock, read when the stream gets there */
    AXLE_CAPABILITY_FILL = 3,
    AXLE_CAPABILITY_STRIDED_COPY = 4,
    AXLE_CAPABILITY_PINNED_MEMORY = 5, /* emulated: ordinary host memory */
    AXLE_CAPABILITY_SHARED_MEMORY = 6,
    AXLE_CAPABILITY_FREE_MEMORY = 7, /* emulated: the total less what this runtime holds */
    AXLE_CAPABILITY_KERNELS = 8,
    AXLE_CAPABILITY_REAL_ADDRESSES = 9,     /* kernels can follow pointers stored in memory (K4) */
    AXLE_CAPABILITY_HOST_MEMORY = 10,       /* device memory and host memory are the same thing */
    AXLE_CAPABILITY_REGISTERED_MEMORY = 11, /* emulated: it is noted, but not pinned */
    AXLE_CAPABILITY_PEER_COPY = 12, /* to its backend's other devices; emulated: through the host */
    AXLE_CAPABILITY_CLUSTERS = 13,
    AXLE_CAPABILITY_COOPERATIVE_LAUNCH = 14,
    AXLE_CAPABILITY_NATIVE_HANDLES = 15,  /* all of axle/native.h */
    AXLE_CAPABILITY_FOREIGN_CAPTURE = 16, /* if absent, a shared stream must not be captured (V4) */
    AXLE_CAPABILITY_FLOAT64 = 17,         /* kernels can use double */
    AXLE_CAPABILITY_ATOMICS_64 = 18,      /* kernels can use atomics on values of 64 bits */
    AXLE_CAPABILITY_GRAPHS = 19,          /* emulated: a replay queues each command */
    AXLE_CAPABILITY_GRAPH_UPDATES = 20,   /* emulated: so does one of a graph that was changed */
    AXLE_CAPABILITY_VIRTUAL_MEMORY = 21   /* pools grow in place; if absent they reserve more */
};

enum {
    AXLE_ABSENT = 0,
    AXLE_EMULATED = 1, /* by the core: the same results, but slower */
    AXLE_NATIVE = 2
};

/* *out is AXLE_ABSENT, AXLE_EMULATED or AXLE_NATIVE. */
AXLE_API axle_status axle_device_capability(axle_device *device, uint32_t capability,
                                            uint32_t *out);

/* "queues", "strided_copy" and so on; NULL past the last one that this library knows. */
AXLE_API const char *axle_capability_name(uint32_t capability);

#ifdef __cplusplus
}
#endif
#endif

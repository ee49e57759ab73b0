/* A runtime's view of a device, and the context that all runtimes share. */
#ifndef OPENCL_DEVICE_H
#define OPENCL_DEVICE_H

#include "ranges.h"
#include "usm.h"

#include <sys/queue.h>

#define NAME_SIZE 256

struct memory_model;

/* One for each device in the process, so that its memory and queues serve every runtime (V1). */
struct context {
    cl_context handle;
    cl_device_id id;
    cl_command_queue default_queue; /* what adopting NULL gives */
    cl_command_queue service_queue; /* for the backend's own blocking calls */
    struct ranges svm, buffers, mapped;
    void *svm_placeholder; /* see svm.c */
    unsigned users;
    LIST_ENTRY(context) link;
};

struct device {
    axle_backend_device about;
    char description[NAME_SIZE], vendor[NAME_SIZE], driver[3 * NAME_SIZE], pci_address[40];
    axle_log *log;
    cl_platform_id platform;
    cl_device_id id;
    unsigned version; /* 12 for OpenCL 1.2 */
    cl_uint address_bits;
    uint32_t spirv_version; /* the latest that it takes, as spirv_version gives it; or 0 */
    __typeof__(clCreateProgramWithIL) *create_program_with_il;

    /* Its driver takes one call at a time, and does the work inside clFlush. So it has no queues:
     * the core's threads are its streams. */
    bool is_serial;
    bool is_pocl, is_old_rusticl;
    bool avoids_svm;   /* unless it is forced */
    bool warns_anyway; /* its compiler ignores -w */

    const struct memory_model *memory;
    bool has_host_memory; /* the model allocates pinned memory itself */
    struct usm usm;

    struct context *context;      /* NULL until it is opened */
    struct queue *blocking_queue; /* of a serial device */
};

#define QUERY(device, name, out) \
    CL_CALL(GetDeviceInfo, (device)->id, name, sizeof(out), &(out), NULL)

/* device.c. Fails, with the reason, for a device that Axle cannot use. forced may be NULL. */
axle_status opencl_describe(struct device *device, const struct memory_model *forced);
bool opencl_has_extension(const struct device *device, const char *name);

/* context.c */
axle_status opencl_open(void *device);
void opencl_close(struct device *device);

extern pthread_mutex_t opencl_serial_lock;

static inline bool opencl_begin_turn(const struct device *device)
{
    return device->is_serial && pthread_mutex_lock(&opencl_serial_lock) == 0;
}

static inline void opencl_end_turn(const bool *locked)
{
    if (*locked)
        pthread_mutex_unlock(&opencl_serial_lock);
}

/* Keeps other threads out of a serial driver until the function returns. */
#define TAKE_TURN(device) \
    __attribute__((cleanup(opencl_end_turn), unused)) bool turn_ = opencl_begin_turn(device)

#endif

/* The OpenCL backend. Memory is shared virtual memory (SVM), and each device has its own context.
 */
#ifndef OPENCL_OPENCL_H
#define OPENCL_OPENCL_H

#include "symbols.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

#define NAME_SIZE 256

struct device {
    axle_backend_device about;
    char description[NAME_SIZE], vendor[NAME_SIZE], driver[2 * NAME_SIZE];
    axle_log *log;
    cl_platform_id platform;
    cl_device_id id;
    cl_context context; /* NULL until it is opened */

    /* A kernel may follow pointers only into memory that it has been told of (K4). */
    pthread_mutex_t memory_lock;
    void **allocations;
    size_t allocation_count, allocation_room;
    _Atomic uint64_t memory_version; /* changes with the list */
    pthread_rwlock_t free_lock;      /* read from telling a kernel until it is enqueued */
    void *placeholder;               /* keeps the list from being empty, which drivers refuse */
};

struct queue {
    cl_command_queue handle;
    cl_event last; /* of the last command, so that most records need no marker */
    bool unflushed;
    cl_event new_shape; /* the last launch that the driver may have to compile for */
    LIST_ENTRY(queue) link;
};

/* An enqueue's wait list. The queue is in order anyway, but only a command that names its
 * predecessor is sure to inherit its failure. */
#define AFTER_LAST(queue) (queue)->last ? 1 : 0, (queue)->last ? &(queue)->last : NULL

/* device.c. Fails, with the reason, for a device that Axle cannot use. */
axle_status opencl_describe(struct device *device);
axle_status opencl_open(void *device);

/* memory.c */
axle_status opencl_allocate(void *device, size_t size, void **out);
axle_status opencl_allocate_for_host(void *device, size_t size, void **out);
axle_status opencl_free(void *device, void *pointer);
axle_status opencl_copy(void *device, void *queue, void *dst, const void *src, size_t size,
                        uint32_t direction);
axle_status opencl_fill(void *device, void *queue, void *dst, const void *pattern,
                        size_t pattern_size, size_t size);

/* Tells the kernel of all memory, unless *version says that it knows. */
axle_status opencl_declare_memory(struct device *device, cl_kernel kernel, uint64_t *version);

/* queue.c */
axle_status opencl_queue_create(void *device, int32_t priority, void **out);
void opencl_queue_destroy(void *device, void *queue);
axle_status opencl_queue_finish(void *device, void *queue);
axle_status opencl_queue_poll(void *device, void *queue);
axle_status opencl_queue_record(void *device, void *queue, void *event);
axle_status opencl_queue_wait(void *device, void *queue, void *event);
axle_status opencl_event_create(void *device, uint32_t flags, void **out);
void opencl_event_destroy(void *device, void *event);
axle_status opencl_event_poll(void *device, void *event);
axle_status opencl_event_wait(void *device, void *event);
axle_status opencl_event_elapsed(void *device, void *start, void *end, int64_t *out_ns);

/* Follows every enqueue: takes over its event, and starts the work. */
axle_status opencl_enqueued(struct queue *queue, cl_event event);

/* exit.c. launch is NULL for a queue that is being destroyed. */
void opencl_watch_exit(void);
void opencl_set_new_shape(struct queue *queue, cl_event launch);

/* module.c */
uint32_t opencl_image_rank(void *device, const axle_image *image);
axle_status opencl_module_load(void *device, const axle_image *image, void **out);
void opencl_module_unload(void *device, void *module);

/* params.c. Describes a kernel's first count parameters, in one block for the caller to free. */
axle_status opencl_describe_params(cl_kernel kernel, cl_uint count, axle_param **out);

/* kernel.c */
axle_status opencl_kernel_create(void *device, void *module, const char *name,
                                 axle_backend_kernel *out);
void opencl_kernel_destroy(void *device, void *kernel);
axle_status opencl_launch(void *device, void *queue, void *kernel, const axle_launch *launch,
                          const axle_arg *args, uint32_t count);

#endif

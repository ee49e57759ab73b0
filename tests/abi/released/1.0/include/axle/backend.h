/* The plugin ABI. A backend does only what the hardware alone can do; the core does the rest.
 *
 * A plugin exports axle_backend_entry and never links to the core. It can rely on this:
 *  - Arguments are checked, and no copy, fill or grid is empty.
 *  - Calls come from any thread and at the same time, but one at a time for each queue.
 *  - Nothing is destroyed while it is in use, and close comes last.
 *  - A struct that the core passes to be filled in is zeroed, and has room to grow to 1024 bytes.
 *    Zero means a field's default.
 *  - A later core passes a flag, a kind or a field that this header lacks only to a backend that
 *    has asked for it, and gives a device no later capability unasked. A struct from an earlier
 *    core may end early: see AXLE_HAS_FIELD.
 * A function that fails leaves nothing queued and returns core->fail(...), with a status of
 * axle/base.h and never a code of the driver's. Memory that runs out is AXLE_ERROR_OUT_OF_MEMORY.
 * An address that a function hands out is never NULL. */
#ifndef AXLE_BACKEND_H
#define AXLE_BACKEND_H

#include <axle/axle.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes only if the ABI breaks. It grows through struct_size. */
#define AXLE_BACKEND_ABI 1

/* The log of the runtime that started a backend. */
typedef struct axle_log axle_log;

/* Works on the indices from begin to end - 1. */
typedef axle_status (*axle_range_fn)(void *user, uint64_t begin, uint64_t end);

/* The core's services. The table is valid for the life of the process. */
typedef struct axle_core {
    uint32_t struct_size, abi;

    /* Puts this thread's failure into words and returns status. Name the vendor's call and code. */
    axle_status (*fail)(axle_status status, const char *format, ...) AXLE_PRINTF(2, 3);
    const char *(*last_error)(void); /* may be passed to fail, to add to it */
    void (*log)(axle_log *log, uint32_t level, const char *format, ...) AXLE_PRINTF(3, 4);

    /* Makes exit stop the core's threads before it runs the handlers registered so far (P4). The
     * core does this itself after a driver's first enumerate, open and module_load. */
    void (*watch_exit)(void);

    /* Spreads the indices below count (at most 2^63) over the calling thread and the core's
     * workers, in the default floating-point mode. Stops early at a failure, and returns it. */
    axle_status (*parallel_for)(uint64_t count, axle_range_fn body, void *user);
    uint32_t (*thread_count)(void);

    /* AXLE_ERROR_BAD_IMAGE unless the bytes are a whole shared object for this machine whose
     * tables the dynamic loader can follow without crashing. */
    axle_status (*check_library)(const void *data, size_t size);

    /* AXLE_ERROR_BAD_IMAGE unless the bytes are a 64-bit ELF file, for any machine, whose tables,
     * segments, sections and names all lie within them. For drivers that take no size. */
    axle_status (*check_elf)(const void *data, size_t size);

    /* For a driver that exit tears down under the threads that wait in it. These bracket a call of
     * under a second, which exit then waits for. 0, with no allow_exit to follow, once it has
     * begun. */
    int32_t (*delay_exit)(void);
    void (*allow_exit)(void);

    /* Writes an environment variable without the white space around it, cut to size, and gives its
     * whole length. One that is unset, or any in a set-user-ID program, is empty. */
    size_t (*read_setting)(const char *name, char *out, size_t size);

    /* Its AXLE_VERSION. A core ignores the flags and fields that came after it, so a backend that
     * cannot do without one refuses that core. */
    uint32_t version, reserved;
} axle_core;

enum {
    /* Device memory is host memory, and the backend computes on the threads that call it. */
    AXLE_BACKEND_DEVICE_IS_HOST = 1,
    /* Its addresses are taken from the process's address space, so they clash with no other's. */
    AXLE_BACKEND_DEVICE_UNIFIED_ADDRESSES = 2,
    /* Its queues heed their priority. */
    AXLE_BACKEND_DEVICE_PRIORITIES = 4,
    /* It takes AXLE_LAUNCH_COOPERATIVE. Needs resident_groups, as clusters do. */
    AXLE_BACKEND_DEVICE_COOPERATIVE = 8,
    /* queue_wait takes an event of any of the backend's devices. */
    AXLE_BACKEND_DEVICE_PEER_EVENTS = 16,
    /* queue_finish may be called during any other call on that queue, and waits for no work that
     * is queued after it has begun. An untimed sync then needs no event. */
    AXLE_BACKEND_DEVICE_CONCURRENT_FINISH = 32,
    /* While a queue is captured, even the events recorded on it earlier must be left alone. */
    AXLE_BACKEND_DEVICE_CAPTURE_HIDES_EVENTS = 64,
    /* In a graph, queues that have joined cannot wait for one another. The core makes them do so
     * through the queue that began it. */
    AXLE_BACKEND_DEVICE_GRAPH_WAITS_VIA_ORIGIN = 128
};

#define AXLE_BACKEND_PAGE ((size_t)2 << 20)

#define AXLE_CAPABILITY_BIT(capability) ((uint64_t)1 << (capability))

/* See axle_device_info for the fields that it shares. Strings must live until close. */
typedef struct axle_backend_device {
    uint32_t struct_size, flags;
    void *handle;   /* passed back as `device` */
    uint64_t lacks; /* AXLE_CAPABILITY_BITs of what the table offers but this device cannot do */
    const char *description, *vendor, *driver, *image_formats, *target;
    uint64_t total_memory;   /* required */
    uint64_t max_allocation; /* default: total_memory */
    uint32_t kind, compute_units;
    uint32_t max_grid[3], max_block[3], max_group_threads; /* required with kernels */
    uint32_t max_shared_bytes;
    uint32_t max_arg_bytes; /* default: 4096 */
    uint32_t pointer_alignment;
    /* What device, pinned and shared allocations are all aligned to, if less than
     * AXLE_MEMORY_ALIGNMENT: the core then pads. */
    uint32_t allocation_alignment;
    uint32_t max_axis_threads, max_cluster_groups;
    /* The longest pattern that fill takes, if less than 16. The core builds longer ones of it. */
    uint32_t max_pattern_size;
    const char *pci_address;
    uint8_t uuid[16];
} axle_backend_device;

/* See axle_kernel_info. params must live until the kernel is destroyed. If the core does not know a
 * parameter's kind or flags, it refuses the kernel. */
typedef struct axle_backend_kernel {
    uint32_t struct_size, param_count;
    void *handle; /* passed back as `kernel` */
    const axle_param *params;
    uint32_t max_group_threads;   /* default: the device's */
    uint32_t static_shared_bytes; /* what the kernel takes before a launch adds its own */
    uint32_t required_block[3];
    uint32_t reserved;
} axle_backend_kernel;

enum {
    AXLE_COPY_TO_DEVICE = 1,
    AXLE_COPY_TO_HOST = 2,
    AXLE_COPY_ON_DEVICE = 3
};

enum {
    /* The backend can be started again in a child forked after it was started (P5). */
    AXLE_BACKEND_FORK_SAFE = 1,
    /* Another backend drives the same hardware, so this one starts only when it is named. */
    AXLE_BACKEND_ONLY_BY_NAME = 2
};

/* Fill in each optional group whole or not at all.
 *
 * Without the queue group, `queue` is NULL and copy, fill and launch return when the work is done.
 * With it, `queue` is never NULL, and they put the work on that queue. The same holds for
 * copy_strided and copy_peer. A copy's two ends share no byte. Its host memory may be pageable and
 * unaligned, and stays valid until the work is done. */
typedef struct axle_backend {
    uint32_t struct_size, abi; /* sizeof(axle_backend), AXLE_BACKEND_ABI */
    const char *name;          /* up to 31 of a-z, 0-9 and _; the file is libaxle_<name>.so */
    uint32_t flags;
    int32_t preference; /* among devices of one kind, the highest is the default device */

    /* Required. enumerate starts the driver, once for each runtime and never on two threads at a
     * time. It fails, with the reason, if there is no driver or no device; close is then not
     * called. */
    axle_status (*enumerate)(axle_log *log, void **out_state, uint32_t *out_count);
    axle_status (*describe)(void *state, uint32_t index, axle_backend_device *out);
    axle_status (*allocate)(void *device, size_t size, void **out);
    axle_status (*free)(void *device, void *pointer);
    axle_status (*copy)(void *device, void *queue, void *dst, const void *src, size_t size,
                        uint32_t direction);
    void (*close)(void *state);

    /* Set-up too costly for describe, such as a context. It precedes all other use of the device,
     * and is tried again if it fails. close undoes it. */
    axle_status (*open)(void *device);

    /* Queues and events. Without them the core's threads are the streams.
     * Queues run in order, and their work starts with no further call. An event is recorded again
     * only when it is complete and nothing refers to it. It is polled and waited for only after a
     * record and while that queue lives, but by several threads at once.
     * When a poll, wait or finish gives anything but AXLE_NOT_READY, the work before it has ended
     * and the host sees its writes. They must report a failure of any earlier work on the queue,
     * and of work that the queue waited for. queue_finish needs no resource that could run out.
     * priority is an AXLE_PRIORITY_*, and may be ignored. flags is 0 or AXLE_EVENT_TIMING. */
    axle_status (*queue_create)(void *device, int32_t priority, void **out);
    void (*queue_destroy)(void *device, void *queue);
    axle_status (*queue_finish)(void *device, void *queue);
    axle_status (*queue_record)(void *device, void *queue, void *event);
    axle_status (*queue_wait)(void *device, void *queue, void *event); /* of the same device */
    axle_status (*event_create)(void *device, uint32_t flags, void **out);
    void (*event_destroy)(void *device, void *event);
    axle_status (*event_poll)(void *device, void *event); /* never blocks: AXLE_NOT_READY */
    axle_status (*event_wait)(void *device, void *event);

    /* Never blocks. Without it, or when it gives AXLE_ERROR_UNSUPPORTED, a worker records an event,
     * so a first poll is never ready. */
    axle_status (*queue_poll)(void *device, void *queue);

    /* Between two complete AXLE_EVENT_TIMING events, whose queues may be gone or captured by now.
     * Without it the core reads the host's clock. */
    axle_status (*event_elapsed)(void *device, void *start, void *end, int64_t *out_ns);

    /* pattern is valid only during the call. Without it the core fills by copying. */
    axle_status (*fill)(void *device, void *queue, void *dst, const void *pattern,
                        size_t pattern_size, size_t size);

    /* The region has several rows, and is valid only during the call. No pitch is 0, but none need
     * be aligned, nor a slice's a multiple of a row's. The bytes between rows must stay untouched.
     * For a shape that it cannot do it returns AXLE_ERROR_UNSUPPORTED, with no need of core->fail.
     * The core then tries slice by slice, and then row by row, as it does without this function. */
    axle_status (*copy_strided)(void *device, void *queue, void *dst, const void *src,
                                const axle_region *region, uint32_t direction);

    /* Pinned memory, which the host reads and writes at the address given. The core also takes some
     * for its own copies. Without it the core hands out ordinary host memory. */
    axle_status (*pinned_allocate)(void *device, size_t size, void **out);
    axle_status (*pinned_free)(void *device, void *pointer);

    /* Shared memory. Without it there is none, unless the device is the host. */
    axle_status (*shared_allocate)(void *device, size_t size, void **out);
    axle_status (*shared_free)(void *device, void *pointer);

    /* Without it the core counts what it has allocated. */
    axle_status (*query_free_memory)(void *device, uint64_t *out_bytes);

    /* Kernels. image_rank gives 0 if the device cannot run the image; the core loads the first of
     * the highest rank. Its format and target are in lower case, and no string in it is NULL.
     * launch and args are valid only during the call, which many threads may make for one kernel.
     * The launch's cluster is all zeros, or has no zero and more than one group. */
    uint32_t (*image_rank)(void *device, const axle_image *image);
    axle_status (*module_load)(void *device, const axle_image *image, void **out);
    void (*module_unload)(void *device, void *module);
    axle_status (*kernel_create)(void *device, void *module, const char *name,
                                 axle_backend_kernel *out);
    void (*kernel_destroy)(void *device, void *kernel);
    axle_status (*launch)(void *device, void *queue, void *kernel, const axle_launch *launch,
                          const axle_arg *args, uint32_t count);

    /* See axle_kernel_resident_groups. */
    axle_status (*resident_groups)(void *device, void *kernel, const axle_launch *launch,
                                   uint32_t *out);

    /* Registered memory. Without it the core only takes note. */
    axle_status (*host_register)(void *device, void *pointer, size_t size);
    axle_status (*host_unregister)(void *device, void *pointer);

    /* Peers: the backend's other devices, which have been opened. Without them the core copies
     * through the host. In copy_peer, `device` is one of the two ends. It may refuse a region of
     * several rows as copy_strided does. */
    axle_status (*peer_open)(void *device, void *peer);
    axle_status (*copy_peer)(void *device, void *queue, void *dst_device, void *dst,
                             void *src_device, const void *src, const axle_region *region);

    /* Native handles; see axle/native.h. They need the queue group and queue_poll. Destroying an
     * adopted queue must not touch its handle. queue_call returns the function's result as it is.
     */
    axle_status (*device_native)(void *device, axle_native_device *out);
    axle_status (*queue_adopt)(void *device, void *native_stream, void **out);
    void *(*queue_native)(void *device, void *queue);
    axle_status (*queue_call)(void *device, void *queue, axle_native_fn function, void *user);

    /* Whether foreign code is capturing the queue (V4); asked during other calls on it too. If so,
     * the core only puts work on it, and never polls or waits for an event that it records there.
     * A poll or wait that a capture keeps from answering gives
     * AXLE_ERROR_INVALID_STATE. No other call may spoil a capture. */
    int32_t (*queue_is_captured)(void *device, void *queue);

    /* The backend's own graphs. They need the queue group. Without them a replay queues each
     * command.
     * Between graph_begin and graph_end, which may come on different threads, the queue's launches,
     * copies, fills, native commands, records and waits go into a graph; copy_peer is never called.
     * Another queue joins by waiting for an event that was recorded there, and is joined back
     * before the end. These queues are idle and used for nothing else, and the events are never
     * polled or used again. Calls on other queues and objects go on meanwhile, and must not spoil
     * it. A command that is refused should leave the graph usable: the core then runs it between
     * two graphs. After graph_end the queues work again; if it fails, they are destroyed. A graph's
     * launches are ordered by the core, and the last is complete before graph_destroy. */
    axle_status (*graph_begin)(void *device, void *queue);
    axle_status (*graph_end)(void *device, void *queue, void **out_graph);
    axle_status (*graph_launch)(void *device, void *queue, void *graph);
    void (*graph_destroy)(void *device, void *graph);

    /* Changing a launch in such a graph. graph_last_node names the launch that the queue has just
     * been given. graph_set_launch keeps the kernel, the flags, the cluster and the arguments'
     * sizes, and must not change launches of the graph that are queued already. Calls on one graph
     * come one at a time. Without them, or if one fails, the core queues each command instead. */
    axle_status (*graph_last_node)(void *device, void *queue, void **out_node);
    axle_status (*graph_set_launch)(void *device, void *graph, void *node, void *kernel,
                                    const axle_launch *launch, const axle_arg *args,
                                    uint32_t count);

    /* Virtual memory, with which a pool grows in place. Without it a pool is made of separate
     * allocations, and reserves more. A range is addresses with no memory behind them, and may be
     * larger than max_allocation. Its base is aligned to AXLE_MEMORY_ALIGNMENT, with no padding by
     * the core. Offsets in it and all sizes are multiples of AXLE_BACKEND_PAGE.
     * range_map allocates memory, of any contents, behind pages that have none; if it fails it maps
     * nothing. Those pages are device memory like any other, across the calls that mapped them.
     * range_unmap frees it, while work uses other pages. It may be given a part of one map, or the
     * pages of several: if the driver frees only whole mappings, map each page by itself.
     * Releasing a range also frees what is still mapped. */
    axle_status (*range_reserve)(void *device, size_t size, void **out);
    axle_status (*range_release)(void *device, void *base, size_t size);
    axle_status (*range_map)(void *device, void *address, size_t size);
    axle_status (*range_unmap)(void *device, void *address, size_t size);
} axle_backend;

/* Returns a table that lives as long as the process. It may be called more than once, never by two
 * threads at a time, always with the same core, and must start nothing. To refuse this core it
 * calls core->fail and returns NULL. */
AXLE_API const axle_backend *axle_backend_entry(const axle_core *core);

#ifdef __cplusplus
}
#endif
#endif

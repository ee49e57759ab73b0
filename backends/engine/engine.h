/* The engine's own parts. Where the two shapes differ, it goes by which function is bound. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "types.h"
#include "vendor.h"

#include <pthread.h>
#include <stdatomic.h>

/* Optional calls are NULL if the library lacks them. */
struct vendor_calls {
#define DECLARE(role, driver_name, runtime_name, result, parameters) result(*role) parameters;
    AXLE_VENDOR_CALLS(DECLARE)
#undef DECLARE
};

extern struct vendor_calls engine_calls;

static inline axle_status engine_result(enum axle_call call, vendor_result code)
{
    return __builtin_expect(code == CODE_SUCCESS, 1) ? AXLE_OK : axle_engine_failure(call, code);
}

#define CALL(role, ...) engine_result(AXLE_CALL_##role, engine_calls.role(__VA_ARGS__))

/* A macro, so that compilers and analysers see the value. */
#define FAIL(status, ...) (axle_engine_core->fail(status, __VA_ARGS__), (status))

#define TRY(expression)                                  \
    do {                                                 \
        axle_status try_status_ = (expression);          \
        if (__builtin_expect(try_status_ != AXLE_OK, 0)) \
            return try_status_;                          \
    } while (0)

#define HAS(role) (engine_calls.role != NULL)
#define FAIL_NO_MEMORY() FAIL(AXLE_ERROR_OUT_OF_HOST_MEMORY, "no host memory")

enum {
    MOST_DEVICES = 256
};

enum peer_state {
    PEER_UNKNOWN,
    PEER_OPEN,
    PEER_OUT_OF_REACH
};

/* A device's virtual memory. The lock keeps a new page from missing a new peer. */
struct ranges {
    pthread_mutex_t lock;
    struct range *first;
    struct page_properties page;
    struct page_access users[MOST_DEVICES]; /* the device itself, and the peers that reach it */
    size_t user_count;
};

struct device {
    struct axle_vendor_device known;
    int handle;             /* DeviceGet's */
    int id;                 /* for the calls that both shapes have */
    vendor_context context; /* NULL until it is opened, and where there are no contexts */
    bool unified;           /* the driver tells from an address where the memory is */
    int least_priority, greatest_priority;
    struct ranges ranges;
    atomic_uchar peers[]; /* enum peer_state, by ordinal */
};

struct queue {
    vendor_stream stream;
    bool adopted;
};

/* What a thread had current before it turned to one of our devices (P3). */
struct visit {
    bool switched, relaxed;
    vendor_context context;
    int ordinal;
    vendor_capture_mode mode;
};

/* For calls that only put work on a stream. */
static inline axle_status enter(const struct device *device, struct visit *visit)
{
    visit->relaxed = false;
    if (HAS(CtxGetCurrent)) {
        TRY(CALL(CtxGetCurrent, &visit->context));
        visit->switched = visit->context != device->context;
        return visit->switched ? CALL(CtxSetCurrent, device->context) : AXLE_OK;
    }
    TRY(CALL(GetDevice, &visit->ordinal));
    visit->switched = visit->ordinal != device->known.ordinal;
    return visit->switched ? CALL(SetDevice, device->known.ordinal) : AXLE_OK;
}

/* For all others. In a thread's usual mode, they would spoil a capture on any stream (V4). */
axle_status enter_relaxed(const struct device *device, struct visit *visit);

/* For a call that must not be left out. If no try succeeds, the device counts as lost. */
axle_status enter_or_lose(const struct device *device, struct visit *visit);

/* Returns status. What was done stays done, so a failure to switch back is not reported. */
static inline axle_status leave(struct visit *visit, axle_status status)
{
    if (visit->relaxed)
        engine_calls.ExchangeCaptureMode(&visit->mode);
    if (visit->switched && HAS(CtxGetCurrent))
        engine_calls.CtxSetCurrent(visit->context);
    else if (visit->switched)
        engine_calls.SetDevice(visit->ordinal);
    return status;
}

/* words.c: takes the first word out of a list, which may be NULL. False after the last. */
#define WORD_SIZE 128
bool next_word(const char **list, char out[WORD_SIZE]);

/* library.c: finds and opens the vendor's library, or the driver under it. */
axle_status library_open(void);
void *library_open_driver(void);

/* bind.c. The driver's calls come second, once the runtime has loaded it. */
const char *name_in_shape(enum axle_call call, enum axle_shape shape);
bool library_has_prefix(void *library, const char *prefix);
axle_status bind_library(void);
void bind_driver(void);
const char *bound_name(enum axle_call call);

/* status.c: for a failure that is expected. It must not show in the program's own error checks. */
vendor_result engine_tolerate(vendor_result code);

/* device.c */
axle_status device_describe(struct device *device);
axle_status device_open(void *device);
void device_close(struct device *device);
axle_status device_native(void *device, axle_native_device *out);
axle_status device_open_peer(void *device, void *peer);

/* memory.c */
axle_status memory_allocate(void *device, size_t size, void **out);
axle_status memory_allocate_shared(void *device, size_t size, void **out);
axle_status memory_free(void *device, void *pointer);
axle_status memory_allocate_pinned(void *device, size_t size, void **out);
axle_status memory_free_pinned(void *device, void *pointer);
axle_status memory_register(void *device, void *pointer, size_t size);
axle_status memory_unregister(void *device, void *pointer);
axle_status memory_query_free(void *device, uint64_t *out_bytes);

/* range.c */
bool range_describe(struct device *device); /* whether it has virtual memory */
axle_status range_reserve(void *device, size_t size, void **out);
axle_status range_release(void *device, void *base, size_t size);
axle_status range_map(void *device, void *address, size_t size);
axle_status range_unmap(void *device, void *address, size_t size);
bool range_holds(struct device *device, const void *address);

/* Lets a peer use the owner's pages, present and future. The caller has entered a device. */
axle_status range_admit(struct device *owner, const struct device *peer);

/* transfer.c */
axle_status transfer_copy(void *device, void *queue, void *dst, const void *src, size_t size,
                          uint32_t direction);
axle_status transfer_strided(void *device, void *queue, void *dst, const void *src,
                             const axle_region *region, uint32_t direction);
axle_status transfer_peer(void *device, void *queue, void *dst_device, void *dst, void *src_device,
                          const void *src, const axle_region *region);
axle_status transfer_fill(void *device, void *queue, void *dst, const void *pattern,
                          size_t pattern_size, size_t size);

/* queue.c */
axle_status queue_create(void *device, int32_t priority, void **out);
axle_status queue_adopt(void *device, void *native_stream, void **out);
void queue_destroy(void *device, void *queue);
void *queue_native(void *device, void *queue);
axle_status queue_call(void *device, void *queue, axle_native_fn function, void *user);
int32_t queue_is_captured(void *device, void *queue);

/* event.c */
axle_status event_create(void *device, uint32_t flags, void **out);
void event_destroy(void *device, void *event);
axle_status event_record(void *device, void *queue, void *event);
axle_status event_hold_up(void *device, void *queue, void *event);
axle_status event_elapsed(void *device, void *start, void *end, int64_t *out_ns);

/* wait.c */
axle_status wait_poll_event(void *device, void *event);
axle_status wait_for_event(void *device, void *event);
axle_status wait_poll_queue(void *device, void *queue);
axle_status wait_for_queue(void *device, void *queue);

/* image.c */
uint32_t image_rank(void *device, const axle_image *image);
axle_status image_check(const axle_image *image);

/* module.c */
struct kernel {
    vendor_function function;
    axle_param params[];
};

axle_status module_load(void *device, const axle_image *image, void **out);
void module_unload(void *device, void *module);
axle_status kernel_create(void *device, void *module, const char *name, axle_backend_kernel *out);
void kernel_destroy(void *device, void *kernel);

/* launch.c */
static inline void point_at_args(void *out[AXLE_MAX_ARGS + 1], const axle_arg *args, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        out[i] = (void *)args[i].value;
    out[count] = NULL;
}

axle_status launch_kernel(void *device, void *queue, void *kernel, const axle_launch *launch,
                          const axle_arg *args, uint32_t count);
axle_status launch_count_resident(void *device, void *kernel, const axle_launch *launch,
                                  uint32_t *out);

/* graph.c */
bool graph_can_build(void);
bool graph_can_update(void);
axle_status graph_begin(void *device, void *queue);
axle_status graph_end(void *device, void *queue, void **out_graph);
axle_status graph_launch(void *device, void *queue, void *graph);
void graph_destroy(void *device, void *graph);
axle_status graph_last_node(void *device, void *queue, void **out_node);
axle_status graph_set_launch(void *device, void *graph, void *node, void *kernel,
                             const axle_launch *launch, const axle_arg *args, uint32_t count);

#endif

#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "device/runtime.h"
#include "loader/driver.h"
#include "loader/plugin.h"

enum {
    CAPABILITY_COUNT = AXLE_CAPABILITY_VIRTUAL_MEMORY + 1
};

/* The bytes behind a struct that a backend fills in, as backend.h promises. */
#define DESCRIPTION_ROOM 1024

/* What a marker holds of the backend's. */
enum marker_kind {
    MARKER_PLAIN,
    MARKER_EVENT,
    MARKER_TIMING_EVENT,
    MARKER_KINDS
};

struct axle_device {
    struct handle handle;
    bool has_layers; /* as its runtime */
    axle_runtime *runtime;
    struct backend *backend;
    const axle_backend *ops;
    axle_backend_device about; /* with the defaults filled in */
    uint8_t capabilities[CAPABILITY_COUNT];
    uint32_t index;
    char name[BACKEND_NAME_SIZE + sizeof ":4294967295"];
    atomic_bool lost, opened;
    struct lock open_lock;

    struct lock streams_lock;
    struct list streams; /* oldest first, released ones too until their work is done */
    uint64_t streams_created;
    atomic_uint streams_held; /* by the program */
    atomic_uint blind_spots;  /* streams that were let go with work whose end cannot be seen */

    struct lock capture_lock;    /* no other is taken under it */
    struct list captures;        /* Axle's, that have not ended */
    atomic_uint native_captures; /* graphs that the backend has begun and not ended */

    struct lock memory_lock;
    void *allocations; /* a tsearch tree */
    uint64_t allocated, allocated_for_pools;
    struct list quarantine; /* oldest first */
    uint64_t quarantined_bytes, quarantined_count;
    uint64_t quarantined_own_bytes; /* of those, the ones that are not the host's */
    struct lock eviction_lock;      /* held, in the driver too, while the quarantine shrinks */
    _Atomic(struct pools *) pools;  /* made on first use, with the function that frees them */
    void (*finish_pools)(struct pools *pools);

    struct lock afterwards_lock;
    struct list afterwards;         /* that are started, and not running yet */
    atomic_uint afterwards_running; /* rises under that lock */

    struct lock spares_lock;
    struct link *spare_markers[MARKER_KINDS]; /* each a stack */
    struct list spare_channels;
    atomic_uint slow_calls; /* blocking copies, frees, loads and the like that are under way */

    /* Runners give markers back while callers take them, so each side has a line of its own. */
    char before_returned[CACHE_LINE];
    _Atomic(struct link *) returned_markers[MARKER_KINDS]; /* pushed singly, and taken whole */
    char after_returned[CACHE_LINE];
};

axle_status device_init(axle_device *device, struct backend *backend, uint32_t index);

/* Frees all that the device still holds. Nothing is in use any more. */
void device_finish(axle_device *device);

/* Precedes any other call into the backend for this device. */
axle_status device_open(axle_device *device);

/* Opens the device. On one without queues, that is all that they do. */
axle_status device_create_queue(axle_device *device, int32_t priority, void **out);
axle_status device_adopt_queue(axle_device *device, void *native_stream, void **out);
void device_destroy_queue(axle_device *device, void *queue);

static inline bool device_is_native(const axle_device *device, uint32_t capability)
{
    return device->capabilities[capability] == AXLE_NATIVE;
}

static inline bool device_has_flag(const axle_device *device, uint32_t flag)
{
    return device->about.flags & flag;
}

static inline bool device_has_queues(const axle_device *device)
{
    return device_is_native(device, AXLE_CAPABILITY_QUEUES);
}

static inline bool device_has_layers(const axle_device *device)
{
    return __builtin_expect(device->has_layers, 0);
}

static inline bool device_is_lost(const axle_device *device)
{
    return atomic_load_explicit(&device->lost, memory_order_relaxed);
}

/* NULL stands for the host, as in copies. */
static inline bool device_is_host(const axle_device *device)
{
    return !device || (device->about.flags & AXLE_BACKEND_DEVICE_IS_HOST);
}

/* Whether its addresses are the host's. NULL stands for the host. */
static inline bool device_is_unified(const axle_device *device)
{
    return !device || (device->about.flags & AXLE_BACKEND_DEVICE_UNIFIED_ADDRESSES);
}

/* Whether the device's backend can copy between the two. The other may be NULL. */
static inline bool device_is_peer(const axle_device *device, const axle_device *other)
{
    return other && other->backend == device->backend &&
           device_is_native(device, AXLE_CAPABILITY_PEER_COPY) &&
           device_is_native(other, AXLE_CAPABILITY_PEER_COPY);
}

static inline bool device_reaches_events_of(const axle_device *device, const axle_device *other)
{
    return other == device || (other->backend == device->backend && device_has_queues(device) &&
                               device_has_flag(device, AXLE_BACKEND_DEVICE_PEER_EVENTS));
}

/* Refuses to go on without a capability that the core cannot emulate. */
axle_status device_require(const axle_device *device, uint32_t capability, const char *what);

/* Refuses two things that had to be of one device, or of one runtime. */
axle_status device_mismatch(const axle_device *a, const char *of_a, const axle_device *b,
                            const char *of_b) __attribute__((cold));

static inline axle_status device_check_same(const axle_device *a, const char *of_a,
                                            const axle_device *b, const char *of_b)
{
    return a == b ? AXLE_OK : device_mismatch(a, of_a, b, of_b);
}

axle_status device_failed(axle_device *device, axle_status status, const char *action)
    __attribute__((cold));

/* Takes in a backend's result: words a failure, and notes the loss of the device. */
static inline axle_status device_result(axle_device *device, axle_status status, const char *action)
{
    return status == AXLE_OK ? AXLE_OK : device_failed(device, status, action);
}

/* Calls a function of the backend's table that takes the device and returns a status. */
#define DEVICE_CALL(device, action, function, ...) \
    device_result(device, (device)->ops->function((device)->about.handle, __VA_ARGS__), action)

#endif

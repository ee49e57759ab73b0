/* A stream's state.
 *
 * Commands are numbered from 1; that number is a command's position. Three counters follow them:
 *   queued     accepted from callers
 *   executed   run by the host queue, or handed to the driver's queue
 *   completed  known to be finished; the same as executed on a device without queues
 * The commands between executed and queued are held in the buffer. The driver's queue belongs to
 * the runner while any are held, and otherwise to whoever has the stream's lock. */
#ifndef STREAM_STREAM_H
#define STREAM_STREAM_H

#include "base/error.h"
#include "stream/askers.h"
#include "stream/command_buffer.h"
#include "stream/flight_list.h"

#include <pthread.h>

#define NEVER_FAILED UINT64_MAX

/* Why foreign code has a say in a stream. */
enum {
    SHARING_HANDLE = 1, /* it has the handle */
    SHARING_JOINED = 2  /* the stream has waited for a captured record, and may still be captured */
};

#define MOST_AWAITED 8

/* Another stream of the device that this one has waited for, and how far. */
struct awaited {
    uint64_t stream_id, position;
};

struct axle_stream {
    struct handle handle;
    /* Valid only until the stream retires, so only while it has work or the runtime is held. */
    axle_device *device;
    bool has_queue, adopted;
    int32_t priority;
    char *label;
    uint64_t id;
    struct link link; /* in the device's list */
    void *queue;      /* the backend's */
    struct progress *completed;
    const struct observer *observer; /* or NULL; the next two are its own */
    struct track *track;
    uint32_t track_number;

    /* The callers' side. Held across direct calls to the driver, so polls never wait for it. */
    _Alignas(CACHE_LINE) struct lock lock;
    _Atomic uint64_t queued;
    _Atomic uint64_t covered;  /* the last position whose completion will be learnt of */
    uint64_t room_until;       /* positions up to this are surely within the depth limit */
    atomic_bool scheduled;     /* the task is with the workers, and holds a reference */
    atomic_uint refs;          /* keep this struct, but not the runtime */
    atomic_uint sharing;       /* changes under the lock */
    _Atomic pthread_t lent_to; /* the thread that is in a native command, or 0 */

    _Atomic(struct capture_lane *) capture; /* Axle's; changes under the device's capture_lock */
    _Atomic(void (*)(axle_stream *)) leave_capture; /* for the last release during one */

    _Atomic uint64_t last_place; /* the last position that freed memory waits for */
    atomic_uint promised_places; /* that it will get when the blocks that it uses are freed */
    struct shelf *shelves;       /* of the blocks that it has freed; under its pools' lock */
    struct lock awaited_lock;
    struct awaited awaited[MOST_AWAITED];

    struct command_buffer buffer;

    /* The runner's side. The runner is the worker or guest that has set `running`. */
    _Alignas(CACHE_LINE) struct progress executed;
    atomic_bool running;
    atomic_bool parked; /* the front command waits for another stream */
    atomic_bool wanted; /* by a guest */
    bool front_began;   /* the observer knows of the front command, which takes several tries */
    uint32_t replay_at; /* the next node, if the front command is a replay */
    _Alignas(CACHE_LINE) struct task task;
    struct progress_waiter parking;
    struct progress turns; /* the position of the last COMMAND_TURN that is over */

    /* What the driver has and may not have finished. */
    _Alignas(CACHE_LINE) struct progress driver_progress;
    struct flight_list flight;
    uint64_t watch_until; /* under the flight list's lock; 0 while there is no watcher */
    struct task watcher;
    struct askers askers;
    atomic_bool follows_peers; /* its driver has waited for another device, if indirectly */
    atomic_bool abandoned;     /* it counts as complete, but its work may never be seen to end */

    /* For whoever owns the driver's queue. The spares have no reference, but keep the stream's. */
    uint32_t since_housekeeping, spare_count;
    struct link *spare_markers[MARKER_KINDS]; /* each a stack */

    _Alignas(CACHE_LINE) _Atomic uint64_t failed_at;
    struct lock failure_lock;
    axle_status failure;
    char *failure_message;

    struct progress_waiter retirement;
    struct task retire_task;
};

/* native points at the vendor's stream to adopt, or is NULL. */
axle_status stream_create(axle_device *device, const axle_stream_options *options,
                          void *const *native, axle_stream **out);

static inline void stream_ref(axle_stream *stream)
{
    ref_take(&stream->refs);
}

void stream_unref(axle_stream *stream);

static inline uint64_t stream_queued(const axle_stream *stream)
{
    return atomic_load(&stream->queued);
}

static inline bool stream_is_busy(const axle_stream *stream)
{
    return !progress_reached(stream->completed, stream_queued(stream));
}

/* Under the stream's lock, this stays true. */
static inline bool stream_holds_nothing(const axle_stream *stream)
{
    return progress_reached(&stream->executed, stream_queued(stream));
}

static inline bool stream_is_shared(const axle_stream *stream)
{
    return atomic_load_explicit(&stream->sharing, memory_order_relaxed);
}

/* By Axle: its commands go into a graph, and never reach this folder. */
static inline bool stream_is_capturing(const axle_stream *stream)
{
    return __builtin_expect(atomic_load_explicit(&stream->capture, memory_order_relaxed) != NULL,
                            0);
}

/* By foreign code. The caller keeps the driver's queue alive. */
static inline bool stream_is_captured(const axle_stream *stream)
{
    return stream_is_shared(stream) &&
           device_is_native(stream->device, AXLE_CAPABILITY_FOREIGN_CAPTURE) &&
           stream->device->ops->queue_is_captured(stream->device->about.handle, stream->queue);
}

/* The same, for any thread that keeps the runtime alive. */
bool stream_ask_if_captured(axle_stream *stream);

axle_status stream_refuse_reentry(void) __attribute__((cold));

/* A native command has its stream's lock, or its turn. */
static inline axle_status stream_check_reentry(const axle_stream *stream)
{
    pthread_t lent_to = atomic_load_explicit(&stream->lent_to, memory_order_relaxed);
    return __builtin_expect(lent_to != 0, 0) && pthread_equal(lent_to, pthread_self())
               ? stream_refuse_reentry()
               : AXLE_OK;
}

/* Takes the stream's lock. AXLE_NOT_READY at the deadline. */
static inline axle_status stream_lock(axle_stream *stream, uint64_t deadline)
{
    TRY(stream_check_reentry(stream));
    return lock_acquire_until(&stream->lock, deadline) ? AXLE_OK : AXLE_NOT_READY;
}

static inline bool stream_failed_by(const axle_stream *stream, uint64_t position)
{
    return atomic_load(&stream->failed_at) <= position;
}

static inline bool stream_has_failed(const axle_stream *stream)
{
    return stream_failed_by(stream, NEVER_FAILED - 1);
}

/* Makes this thread's last error the stream's failure, unless it has an earlier one (S6). position
 * is not complete yet. The first form leaves the logging, which runs the user's code, for later. */
bool stream_set_failure(axle_stream *stream, uint64_t position, axle_status status);
void stream_log_failure(const axle_stream *stream);
void stream_fail(axle_stream *stream, uint64_t position, axle_status status);

/* Makes the stream's failure this thread's last error. */
axle_status stream_report_failure(axle_stream *stream);

static inline axle_status stream_status_at(axle_stream *stream, uint64_t position)
{
    return stream_failed_by(stream, position) ? stream_report_failure(stream) : AXLE_OK;
}

#endif

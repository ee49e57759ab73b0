/* A runtime's tracing: its records, and delivering them to the file and the callback. */
#ifndef TRACE_TRACER_H
#define TRACE_TRACER_H

#include "device/runtime.h"
#include "sched/workers.h"
#include "trace/buffer.h"
#include "trace/moments.h"

struct tracer {
    struct buffer buffer;
    axle_runtime *runtime; /* until it is finished */
    unsigned id;           /* unique in the process, and not 0 */
    unsigned epoch;
    bool writes_at_syncs;
    atomic_uint stream_count, open_ranges;
    _Atomic uint64_t sync_debt; /* a time; see tracer_follow_sync */

    _Alignas(CACHE_LINE) struct timekeeper timekeeper;

    struct link link; /* among the process's */
    atomic_uint refs; /* the runtime's and the writer's */
    struct task writer;

    struct lock lock;  /* for delivering, and all below */
    struct json *json; /* or NULL */
    axle_trace_fn callback;
    void *user;
    bool finished, logged_failure, logged_drops;
};

/* Sets runtime->tracer if the options or the environment ask for one. */
axle_status tracer_start(axle_runtime *runtime, const axle_runtime_options *options);

/* True in a child that a function of the user's forked during a call. The locks, the drivers and
 * the file are then the parent's (P5). */
static inline bool tracer_is_inherited(const struct tracer *tracer)
{
    return tracer->epoch != atomic_load(&process_epoch) && !process_exiting();
}

axle_status tracer_flush(struct tracer *tracer);

/* After a sync with that status. It keeps the last error. */
void tracer_follow_sync(struct tracer *tracer, axle_status status, bool writes);

static inline void tracer_note_sync(struct tracer *tracer, axle_status status, bool may_block,
                                    uint64_t now)
{
    bool writes = may_block && tracer->writes_at_syncs && atomic_load(&tracer->sync_debt) < now;
    if (writes || (status != AXLE_NOT_READY && atomic_load(&tracer->timekeeper.unread)))
        tracer_follow_sync(tracer, status, writes);
}

/* At the user's last release, and before the devices go. */
void tracer_note_release(struct tracer *tracer);
void tracer_finish(struct tracer *tracer);

#endif

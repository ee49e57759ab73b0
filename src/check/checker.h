/* What the checker knows of a runtime.
 *
 * One lock guards all of it. It is never held while an operation is performed or the log is
 * written. In this folder AXLE_ERROR_OUT_OF_HOST_MEMORY makes the checker give up, and any other
 * failure is a finding, worded as the thread's last error. */
#ifndef CHECK_CHECKER_H
#define CHECK_CHECKER_H

#include "base/error.h"
#include "check/moment.h"
#include "check/trail.h"
#include "device/device.h"

struct strand {
    struct moment now;
    struct moment captured; /* in the last capture that it joined */
    uint64_t capture_id;
    const axle_stream *stream; /* only to compare: it may be gone */
    const axle_device *device;
    char *name;
    uint64_t deed_count;
    uint64_t
        fresh_since; /* the host has seen the end of all streams that had it before this tick */
    bool released;
};

/* The reads and writes that may still race with later ones. All zeros is empty. */
struct history {
    struct trails {
        struct run *reads, *writes;
    } * by_strand;
    uint32_t count;
};

struct checker {
    struct link link; /* among the process's */
    axle_runtime *runtime;
    bool only_warns;

    struct lock lock;
    bool gave_up;
    struct visit *unnoted; /* a call under way, or NULL; not to be followed once it gave up */
    uint64_t last_tick;
    struct strand *strands;
    uint32_t strand_count;
    /* What any thread has seen complete. Threads may order themselves in ways that Axle cannot see,
     * so that counts for all of them. */
    struct moment host;
    struct history history;

    void *handles;       /* spans of records */
    struct list plans;   /* of captures that have not ended */
    struct list devices; /* their memories */
    struct list freed;   /* buffers, oldest first */
    uint32_t freed_count;
};

/* Who is about to touch memory. A capture has an order of its own, in which the host has no part.
 */
struct actor {
    const struct moment *moment;
    uint64_t capture_id;
};

static inline uint64_t actor_knows(const struct checker *checker, const struct actor *actor,
                                   uint32_t strand)
{
    /* Threads that share a stream may get their commands into a plan in another order. */
    if (actor->moment->tick && actor->moment->strand == strand)
        return UINT64_MAX;
    uint64_t own = moment_knows(actor->moment, strand);
    uint64_t hosts = actor->capture_id ? 0 : moment_knows(&checker->host, strand);
    return own > hosts ? own : hosts;
}

#endif

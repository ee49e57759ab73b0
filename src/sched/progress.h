/* A counter that only rises, and that threads and callbacks can wait on. */
#ifndef SCHED_PROGRESS_H
#define SCHED_PROGRESS_H

#include "base/list.h"
#include "os/lock.h"

#include <axle/base.h>

struct progress_waiter {
    struct link link;
    uint64_t target;
    /* Runs under the counter's lock, so it only wakes something up. */
    void (*reached)(struct progress_waiter *waiter);
};

/* All zeros is a counter at 0. */
struct progress {
    _Atomic uint64_t value;
    _Atomic uint64_t wake_at; /* the first waiter's target, or 0 */
    struct lock lock;
    struct list waiters; /* by target */
};

static inline uint64_t progress_value(const struct progress *progress)
{
    return atomic_load(&progress->value);
}

static inline bool progress_reached(const struct progress *progress, uint64_t target)
{
    return progress_value(progress) >= target;
}

void progress_wake(struct progress *progress);

/* For a counter that one thread at a time advances. */
static inline void progress_advance(struct progress *progress, uint64_t value)
{
    atomic_store(&progress->value, value);
    uint64_t wake_at = atomic_load(&progress->wake_at);
    if (wake_at && wake_at <= value)
        progress_wake(progress);
}

/* For a counter that several may advance, in any order. */
void progress_raise(struct progress *progress, uint64_t value);

/* False, with no callback to come, if the target is reached already. */
bool progress_subscribe(struct progress *progress, struct progress_waiter *waiter);

/* Spins briefly, then sleeps. AXLE_NOT_READY at the deadline; an error if the process exits. */
axle_status progress_wait(struct progress *progress, uint64_t target, uint64_t deadline);

#endif

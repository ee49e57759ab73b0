#include "sched/progress.h"

#include "base/process.h"
#include "sched/workers.h"

static struct progress_waiter *waiter_of(struct link *link)
{
    return CONTAINER_OF(link, struct progress_waiter, link);
}

static void publish_wake_at(struct progress *progress)
{
    struct link *first = progress->waiters.first;
    atomic_store(&progress->wake_at, first ? waiter_of(first)->target : 0);
}

void progress_wake(struct progress *progress)
{
    lock_acquire(&progress->lock);
    uint64_t value = progress_value(progress);
    while (progress->waiters.first && waiter_of(progress->waiters.first)->target <= value) {
        struct progress_waiter *waiter = waiter_of(list_pop(&progress->waiters));
        waiter->reached(waiter);
    }
    publish_wake_at(progress);
    lock_release(&progress->lock);
}

void progress_raise(struct progress *progress, uint64_t value)
{
    uint64_t seen = progress_value(progress);
    while (seen < value && !atomic_compare_exchange_weak(&progress->value, &seen, value))
        continue;
    if (atomic_load(&progress->wake_at))
        progress_wake(progress);
}

static void unsubscribe(struct progress *progress, struct progress_waiter *waiter)
{
    list_remove(&progress->waiters, &waiter->link);
    publish_wake_at(progress);
}

/* We write wake_at and then read value; an advance writes value and then reads wake_at. So at
 * least one side sees the other. */
bool progress_subscribe(struct progress *progress, struct progress_waiter *waiter)
{
    lock_acquire(&progress->lock);
    struct link *previous = progress->waiters.last;
    while (previous && waiter_of(previous)->target > waiter->target)
        previous = previous->previous;
    list_insert_after(&progress->waiters, previous, &waiter->link);
    publish_wake_at(progress);
    bool pending = !progress_reached(progress, waiter->target);
    if (!pending)
        unsubscribe(progress, waiter);
    lock_release(&progress->lock);
    return pending;
}

struct sleeping_thread {
    struct progress_waiter waiter;
    bool notified; /* under the counter's lock */
    atomic_uint woken;
};

static void wake_thread(struct progress_waiter *waiter)
{
    struct sleeping_thread *thread = CONTAINER_OF(waiter, struct sleeping_thread, waiter);
    thread->notified = true;
    atomic_store(&thread->woken, 1);
    futex_wake(&thread->woken);
}

static void sleep_until(struct progress *progress, uint64_t target, uint64_t deadline)
{
    struct sleeping_thread self = {.waiter = {.target = target, .reached = wake_thread}};
    if (!progress_subscribe(progress, &self.waiter))
        return;
    while (!progress_reached(progress, target) && !process_exiting() &&
           !deadline_passed(deadline)) {
        workers_catch_up();
        process_sleep(&self.woken, deadline);
        atomic_store(&self.woken, 0);
    }
    lock_acquire(&progress->lock);
    if (!self.notified)
        unsubscribe(progress, &self.waiter);
    lock_release(&progress->lock);
}

axle_status progress_wait(struct progress *progress, uint64_t target, uint64_t deadline)
{
    if (progress_reached(progress, target))
        return AXLE_OK;
    if (deadline == 0)
        return AXLE_NOT_READY;

    uint64_t spin_until = clock_now() + WAIT_SPIN;
    while (workers_have_spare_core() && !deadline_passed(spin_until) &&
           !deadline_passed(deadline)) {
        if (progress_reached(progress, target))
            return AXLE_OK;
        cpu_relax();
    }
    sleep_until(progress, target, deadline);
    if (progress_reached(progress, target))
        return AXLE_OK;
    return process_exiting() ? process_fail_exiting() : AXLE_NOT_READY;
}

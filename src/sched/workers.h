/* The process's one pool of threads (P8). It runs tasks, and helps with parallel loops.
 *
 * At most workers_limit() threads compute at once. A guest, which is a caller that runs its own
 * stream's work while it waits, counts as one of them. A thread that blocks does not, so the pool
 * grows while host functions or drivers block, and shrinks afterwards. */
#ifndef SCHED_WORKERS_H
#define SCHED_WORKERS_H

#include "base/list.h"
#include "os/clock.h"
#include "sched/lane.h"

#include <axle/backend.h>

#define WORKERS_MOST 1024

/* How long a waiting thread spins: about half of what sleeping and being woken costs. */
#define WAIT_SPIN (30 * MICROSECOND)

/* After any result but TASK_AGAIN the pool does not touch the task. */
enum task_result {
    TASK_DONE,
    TASK_AGAIN,    /* queue it again */
    TASK_NEEDLESS, /* a guest had done its work, or was doing it */
};

struct task {
    struct link link;
    enum lane lane;
    enum task_result (*run)(struct task *task);
};

/* Each runtime is a client. The pool takes its size when it gets its first one (P6). */
axle_status workers_add_client(void);
void workers_remove_client(void);

/* While anyone has reserved it one thread stays, so tasks run even if no more can be made. */
axle_status workers_reserve(void);
void workers_unreserve(void);

uint32_t workers_limit(void);

/* Whether a thread can spin without taking a core from one that computes. */
bool workers_have_spare_core(void);
bool workers_have_many_cores(void);

void workers_submit(struct task *task);

/* Wakes or starts the threads that are needed. Follows any change that adds work or room. */
void workers_recruit(void);

/* For a running task: whether it should return to let others run. *slice_end starts as 0. */
bool workers_should_yield(enum lane lane, uint64_t *slice_end);

/* Likewise for a guest: whether guests have kept other tasks from running for too long. */
bool workers_guest_should_yield(enum lane lane, bool own_task_is_queued);

/* Tries again to start a thread that was needed and could not be made. Every wait and poll does
 * this, since no thread of ours may be free to. */
void workers_catch_up(void);

/* The calling thread starts or stops counting as one that computes. A guest enters and then leaves.
 * A task that is about to block leaves, and afterwards enters the lane that it left. */
void workers_enter(enum lane lane);
enum lane workers_leave(void);

#endif

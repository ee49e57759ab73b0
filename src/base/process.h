/* Surviving fork (P5) and exit (P4). */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include <axle/base.h>

#include <stdatomic.h>
#include <stdbool.h>

#define EPOCH_EXITING 0

/* Changes in a forked child and at exit, so one comparison tells whether a handle is usable. */
extern atomic_uint process_epoch;

static inline bool process_exiting(void)
{
    return atomic_load_explicit(&process_epoch, memory_order_relaxed) == EPOCH_EXITING;
}

axle_status process_fail_exiting(void);

/* Makes exit reach Axle before it reaches any exit handler registered so far. Follows whatever
 * may have registered one that our threads depend on: a driver's start, a module's load. */
void process_watch_exit(void);

/* Brackets short calls into a driver that the program cannot see and so cannot wait for. Exit
 * waits a while for them before the driver is torn down. False once exit has begun. */
bool process_delay_exit(void);
void process_allow_exit(void);

/* Sleeps until *word is not zero, the deadline passes or the process exits. */
void process_sleep(atomic_uint *word, uint64_t deadline);

#endif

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

/* Makes exit reach Axle before any handler registered so far, such as a driver's. Each call takes
 * a few bytes for good. */
void process_watch_exit(void);

/* Brackets the loading or unloading of a library: a child forked meanwhile would inherit the C
 * library's locks held. Each side gives up on the other after a while. */
void process_delay_fork(void);
void process_allow_fork(void);

/* Brackets short calls into a driver that the program cannot see and so cannot wait for. Exit
 * waits a while for them before the driver is torn down. False once exit has begun. */
bool process_delay_exit(void);
void process_allow_exit(void);

/* Sleeps while *word is zero, at most until the deadline. Exit sets the word, and so does becoming
 * restless; while restless, all sleeps are short. Callers check their condition again. */
void process_sleep(atomic_uint *word, uint64_t deadline);
void process_set_restless(bool restless);
bool process_is_restless(void);

#endif

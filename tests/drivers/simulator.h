/* What the simulated drivers share: one lock, seeded random numbers, and calls that are counted and
 * can be made to fail. Each library has a copy of its own. */
#ifndef DRIVERS_SIMULATOR_H
#define DRIVERS_SIMULATOR_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

extern pthread_mutex_t lock;

#define LOCKED(statements)           \
    do {                             \
        pthread_mutex_lock(&lock);   \
        statements;                  \
        pthread_mutex_unlock(&lock); \
    } while (0)

/* Aborts, for what the vendor leaves undefined, and names this thread's call. */
extern _Thread_local const char *this_call;
_Noreturn void violation(const char *what);

void *resize(void *memory, size_t size); /* aborts when the host has no memory */

/* These run under the lock. */
void random_restart(void); /* from AXLE_SIM_SEED */
uint32_t random_below(uint32_t limit);
int calls_note(const char *name); /* the code that this call is to fail with, or 0 */
void calls_forget(void);

/* These take it, and are for the tables that steer a simulator. UINT32_MAX times never end. */
void calls_fail(const char *name, uint32_t successes, uint32_t times, int code);
uint64_t calls_count(const char *name);
const char *calls_name_at(size_t index);

#endif

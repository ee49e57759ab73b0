/* Monotonic time. A deadline is a reading of this clock, or NO_DEADLINE. */
#ifndef OS_CLOCK_H
#define OS_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NO_DEADLINE UINT64_MAX
#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

static inline uint64_t clock_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

/* A timeout of 0 gives the deadline 0, so that neither a poll nor an untimed wait reads the clock.
 */
static inline uint64_t deadline_after(uint64_t timeout)
{
    if (timeout == 0 || timeout == NO_DEADLINE)
        return timeout;
    uint64_t now = clock_now();
    return timeout < NO_DEADLINE - now ? now + timeout : NO_DEADLINE - 1;
}

static inline bool deadline_passed(uint64_t deadline)
{
    return deadline == 0 || (deadline != NO_DEADLINE && clock_now() >= deadline);
}

/* Whether the time that starts at the first call with *end still 0 has run out. */
static inline bool clock_has_run_for(uint64_t duration, uint64_t *end)
{
    uint64_t now = clock_now();
    if (!*end)
        *end = now + duration;
    return now >= *end;
}

#endif

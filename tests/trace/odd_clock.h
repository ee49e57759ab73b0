/* The backend "odd": one device whose clock the test sets, and whose work ends when the test says.
 * A copy takes a nanosecond of its time for each byte, and copies nothing. A queue of high priority
 * is never held. */
#ifndef TRACE_ODD_CLOCK_H
#define TRACE_ODD_CLOCK_H

#include <axle/backend.h>

const axle_backend *odd_clock_entry(const axle_core *core);

void odd_clock_shift(int64_t nanoseconds);

/* The device runs what it has now, and only later lets the host see that. */
void odd_clock_run(void);
void odd_clock_reveal(void);

#endif

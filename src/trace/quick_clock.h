/* The host's clock, for less than half of what reading it costs: four readings would otherwise be
 * most of what a trace adds to a command. For a few microseconds after a true reading, the time is
 * worked out from the processor's counter. It is then early by under 100 ns, and always rises.
 */
#ifndef TRACE_QUICK_CLOCK_H
#define TRACE_QUICK_CLOCK_H

#include "os/clock.h"

/* All zeros to begin with. One thread at a time uses it. */
struct quick_clock {
    uint64_t ticks, time; /* the last true reading */
    uint32_t good_for;    /* ticks after that */
    uint32_t rate;        /* nanoseconds a tick, in fixed point */
    uint64_t latest;
    uint64_t rate_ticks, rate_time; /* the reading that the next rate is measured from */
};

uint64_t quick_clock_now(struct quick_clock *clock);

#endif

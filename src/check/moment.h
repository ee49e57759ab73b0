/* Vector clocks: what is known to come before a point in a stream.
 *
 * A strand stands for one stream. All strands take their ticks from one counter, from 1 up. */
#ifndef CHECK_MOMENT_H
#define CHECK_MOMENT_H

#include <axle/base.h>

/* Moments share it, so it is changed only by one that has it alone. */
struct clock {
    uint32_t refs, count;
    uint64_t ticks[]; /* by strand */
};

/* All zeros is before everything. The strand's own tick is kept apart, so that a command or a
 * record copies no clock. A moment of no one stream has a tick of 0. */
struct moment {
    struct clock *others;
    uint64_t tick;
    uint32_t strand;
};

/* The last tick of that strand which comes before the moment, or is the moment. */
static inline uint64_t moment_knows(const struct moment *moment, uint32_t strand)
{
    const struct clock *clock = moment->others;
    uint64_t tick = clock && strand < clock->count ? clock->ticks[strand] : 0;
    return strand == moment->strand && moment->tick > tick ? moment->tick : tick;
}

void moment_set(struct moment *moment, const struct moment *value);
void moment_clear(struct moment *moment);

/* Puts the moment after the other too. If it is a stream's, it needs a new tick afterwards. */
axle_status moment_join(struct moment *moment, const struct moment *other);

#endif

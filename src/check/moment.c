#include "check/moment.h"

#include "base/error.h"

#include <stdlib.h>

static void unref(struct clock *clock)
{
    if (clock && --clock->refs == 0)
        free(clock);
}

void moment_set(struct moment *moment, const struct moment *value)
{
    if (value->others)
        value->others->refs++;
    unref(moment->others);
    *moment = *value;
}

void moment_clear(struct moment *moment)
{
    moment_set(moment, &(struct moment){0});
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint32_t count_of(const struct moment *moment)
{
    return moment->others ? moment->others->count : 0;
}

/* Gives the moment a clock of its own, with room for that many strands. */
static axle_status make_writable(struct moment *moment, uint32_t count)
{
    uint32_t known = count_of(moment);
    if (known >= count && moment->others && moment->others->refs == 1)
        return AXLE_OK;
    count = (uint32_t)larger(count, known);
    struct clock *clock = calloc(1, sizeof *clock + count * sizeof *clock->ticks);
    if (!clock)
        return AXLE_ERROR_OUT_OF_HOST_MEMORY;
    clock->refs = 1;
    clock->count = count;
    for (uint32_t i = 0; i < known; i++)
        clock->ticks[i] = moment->others->ticks[i];
    unref(moment->others);
    moment->others = clock;
    return AXLE_OK;
}

axle_status moment_join(struct moment *moment, const struct moment *other)
{
    /* Whoever knows of a tick knows all that came before it. */
    if (other->tick ? moment_knows(moment, other->strand) >= other->tick : !other->others)
        return AXLE_OK;
    TRY(make_writable(moment, (uint32_t)larger(count_of(other), other->strand + 1)));
    uint64_t *ticks = moment->others->ticks;
    for (uint32_t i = 0; i < count_of(other); i++)
        ticks[i] = larger(ticks[i], other->others->ticks[i]);
    ticks[other->strand] = larger(ticks[other->strand], other->tick);
    return AXLE_OK;
}

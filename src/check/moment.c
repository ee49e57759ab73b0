#include "check/moment.h"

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

axle_status moment_join(struct moment *moment, const struct moment *other)
{
    /* Whoever knows of a tick knows all that came before it. */
    if (other->tick ? moment_knows(moment, other->strand) >= other->tick : !other->others)
        return AXLE_OK;
    uint32_t count = (uint32_t)larger(larger(count_of(moment), count_of(other)), other->strand + 1);
    struct clock *clock = malloc(sizeof *clock + count * sizeof *clock->ticks);
    if (!clock)
        return AXLE_ERROR_OUT_OF_HOST_MEMORY;
    clock->refs = 1;
    clock->count = count;
    for (uint32_t i = 0; i < count; i++)
        clock->ticks[i] = larger(moment_knows(moment, i), moment_knows(other, i));
    unref(moment->others);
    moment->others = clock;
    return AXLE_OK;
}

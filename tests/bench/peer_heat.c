#include "peer_heat.h"

#include <stdint.h>

static inline void step_row(const float *now, float *next, int size, float rate, int64_t y)
{
#pragma omp simd
    for (int64_t x = 0; x < size - 2; x++) {
        int64_t i = (y + 1) * size + x + 1;
        float around = now[i - 1] + now[i + 1] + now[i - size] + now[i + size];
        next[i] = now[i] + rate * (around - 4 * now[i]);
    }
}

static void with_openmp(const struct heat_step *step)
{
    const float *now = step->now;
    float *next = step->next;
    int size = step->size;
    float rate = step->rate;
#pragma omp parallel for schedule(static)
    for (int64_t y = 0; y < size - 2; y++)
        step_row(now, next, size, rate, y);
}

static void rows(void *context, size_t first, size_t count)
{
    const struct heat_step step = *(const struct heat_step *)context;
    for (size_t y = first; y < first + count; y++)
        step_row(step.now, step.next, step.size, step.rate, (int64_t)y);
}

const struct peer_heat PEER_HEAT = {with_openmp, rows};

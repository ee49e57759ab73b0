#include "bench.h"
#include "heat/heat.h"

#include <omp.h>
#include <string.h>

typedef void heat_step_fn(const float *now, float *next, int size, float rate);
heat_step_fn openmp_heat_x86_64, openmp_heat_x86_64_v3, openmp_heat_x86_64_v4, openmp_heat_aarch64;

static heat_step_fn *heat_step;

void openmp_side_open(int threads, const char *target)
{
    omp_set_num_threads(threads);
#if defined(__x86_64__)
    heat_step = strcmp(target, "x86-64-v4") == 0   ? openmp_heat_x86_64_v4
                : strcmp(target, "x86-64-v3") == 0 ? openmp_heat_x86_64_v3
                                                   : openmp_heat_x86_64;
#else
    (void)target;
    heat_step = openmp_heat_aarch64;
#endif
}

void openmp_side_empty(const struct workload *workload)
{
    for (int done = 0; done < workload->count; done++) {
#pragma omp parallel for schedule(static)
        for (int group = 0; group < workload->size; group++)
            __asm__ volatile("");
    }
}

void openmp_side_heat(const struct workload *workload)
{
    for (int i = 0; i < workload->count; i++)
        heat_step(workload->buffers[i % 2], workload->buffers[1 - i % 2], workload->size,
                  HEAT_RATE);
}

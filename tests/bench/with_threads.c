/* OpenMP and pthreadpool, each with as many threads as Axle has. */
#include "heat/heat.h"
#include "peer_heat.h"
#include "sides.h"

#include <omp.h>
#include <pthreadpool.h>
#include <string.h>

static int thread_count;
static pthreadpool_t pool;
static const struct peer_heat *heat;

void threads_side_open(int threads, const char *target)
{
    thread_count = threads;
    omp_set_num_threads(threads);
    pool = pthreadpool_create((size_t)threads);
    if (!pool)
        give_up("pthreadpool_create", "it failed");
#if defined(__x86_64__)
    heat = strcmp(target, "x86-64-v4") == 0   ? &peer_heat_x86_64_v4
           : strcmp(target, "x86-64-v3") == 0 ? &peer_heat_x86_64_v3
                                              : &peer_heat_x86_64;
#else
    (void)target;
    heat = &peer_heat_aarch64;
#endif
}

void threads_side_close(void)
{
    pthreadpool_destroy(pool);
}

static size_t one_share(int size)
{
    return ((size_t)size + thread_count - 1) / thread_count;
}

static struct heat_step step_at(const struct workload *workload, int i)
{
    return (struct heat_step){workload->buffers[i % 2], workload->buffers[1 - i % 2],
                              workload->size, HEAT_RATE};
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
    for (int i = 0; i < workload->count; i++) {
        struct heat_step step = step_at(workload, i);
        heat->with_openmp(&step);
    }
}

/* Where a thread's part of a buffer begins, at a page. */
static size_t cut(const struct workload *workload, int thread)
{
    size_t size = (size_t)workload->size;
    return thread == thread_count ? size : size / thread_count * thread / 4096 * 4096;
}

void openmp_side_copy(const struct workload *workload)
{
#pragma omp parallel for schedule(static)
    for (int i = 0; i < thread_count; i++)
        memcpy((char *)workload->buffers[1] + cut(workload, i),
               (char *)workload->buffers[0] + cut(workload, i),
               cut(workload, i + 1) - cut(workload, i));
}

void openmp_side_fill(const struct workload *workload)
{
#pragma omp parallel for schedule(static)
    for (int i = 0; i < thread_count; i++)
        memset((char *)workload->buffers[1] + cut(workload, i), 'x',
               cut(workload, i + 1) - cut(workload, i));
}

static void empty_groups(void *unused, size_t first, size_t count)
{
    (void)unused;
    for (size_t group = first; group < first + count; group++)
        __asm__ volatile("");
}

/* A tile for each thread, since pthreadpool takes an atomic step for every tile. */
void pthreadpool_side_empty(const struct workload *workload)
{
    for (int done = 0; done < workload->count; done++)
        pthreadpool_parallelize_1d_tile_1d(pool, empty_groups, NULL, (size_t)workload->size,
                                           one_share(workload->size), 0);
}

void pthreadpool_side_heat(const struct workload *workload)
{
    for (int i = 0; i < workload->count; i++) {
        struct heat_step step = step_at(workload, i);
        pthreadpool_parallelize_1d_tile_1d(pool, heat->rows, &step, (size_t)step.size - 2,
                                           one_share(step.size - 2), 0);
    }
}

/* The CPU device beside thread pools, and beside libc's copy and fill. */
#include "sections.h"
#include "sides.h"

#include <gnu/libc-version.h>
#include <string.h>

static void libc_copy(const struct workload *workload)
{
    memcpy(workload->buffers[1], workload->buffers[0], (size_t)workload->size);
}

static void libc_fill(const struct workload *workload)
{
    memset(workload->buffers[1], 'x', (size_t)workload->size);
}

/* clang-format off */
static const struct contender
    empty[] = {{"Axle", axle_side_empty}, {"OpenMP", openmp_side_empty}, {"pthreadpool", pthreadpool_side_empty}},
    heat[] = {{"Axle", axle_side_heat}, {"OpenMP", openmp_side_heat}, {"pthreadpool", pthreadpool_side_heat}},
    copy[] = {{"Axle", axle_side_copy}, {"memcpy, one thread", libc_copy}, {"memcpy, all threads", openmp_side_copy}},
    fill[] = {{"Axle", axle_side_fill}, {"memset, one thread", libc_fill}, {"memset, all threads", openmp_side_fill}};

static const struct row {
    const char *name;
    const struct contender *sides;
    int count, sync_each, size, idle_ms;
    double target, openmp_target; /* against the fastest, and against OpenMP */
} rows[] = {
    {"64 empty groups + sync",             empty, 100,   1,     64,          0,  0,    1},
    {"heat step, 64 x 64",                 heat,  5000,  5000,  64,          0,  0,    1},
    {"heat step, 256 x 256",               heat,  1000,  1000,  256,         0,  0,    1},
    {"heat step + sync, 256 x 256",        heat,  100,   1,     256,         0,  0,    1},
    {"heat step, 1024 x 1024",             heat,  100,   100,   1024,        0,  0,    1},
    {"heat step, 4096 x 4096",             heat,  8,     8,     4096,        0,  0,    1},
    {"heat step, 256 x 256, 10 ms idle",   heat,  1,     1,     256,         10, 0,    0},
    {"copy 256 MiB",                       copy,  1,     1,     LARGE_BYTES, 0,  0.95, 0},
    {"fill 256 MiB",                       fill,  1,     1,     LARGE_BYTES, 0,  0.95, 0},
};
/* clang-format on */

/* All sides work on the same memory, so that none is luckier with its addresses. */
static void run_row(const struct row *row, int samples)
{
    struct workload workload = {row->count, row->sync_each, row->size,
                                .least_ms = row->idle_ms ? 0 : 20, .idle_ms = row->idle_ms};
    struct result result = {row->name, .target = row->target, .has_rivals = true,
                            .figures[1].target = row->openmp_target};
    size_t size = (size_t)row->size;
    axle_side_allocate(&workload, row->sides == heat ? size * size * sizeof(float) : size);
    measure(&result, row->sides, 3, &workload, row->idle_ms ? 3 * samples : samples);
    axle_side_free(&workload);
    report(&result);
}

void loops_run(int samples, const char *filter)
{
    report_section("Beside thread pools and libc");
    for (int i = 0; i < COUNT_OF(rows); i++) {
        if (!strcasestr(rows[i].name, filter))
            continue;
        report_peer("OpenMP", OPENMP_VERSION);
        report_peer("pthreadpool", PTHREADPOOL_VERSION);
        report_peer("glibc", gnu_get_libc_version());
        axle_side_open();
        threads_side_open((int)axle_side_device()->compute_units, axle_side_target());
        run_row(&rows[i], samples);
        threads_side_close();
        axle_side_close();
    }
}

/* The CPU device beside each OpenCL runtime for CPUs. Every side, Axle too, is a child process. */
#include "children/child.h"
#include "sections.h"
#include "sides.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEBIAN_POCL "/etc/OpenCL/vendors/pocl.icd"
#define CONDA(name) DEPS "/" name "/etc/OpenCL/vendors"

static const struct runtime {
    const char *title, *program;
    const char *file, *remedy; /* what shows that it is installed, and how to install it */
    char *settings[2];
} runtimes[] = {
    {.title = "Axle", .program = CHILDREN "/bench_axle"},
    {"the distribution's PoCL",
     CHILDREN "/bench_opencl",
     DEBIAN_POCL,
     "not installed; ./dev bench fetches it",
     {"OCL_ICD_VENDORS=" DEBIAN_POCL}},
    {"conda-forge's PoCL",
     CHILDREN "/bench_opencl",
     CONDA("pocl"),
     "not installed; ./dev bench fetches it if there is a micromamba",
     {"OCL_ICD_VENDORS=" CONDA("pocl")}},
    {"Intel's OpenCL runtime",
     CHILDREN "/bench_opencl",
     CONDA("intel"),
     "not installed; AXLE_WITH_INTEL=1 ./dev bench fetches it",
     {"OCL_ICD_VENDORS=" CONDA("intel"), "LD_LIBRARY_PATH=" DEPS "/intel/lib"}},
};
static const struct runtime *const distribution_pocl = &runtimes[1];

enum condition {
    QUIET,
    ONE_CORE,
    BUSY, /* twice as many threads as cores spin in this process */
    CONDITIONS
};

static const char *const titles[] = {"Beside OpenCL on the CPU",
                                     "Beside OpenCL, pinned to one core",
                                     "Beside OpenCL, among twice as many busy threads as cores"};

/* Among busy threads, a sample must span many of the system's time slices. */
static const int least_ms[] = {20, 20, 60};

/* clang-format off */
#define QUEUED {EMPTY, {.count = 2000, .sync_each = 2000, .size = 1}}
#define SYNCED {EMPTY, {.count = 50, .sync_each = 1, .size = 1}}
#define HOPS   {HOP, {.count = 2000}}
#define STEPS  {HEAT, {.count = 20, .sync_each = 20, .size = HEAT_SIZE}}
#define IDLE   {EMPTY, {.count = 1, .sync_each = 1, .size = 1, .idle_ms = 10}}

static const struct row {
    const char *name;
    enum condition condition;
    struct request request;
    double target, pocl_target; /* against the fastest, and against the distribution's PoCL */
} rows[] = {
    {"empty launch, 2000 queued",      QUIET,    QUEUED, 0,  20},
    {"empty launch + sync",            QUIET,    SYNCED, 15, 100},
    {"hop to the other stream",        QUIET,    HOPS,   5,  0},
    {"heat kernel, 1026 x 1026",       QUIET,    STEPS,  0,  0},
    {"launch + sync after 10 ms idle", QUIET,    IDLE,   0,  0},
    {"one core: launch, 2000 queued",  ONE_CORE, QUEUED, 1,  0},
    {"one core: launch + sync",        ONE_CORE, SYNCED, 1,  0},
    {"one core: hop",                  ONE_CORE, HOPS,   1,  0},
    {"one core: heat kernel",          ONE_CORE, STEPS,  1,  0},
    {"busy: launch, 2000 queued",      BUSY,     QUEUED, 1,  0},
    {"busy: launch + sync",            BUSY,     SYNCED, 1,  0},
    {"busy: hop",                      BUSY,     HOPS,   1,  0},
    {"busy: heat kernel",              BUSY,     STEPS,  1,  0},
};
/* clang-format on */

static struct side {
    const struct runtime *runtime;
    struct child child;
} sides[COUNT_OF(runtimes)];
static int side_count;
static int cores; /* that Axle finds, from the affinity mask and the cgroup's quota */

/* PoCL would count the machine's cores, and so crowd the few that it may use. */
static bool start(struct child *child, const struct runtime *runtime, int threads)
{
    char old_limit[64], new_limit[64];
    snprintf(old_limit, sizeof old_limit, "POCL_MAX_PTHREAD_COUNT=%d", threads);
    snprintf(new_limit, sizeof new_limit, "POCL_CPU_MAX_CU_COUNT=%d", threads);
    return child_start(
        child, runtime->program,
        (char *[]){old_limit, new_limit, runtime->settings[0], runtime->settings[1], NULL});
}

static void start_sides(int threads)
{
    for (const struct runtime *runtime = runtimes; runtime < runtimes + COUNT_OF(runtimes);
         runtime++) {
        struct side *side = &sides[side_count];
        side->runtime = runtime;
        if (runtime->file && access(runtime->file, F_OK) != 0) {
            report_missing_peer(runtime->title, runtime->remedy);
        } else if (!start(&side->child, runtime, threads)) {
            if (!side_count)
                give_up(runtime->title, "its process did not start");
            report_missing_peer(runtime->title, "it is installed, but gave no queue on a CPU");
        } else if (side_count++) {
            report_peer(side->child.greeting.name, side->child.greeting.version);
        }
    }
}

/* Children inherit the mask. The last core is chosen, since the first often takes interrupts. */
static void start_sides_on_one_core(void)
{
    cpu_set_t all, one;
    if (sched_getaffinity(0, sizeof all, &all) != 0)
        give_up("sched_getaffinity", strerror(errno));
    int core = CPU_SETSIZE - 1;
    while (!CPU_ISSET(core, &all))
        core--;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        give_up("sched_setaffinity", strerror(errno));
    start_sides(1);
    sched_setaffinity(0, sizeof all, &all);
}

static void need_sides(enum condition condition)
{
    if (side_count)
        return;
    axle_side_open();
    cores = (int)axle_side_device()->compute_units;
    axle_side_close();
    if (condition == ONE_CORE)
        start_sides_on_one_core();
    else
        start_sides(cores);
}

static void end_sides(void)
{
    while (side_count)
        child_end(&sides[--side_count].child);
}

static void compare(struct result *result, double pocl_target, int samples,
                    double (*sample)(int side, const void *context), const void *context)
{
    if (side_count < 2) {
        report_skipped(result->name, "there is no OpenCL runtime");
        return;
    }
    for (int i = 0; i < side_count; i++)
        result->figures[i] =
            (struct figure){sides[i].child.greeting.name,
                            .target = sides[i].runtime == distribution_pocl ? pocl_target : 0};
    result->has_rivals = true;
    take_turns(result, side_count, samples, sample, context);
    report(result);
}

static double sample_work(int side, const void *request)
{
    return child_sample(&sides[side].child, request);
}

static double sample_start(int side, const void *unused)
{
    (void)unused;
    struct child child;
    if (!start(&child, sides[side].runtime, cores))
        give_up(sides[side].runtime->title, "its process did not start again");
    child_end(&child);
    return child.greeting.ready_ns - child.started_ns;
}

static atomic_bool keeps_busy;

static void *spin(void *unused)
{
    while (atomic_load_explicit(&keeps_busy, memory_order_relaxed))
        continue;
    return unused;
}

static void run_row(const struct row *row, int samples)
{
    need_sides(row->condition);
    struct request request = row->request;
    if (request.workload.idle_ms)
        samples *= 3; /* each is a single launch */
    else
        request.workload.least_ms = least_ms[row->condition];

    int busy_count = row->condition == BUSY ? 2 * cores : 0;
    pthread_t busy[busy_count + 1];
    keeps_busy = true;
    for (int i = 0; i < busy_count; i++)
        if (pthread_create(&busy[i], NULL, spin, NULL) != 0)
            give_up("pthread_create", "it failed");
    compare(&(struct result){row->name, .target = row->target}, row->pocl_target, samples,
            sample_work, &request);
    keeps_busy = false;
    for (int i = 0; i < busy_count; i++)
        pthread_join(busy[i], NULL);
}

void runtimes_run(int samples, const char *filter)
{
    struct result first = {"new process to first result", .target = 20,
                           .note = "OpenCL is timed only to its first queue"};
    for (enum condition condition = QUIET; condition < CONDITIONS; condition++) {
        report_section(titles[condition]);
        for (int i = 0; i < COUNT_OF(rows); i++)
            if (rows[i].condition == condition && strcasestr(rows[i].name, filter))
                run_row(&rows[i], samples);
        if (condition == QUIET && strcasestr(first.name, filter)) {
            need_sides(QUIET);
            compare(&first, 0, samples, sample_start, NULL);
        }
        end_sides();
    }
}

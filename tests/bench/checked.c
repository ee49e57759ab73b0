/* What AXLE_CHECK costs on the CPU device: on the heat demo, and for each command as they grow. */
#include "heat/heat.h"
#include "sections.h"

#include <stdlib.h>
#include <string.h>

enum {
    PLATES = 4,
    FEW = 4000,
    CELL = 8
};

static axle_device *checked, *plain;

double heat_clock(void) /* the solver's own times are not used */
{
    return 0;
}

static void solve(axle_device *device, const struct workload *workload)
{
    struct problem problem = {workload->size, workload->count / PLATES, PLATES};
    struct report report;
    if (!heat_solve(device, &problem, workload->buffers[0], &report))
        give_up("heat", axle_last_error());
}

static void solve_checked(const struct workload *workload)
{
    solve(checked, workload);
}

static void solve_unchecked(const struct workload *workload)
{
    solve(plain, workload);
}

static void compare_heat(struct result *result, int size, int samples)
{
    struct problem problem = {size, .plates = PLATES};
    float *plates = malloc(PLATES * plate_cells(&problem) * sizeof *plates);
    if (!plates)
        give_up("malloc", "out of memory");
    heat_start(&problem, plates);
    int steps = size <= 64 ? 5000 : size <= 256 ? 500 : 50;
    const struct contender sides[2] = {{"checked", solve_checked}, {"unchecked", solve_unchecked}};
    result->target = 5;
    measure(result, sides, 2, &(struct workload){PLATES * steps, .size = size, .buffers = {plates}},
            samples);
    free(plates);
}

/* Each pattern takes `count` turns on these, with no sync. The memory has a cell for each turn. */
static axle_stream *streams[2];
static axle_event *event;
static char *memory;

static void write_cell(axle_stream *stream, int index)
{
    CHECK(axle_stream_fill(stream, memory + (size_t)CELL * index, "x", 1, CELL));
}

static void hand_over(axle_stream *from, axle_stream *to)
{
    CHECK(axle_stream_record(from, event));
    CHECK(axle_stream_wait(to, event));
}

static void writes_and_whole_reads(int count)
{
    for (int i = 0; i < count; i++)
        write_cell(streams[0], i);
    hand_over(streams[0], streams[1]);
    for (int i = 0; i < count; i++)
        CHECK(axle_stream_mark_access(streams[1], checked, memory, (size_t)CELL * count,
                                      AXLE_ACCESS_READ));
}

static void hops(int count)
{
    for (int i = 0; i < count; i++) {
        write_cell(streams[i % 2], 0);
        hand_over(streams[i % 2], streams[1 - i % 2]);
    }
}

static void short_lived_streams(int count)
{
    for (int i = 0; i < count; i++) {
        axle_stream *stream;
        CHECK(axle_stream_create(checked, NULL, &stream));
        write_cell(stream, i);
        axle_stream_release(stream);
    }
}

static void live_allocations(int count)
{
    void **blocks = (void **)memory;
    for (int i = 0; i < count; i++) {
        CHECK(axle_stream_alloc(streams[0], CELL, &blocks[i]));
        CHECK(axle_stream_fill(streams[0], blocks[i], "x", 1, CELL));
    }
    for (int i = 0; i < count; i++)
        CHECK(axle_stream_free(streams[0], blocks[i]));
}

static void long_graph(int count)
{
    axle_graph *graph;
    CHECK(axle_stream_begin_capture(streams[0], NULL));
    for (int i = 0; i < count; i++)
        write_cell(streams[0], i);
    CHECK(axle_stream_end_capture(streams[0], &graph));
    for (int i = 0; i < 2; i++)
        CHECK(axle_stream_replay(streams[i], graph));
    axle_graph_release(graph);
}

static void polls(int count)
{
    for (int i = 0; i < count; i++) {
        write_cell(streams[0], i);
        CHECK(axle_stream_sync(streams[1], 0));
    }
}

static const struct row {
    const char *name;
    int heat_size;
    void (*pattern)(int count);
} rows[] =
    {
        {"check: heat, 3 x 3", 3, NULL},
        {"check: heat, 16 x 16", 16, NULL},
        {"check: heat, 64 x 64", 64, NULL},
        {"check: heat, 256 x 256", 256, NULL},
        {"check: heat, 1024 x 1024", 1024, NULL},
        {"check: writes, whole reads", 0, writes_and_whole_reads},
        {"check: hops between streams", 0, hops},
        {"check: short-lived streams", 0, short_lived_streams},
        {"check: live allocations", 0, live_allocations},
        {"check: capture, 2 replays", 0, long_graph},
        {"check: polls of a stream", 0, polls},
},
  *row;

static void run_pattern(int total, int at_once)
{
    for (int done = 0; done < total; done += at_once) {
        row->pattern(at_once);
        CHECK(axle_device_sync(checked, AXLE_FOREVER));
    }
}

static void all_at_once(const struct workload *workload)
{
    run_pattern(workload->count, workload->count);
}

static void few_at_once(const struct workload *workload)
{
    run_pattern(workload->count, FEW);
}

static void compare_growth(struct result *result, int samples)
{
    CHECK(axle_memory_alloc(checked, (size_t)10 * FEW * CELL, 0, (void **)&memory));
    CHECK(axle_event_create(checked, 0, &event));
    for (int i = 0; i < 2; i++)
        CHECK(axle_stream_create(checked, NULL, &streams[i]));
    const struct contender sides[2] = {{"10x", all_at_once}, {"a tenth as many", few_at_once}};
    measure(result, sides, 2, &(struct workload){.count = 10 * FEW}, samples);
    for (int i = 0; i < 2; i++)
        axle_stream_release(streams[i]);
    axle_event_release(event);
    CHECK(axle_memory_free(checked, memory));
}

static axle_runtime *open_cpu(uint32_t flags, axle_device **out)
{
    axle_runtime *runtime;
    CHECK(axle_runtime_create(&(axle_runtime_options){sizeof(axle_runtime_options), .flags = flags},
                              &runtime));
    CHECK(axle_device_find(runtime, "cpu", out));
    return runtime;
}

void checked_run(int samples, const char *filter)
{
    report_section("The checker: a heat step, and a turn among 40,000");
    for (row = rows; row < rows + COUNT_OF(rows); row++) {
        if (!strcasestr(row->name, filter))
            continue;
        struct result result = {row->name, .relation = COST};
        axle_runtime *runtimes[] = {open_cpu(AXLE_RUNTIME_CHECK, &checked), open_cpu(0, &plain)};
        if (row->pattern)
            compare_growth(&result, fewer_samples(samples));
        else
            compare_heat(&result, row->heat_size, samples);
        report(&result);
        axle_runtime_release(runtimes[0]);
        axle_runtime_release(runtimes[1]);
    }
}

/* What a trace adds to a command on the CPU device. A sample ends only when its records are in the
 * file, and one that was dropped ends the benchmark. */
#include "bench_kernels.h"
#include "sections.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    COMMANDS = 50000,
    TARGET_NS = 200
};

static struct side {
    axle_runtime *runtime;
    axle_stream *stream;
    axle_module *module;
    axle_kernel *empty;
    double cpu_ns, count; /* of all threads, over all samples */
} sides[2];

static void on_log(void *user, uint32_t level, const char *message)
{
    (void)user;
    if (strstr(message, "the trace") && level <= AXLE_LOG_WARNING)
        give_up("the trace is not whole", message);
}

static void open_side(struct side *side, const char *path)
{
    axle_runtime_options options = {sizeof options, .log = on_log, .trace_path = path};
    axle_device *cpu;
    *side = (struct side){0};
    CHECK(axle_runtime_create(&options, &side->runtime));
    CHECK(axle_device_find(side->runtime, "cpu", &cpu));
    CHECK(axle_stream_create(cpu, NULL, &side->stream));
    CHECK(axle_module_load(cpu, bench_kernels_images, bench_kernels_image_count, &side->module));
    CHECK(axle_module_kernel(side->module, "empty", &side->empty));
}

static void close_side(const struct side *side)
{
    axle_module_release(side->module);
    axle_stream_release(side->stream);
    axle_runtime_release(side->runtime);
}

static double cpu_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void run(struct side *side, const struct workload *workload)
{
    axle_launch launch = {sizeof launch, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    side->cpu_ns -= cpu_now();
    for (int done = 0; done < workload->count; done += workload->sync_each) {
        for (int i = 0; i < workload->sync_each; i++)
            CHECK(axle_stream_launch(side->stream, side->empty, &launch, NULL, 0));
        CHECK(axle_stream_sync(side->stream, AXLE_FOREVER));
    }
    CHECK(axle_trace_flush(side->runtime));
    side->cpu_ns += cpu_now();
    side->count += workload->count;
}

static void run_traced(const struct workload *workload)
{
    run(&sides[0], workload);
}

static void run_plain(const struct workload *workload)
{
    run(&sides[1], workload);
}

static void compare(const char *name, int sync_each, int samples)
{
    const char *directory = getenv("TMPDIR");
    char path[4096];
    snprintf(path, sizeof path, "%s/axle-bench-XXXXXX",
             directory && *directory ? directory : "/tmp");
    int descriptor = mkstemp(path);
    if (descriptor < 0)
        give_up(path, "cannot create it");
    open_side(&sides[0], path);
    open_side(&sides[1], "");
    unlink(path);
    close(descriptor);

    const struct contender contenders[2] = {{"traced", run_traced}, {"untraced", run_plain}};
    struct result result = {name, .relation = ADDED, .target = sync_each > 1 ? TARGET_NS : 0};
    measure(&result, contenders, 2, &(struct workload){.count = COMMANDS, .sync_each = sync_each},
            samples);
    snprintf(result.note, sizeof result.note, "%+.0f ns of CPU time",
             sides[0].cpu_ns / sides[0].count - sides[1].cpu_ns / sides[1].count);
    report(&result);
    close_side(&sides[0]);
    close_side(&sides[1]);
}

void trace_run(int samples, const char *filter)
{
    static const struct {
        const char *name;
        int sync_each;
    } rows[] = {{"traced launch, 2000 queued", 2000}, {"traced launch + sync", 1}};
    report_section("A trace on the CPU device, written to a file, for each empty launch");
    for (int i = 0; i < COUNT_OF(rows); i++)
        if (strcasestr(rows[i].name, filter))
            compare(rows[i].name, rows[i].sync_each, samples);
}

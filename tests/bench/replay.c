/* Replaying a graph on the CPU device, beside queuing its launches. */
#include "bench_kernels.h"
#include "sections.h"
#include "sides.h"

#include <string.h>

enum {
    LAUNCHES = 1000,
    ROUNDS = 100,
    TARGET_NS = 15
};

static axle_stream *stream;
static axle_kernel *empty;
static axle_graph *graph;

static void launch_all(void)
{
    axle_launch launch = {sizeof launch, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    for (int i = 0; i < LAUNCHES; i++)
        CHECK(axle_stream_launch(stream, empty, &launch, NULL, 0));
}

static void by_launches(const struct workload *workload)
{
    for (int done = 0; done < workload->count; done += LAUNCHES) {
        launch_all();
        CHECK(axle_stream_sync(stream, AXLE_FOREVER));
    }
}

static void by_replay(const struct workload *workload)
{
    for (int done = 0; done < workload->count; done += LAUNCHES) {
        CHECK(axle_stream_replay(stream, graph));
        CHECK(axle_stream_sync(stream, AXLE_FOREVER));
    }
}

void replay_run(int samples, const char *filter)
{
    struct result result = {"replay 1000 launches + sync", .limit = TARGET_NS};
    if (!strcasestr(result.name, filter))
        return;
    axle_module *module;
    CHECK(axle_module_load(open_cpu_stream(&stream), bench_kernels_images,
                           bench_kernels_image_count, &module));
    CHECK(axle_module_kernel(module, "empty", &empty));
    CHECK(axle_stream_begin_capture(stream, NULL));
    launch_all();
    CHECK(axle_stream_end_capture(stream, &graph));

    const struct contender sides[2] = {{"replay", by_replay}, {"queued", by_launches}};
    measure(&result, sides, 2, &(struct workload){.count = ROUNDS * LAUNCHES}, samples);
    report_section("A graph on the CPU device, for each empty launch");
    report(&result);
    axle_graph_release(graph);
    axle_module_release(module);
    axle_stream_release(stream);
}

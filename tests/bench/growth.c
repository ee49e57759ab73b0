/* What a command costs on the CPU device with ten times the streams, events, allocations or queue
 * depth. Each side has a runtime of its own, and does the same with each of its things. */
#include "bench_kernels.h"
#include "sections.h"
#include "sides.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPERATIONS = 100000, /* in a run; a multiple of every side's round */
    LAUNCHES_EACH = 10,
    REPLACED_AT_ONCE = 100,
    BLOCK_SIZE = 256
};

static struct side {
    int count;
    char name[16];
    axle_device *device;
    axle_stream *streams[2];
    axle_module *module;
    axle_kernel *empty;
    union thing {
        axle_stream *stream;
        axle_event *event;
        void *memory;
    } * things;
} sides[2];

static void launch(const struct side *side, axle_stream *stream)
{
    static const axle_launch one = {sizeof one, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    CHECK(axle_stream_launch(stream, side->empty, &one, NULL, 0));
}

static void make_stream(const struct side *side, union thing *thing)
{
    CHECK(axle_stream_create(side->device, NULL, &thing->stream));
}

static void drop_stream(const struct side *side, const union thing *thing)
{
    (void)side;
    axle_stream_release(thing->stream);
}

/* Each round gives the number of its operations. Here one is a launch, on the streams in turn. */
static int use_streams(const struct side *side)
{
    for (int turn = 0; turn < LAUNCHES_EACH; turn++)
        for (int i = 0; i < side->count; i++)
            launch(side, side->things[i].stream);
    CHECK(axle_device_sync(side->device, AXLE_FOREVER));
    return LAUNCHES_EACH * side->count;
}

static void make_event(const struct side *side, union thing *thing)
{
    CHECK(axle_event_create(side->device, 0, &thing->event));
}

static void drop_event(const struct side *side, const union thing *thing)
{
    (void)side;
    axle_event_release(thing->event);
}

/* A launch and a record, and when all are recorded, a wait and a launch on the other stream. */
static int use_events(const struct side *side)
{
    for (int i = 0; i < side->count; i++) {
        launch(side, side->streams[0]);
        CHECK(axle_stream_record(side->streams[0], side->things[i].event));
    }
    for (int i = 0; i < side->count; i++) {
        CHECK(axle_stream_wait(side->streams[1], side->things[i].event));
        launch(side, side->streams[1]);
    }
    CHECK(axle_stream_sync(side->streams[1], AXLE_FOREVER));
    return side->count;
}

static void make_block(const struct side *side, union thing *thing)
{
    CHECK(axle_memory_alloc(side->device, BLOCK_SIZE, AXLE_MEMORY_DEVICE, &thing->memory));
}

static void drop_block(const struct side *side, const union thing *thing)
{
    CHECK(axle_memory_free(side->device, thing->memory));
}

/* The oldest allocation is freed, and a new one is made and filled. */
static int use_blocks(const struct side *side)
{
    for (int i = 0; i < side->count; i++) {
        drop_block(side, &side->things[i]);
        make_block(side, &side->things[i]);
        CHECK(axle_stream_fill(side->streams[0], side->things[i].memory, "x", 1, BLOCK_SIZE));
        if ((i + 1) % REPLACED_AT_ONCE == 0)
            CHECK(axle_stream_sync(side->streams[0], AXLE_FOREVER));
    }
    return side->count;
}

static axle_status pass_gate(void *gate, axle_status stream_status)
{
    while (sem_wait(gate) != 0)
        continue;
    return stream_status;
}

/* A launch. The stream is held until all are queued, or the queue would never grow deep. */
static int use_depth(const struct side *side)
{
    sem_t gate;
    sem_init(&gate, 0, 0);
    CHECK(axle_stream_call(side->streams[0], pass_gate, &gate));
    for (int i = 0; i < side->count; i++)
        launch(side, side->streams[0]);
    sem_post(&gate);
    CHECK(axle_stream_sync(side->streams[0], AXLE_FOREVER));
    sem_destroy(&gate);
    return side->count;
}

static const struct row {
    const char *name;
    int few;
    int (*round)(const struct side *side);
    void (*make)(const struct side *side, union thing *thing);
    void (*drop)(const struct side *side, const union thing *thing);
} rows[] = {
    {"10x: 1000 streams", 100, use_streams, make_stream, drop_stream},
    {"10x: 10000 events", 1000, use_events, make_event, drop_event},
    {"10x: 10000 allocations", 1000, use_blocks, make_block, drop_block},
    {"10x: 100000 queued", 10000, use_depth, NULL, NULL},
};
static const struct row *row;

static void open_side(struct side *side, int count)
{
    *side = (struct side){count, .things = calloc((size_t)count, sizeof *side->things)};
    if (!side->things)
        give_up("calloc", "out of memory");
    snprintf(side->name, sizeof side->name, "%d", count);
    side->device = open_cpu_stream(&side->streams[0]);
    CHECK(axle_stream_create(side->device, NULL, &side->streams[1]));
    CHECK(axle_module_load(side->device, bench_kernels_images, bench_kernels_image_count,
                           &side->module));
    CHECK(axle_module_kernel(side->module, "empty", &side->empty));
    for (int i = 0; row->make && i < count; i++)
        row->make(side, &side->things[i]);
}

static void close_side(const struct side *side)
{
    for (int i = 0; row->drop && i < side->count; i++)
        row->drop(side, &side->things[i]);
    free(side->things);
    axle_module_release(side->module);
    axle_stream_release(side->streams[1]);
    axle_stream_release(side->streams[0]);
}

static void with_many(const struct workload *workload)
{
    for (int done = 0; done < workload->count;)
        done += row->round(&sides[0]);
}

static void with_few(const struct workload *workload)
{
    for (int done = 0; done < workload->count;)
        done += row->round(&sides[1]);
}

void growth_run(int samples, const char *filter)
{
    report_section("The cost of a command, beside that with a tenth as many");
    for (row = rows; row < rows + COUNT_OF(rows); row++) {
        if (!strcasestr(row->name, filter))
            continue;
        open_side(&sides[0], 10 * row->few);
        open_side(&sides[1], row->few);
        struct result result = {row->name, .relation = COST, .target = 1.5};
        measure(&result,
                (struct contender[]){{sides[0].name, with_many}, {sides[1].name, with_few}}, 2,
                &(struct workload){.count = OPERATIONS}, samples);
        report(&result);
        close_side(&sides[0]);
        close_side(&sides[1]);
    }
}

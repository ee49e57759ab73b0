/* A large copy between two vendors, beside its two legs: each alone, and the two at once. */
#include "sections.h"
#include "sides.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TARGET_SPEED 0.8
#define TARGET_MIB 32

static const struct row {
    const char *name, *from, *to;
} rows[] = {
    {"staged, paced to paced", "paced:0", "paced:1"},
    {"staged, hip to opencl", "hip", "opencl"},
    {"staged, opencl to hip", "opencl", "hip"},
};

static struct end {
    axle_device *device;
    axle_stream *stream;
    void *memory, *pinned;
} from, to;

static _Atomic unsigned long long staging_bytes;

/* Staging memory never shrinks, so its last size is its peak. */
static void read_log(void *user, uint32_t level, const char *message)
{
    (void)user, (void)level;
    const char words[] = "staging memory has grown to ";
    const char *found = strstr(message, words);
    if (found)
        staging_bytes = strtoull(found + strlen(words), NULL, 10);
}

static void run_legs(bool reads, bool writes)
{
    if (reads)
        CHECK(axle_stream_copy(from.stream, NULL, from.pinned, from.device, from.memory,
                               LARGE_BYTES));
    if (writes)
        CHECK(axle_stream_copy(to.stream, to.device, to.memory, NULL, to.pinned, LARGE_BYTES));
    CHECK(axle_stream_sync(from.stream, AXLE_FOREVER));
    CHECK(axle_stream_sync(to.stream, AXLE_FOREVER));
}

static void read_leg(const struct workload *workload)
{
    (void)workload;
    run_legs(true, false);
}

static void write_leg(const struct workload *workload)
{
    (void)workload;
    run_legs(false, true);
}

static void both_legs(const struct workload *workload)
{
    (void)workload;
    run_legs(true, true);
}

static void staged(const struct workload *workload)
{
    (void)workload;
    CHECK(axle_stream_copy(to.stream, to.device, to.memory, from.device, from.memory, LARGE_BYTES));
    CHECK(axle_stream_sync(to.stream, AXLE_FOREVER));
}

/* Both ends are written first: pages that were never touched are all one page, and quick to read.
 */
static const char *open_end(struct end *end)
{
    axle_device_info info = {.struct_size = sizeof info};
    CHECK(axle_device_get_info(end->device, &info));
    CHECK(axle_stream_create(end->device, NULL, &end->stream));
    CHECK(axle_memory_alloc(end->device, LARGE_BYTES, AXLE_MEMORY_DEVICE, &end->memory));
    CHECK(axle_memory_alloc(end->device, LARGE_BYTES, AXLE_MEMORY_PINNED, &end->pinned));
    memset(end->pinned, 'x', LARGE_BYTES);
    CHECK(axle_memory_copy(end->device, end->memory, NULL, end->pinned, LARGE_BYTES));
    return info.description;
}

static void compare(const char *name, const char *descriptions[2], int samples)
{
    static const struct contender sides[] = {
        {"staged", staged}, {"read", read_leg}, {"write", write_leg}, {"both at once", both_legs}};
    struct result result = {.name = name};
    measure(&result, sides, COUNT_OF(sides), &(struct workload){.count = 1}, samples);
    struct figure *slower =
        &result.figures[result.figures[1].median > result.figures[2].median ? 1 : 2];
    slower->target = TARGET_SPEED;
    bool overlap = slower->median / result.figures[3].median >= TARGET_SPEED;
    snprintf(result.note, sizeof result.note, "from %s to %s%s", descriptions[0], descriptions[1],
             overlap ? "" : "; even apart, these legs at once miss the target");
    report(&result);

    if (!staging_bytes)
        give_up("the copy", "the log tells of no staging memory");
    char memory_name[64];
    snprintf(memory_name, sizeof memory_name, "%s: staging", name);
    report(&(struct result){memory_name, "MiB", .limit = TARGET_MIB, .count = 1,
                            .figures = {{"Axle", .median = (double)staging_bytes / (1 << 20)}}});
}

static void run_row(const struct row *row, int samples)
{
    axle_runtime_options options = {
        .struct_size = sizeof options, .log_level = AXLE_LOG_INFO, .log = read_log};
    axle_runtime *runtime;
    staging_bytes = 0;
    CHECK(axle_runtime_create(&options, &runtime));
    CHECK(axle_backend_register(runtime, paced_entry, NULL));
    if (axle_device_find(runtime, row->from, &from.device) == AXLE_OK &&
        axle_device_find(runtime, row->to, &to.device) == AXLE_OK) {
        const char *descriptions[] = {open_end(&from), open_end(&to)};
        compare(row->name, descriptions, samples);
        axle_stream_release(from.stream);
        axle_stream_release(to.stream);
    } else {
        report_skipped(row->name, axle_last_error());
    }
    axle_runtime_release(runtime);
}

void staged_run(int samples, const char *filter)
{
    report_section("256 MiB between two vendors, beside its legs. The paced devices move no data; "
                   "the others copy with the host's cores");
    setenv("AXLE_HIP_LIBRARY", SIMULATED_HIP, 0);
    for (int i = 0; i < COUNT_OF(rows); i++)
        if (strcasestr(rows[i].name, filter))
            run_row(&rows[i], samples);
}

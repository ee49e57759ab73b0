/* What a pool's calls cost on the CPU device, beside malloc and free of 256 bytes. */
#include "sections.h"
#include "sides.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAIRS = 200000,
    FEW_BLOCKS = 100,
    MANY_BLOCKS = 100000
};

/* A pool with live blocks of 256 bytes to 4 KiB, and as many holes between them. */
struct crowd {
    axle_pool *pool;
    void **blocks;
    uint32_t count, random;
};

static axle_stream *stream;
static struct crowd few, many;

static size_t draw_size(struct crowd *crowd)
{
    return (size_t)256 * (1 + bench_random(&crowd->random) % 16);
}

static void gather(struct crowd *crowd, axle_device *device, uint32_t count)
{
    *crowd = (struct crowd){NULL, (void **)calloc(count, 2 * sizeof(void *)), count, 1};
    if (!crowd->blocks)
        give_up("calloc", "out of memory");
    CHECK(axle_pool_create(device, NULL, &crowd->pool));
    for (uint32_t i = 0; i < 2 * count; i++)
        CHECK(axle_stream_alloc_from(stream, crowd->pool, draw_size(crowd),
                                     &crowd->blocks[i / 2 + i % 2 * count]));
    for (uint32_t i = 0; i < count; i++)
        CHECK(axle_stream_free(stream, crowd->blocks[count + i]));
}

static void disperse(struct crowd *crowd)
{
    for (uint32_t i = 0; i < crowd->count; i++)
        CHECK(axle_stream_free(stream, crowd->blocks[i]));
    axle_pool_release(crowd->pool);
    free((void *)crowd->blocks);
}

/* In a used heap malloc may keep finding a slightly larger block, which never reaches the thread's
 * cache for this size. Holding many at once puts some of the exact size there. */
static void warm_malloc(void)
{
    void *volatile held[256];
    for (size_t i = 0; i < COUNT_OF(held); i++)
        held[i] = malloc(256);
    for (size_t i = 0; i < COUNT_OF(held); i++)
        free(held[i]);
}

static void with_malloc(const struct workload *workload)
{
    warm_malloc();
    for (int i = 0; i < workload->count; i++) {
        void *volatile pointer = malloc(256);
        free(pointer);
    }
}

static void with_pool(const struct workload *workload)
{
    for (int i = 0; i < workload->count; i++) {
        void *pointer;
        CHECK(axle_stream_alloc(stream, (size_t)workload->size, &pointer));
        CHECK(axle_stream_free(stream, pointer));
    }
}

static void pass_through(struct crowd *crowd, int count)
{
    for (int i = 0; i < count; i++) {
        void *pointer;
        CHECK(axle_stream_alloc_from(stream, crowd->pool, draw_size(crowd), &pointer));
        CHECK(axle_stream_free(stream, pointer));
    }
}

/* Frees a block that was drawn at random, so with many of them its records are in no cache. */
static void replace(struct crowd *crowd, int count)
{
    for (int i = 0; i < count; i++) {
        void **block = &crowd->blocks[bench_random(&crowd->random) % crowd->count];
        CHECK(axle_stream_free(stream, *block));
        CHECK(axle_stream_alloc_from(stream, crowd->pool, draw_size(crowd), block));
    }
}

static void among_few(const struct workload *workload)
{
    (workload->size ? replace : pass_through)(&few, workload->count);
}

static void among_many(const struct workload *workload)
{
    (workload->size ? replace : pass_through)(&many, workload->count);
}

static const struct row {
    const char *name;
    struct contender sides[2];
    int size; /* in a crowd, whether blocks are replaced */
    double target;
} rows[] = {
    {"pool: 256 B", {{"Axle", with_pool}, {"malloc of 256 B", with_malloc}}, 256, 3},
    {"pool: 64 KiB", {{"Axle", with_pool}, {"malloc of 256 B", with_malloc}}, 64 << 10, 3},
    {"pool: 3 MiB", {{"Axle", with_pool}, {"malloc of 256 B", with_malloc}}, 3 << 20, 3},
    {"pool: 64 MiB", {{"Axle", with_pool}, {"malloc of 256 B", with_malloc}}, 64 << 20, 3},
    {"pool: among 100,000 blocks", {{"Axle", among_many}, {"100", among_few}}, false, 2},
    {"pool: replace 1 of 100,000", {{"Axle", among_many}, {"100", among_few}}, true, 0},
};

static uint64_t count_driver_calls(axle_pool *pool)
{
    axle_pool_info info = {.struct_size = sizeof info};
    CHECK(axle_pool_get_info(pool, &info));
    return info.driver_allocation_total;
}

static void run_row(const struct row *row, axle_device *device, int samples)
{
    struct workload workload = {.count = PAIRS, .size = row->size};
    axle_pool *pool;
    CHECK(axle_device_get_pool(device, &pool));
    bool crowded = row->sides[0].run == among_many;
    if (crowded) {
        gather(&few, device, FEW_BLOCKS);
        gather(&many, device, MANY_BLOCKS);
        pool = many.pool;
    }
    row->sides[0].run(&workload);
    uint64_t calls = count_driver_calls(pool);
    struct result result = {row->name, .relation = COST, .target = row->target,
                            .has_rivals = !crowded};
    measure(&result, row->sides, 2, &workload, samples);
    calls = count_driver_calls(pool) - calls;
    if (calls)
        snprintf(result.note, sizeof result.note, "with %d driver calls", (int)calls);
    report(&result);
    if (crowded) {
        disperse(&few);
        disperse(&many);
    }
}

void pool_run(int samples, const char *filter)
{
    report_section("A warm allocation and its free");
    for (int i = 0; i < COUNT_OF(rows); i++) {
        if (!strcasestr(rows[i].name, filter))
            continue;
        axle_device *device = open_cpu_stream(&stream);
        run_row(&rows[i], device, samples);
        axle_stream_release(stream);
    }
}

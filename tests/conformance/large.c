/* Memory by the gigabyte: M1 and M3. Only one test touches more than a few pages of it. */
#include "conformance.h"

#include <stdio.h>
#include <sys/mman.h>

#define FAR ((size_t)1 << 32)

static void require_no_sanitizer(void)
{
    if (UNDER_TSAN || UNDER_ASAN)
        skip_test("a Sanitizer would need gigabytes to keep track of this memory");
}

/* NULL if it does not fit. */
static char *new_if_it_fits(struct fixture *f, size_t size)
{
    void *memory = NULL;
    axle_status status = axle_memory_alloc(f->device, size, AXLE_MEMORY_DEVICE, &memory);
    if (status == AXLE_ERROR_OUT_OF_MEMORY)
        return NULL;
    OK(status);
    EXPECT(memory);
    own_memory(f, f->device, memory);
    return memory;
}

static char *new_far_memory(struct fixture *f, size_t size)
{
    char *memory = new_if_it_fits(f, size);
    if (!memory)
        skip_test("the limit max_allocation, or free memory, rules out more than 4 GiB at once");
    return memory;
}

TEST(M1, offsets_past_32_bits_are_not_cut_short)
{
    char *memory = new_far_memory(f, FAR + KIB);
    OK(fill_bytes(f->stream, memory, 1, KIB));
    OK(fill_bytes(f->stream, memory + FAR, 2, KIB));
    uint8_t *rows = new_host(f, 2 * KIB);
    axle_region region = {.struct_size = sizeof region, .extent = {KIB, 2, 1}, .src_pitch = {FAR}};
    OK(axle_stream_copy_strided(f->stream, NULL, rows, f->device, memory, &region));
    FINISH(f->stream);
    EXPECT_FILLED(f->device, memory + FAR, 2, KIB);
    EXPECT_FILLED(NULL, rows, 1, KIB);
    EXPECT_FILLED(NULL, rows + KIB, 2, KIB);
}

/* The number that follows the key, or UINT64_MAX. */
static uint64_t number_in(const char *path, const char *key)
{
    uint64_t number = 0;
    FILE *file = fopen(path, "re");
    for (char line[256]; file && !number && fgets(line, sizeof line, file);)
        if (strncmp(line, key, strlen(key)) == 0)
            number = strtoull(line + strlen(key), NULL, 10);
    if (file)
        fclose(file);
    return number ? number : UINT64_MAX;
}

/* A device's memory may be the host's, whatever it says, and then too much of it ends a process. */
static void require_host_memory(uint64_t size)
{
    if (number_in("/proc/meminfo", "MemAvailable:") < size / KIB ||
        number_in("/sys/fs/cgroup/memory.max", "") < size ||
        number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "") < size)
        skip_test("the limit max_allocation cannot be tested: the host has under %d GiB to spare",
                  (int)(size >> 30));
}

/* Zeros that take no memory until they are written. They last as long as the process. */
static char *new_zeros(size_t size)
{
    char *zeros = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    EXPECT(zeros != MAP_FAILED);
    madvise(zeros, size, MADV_HUGEPAGE); /* which only saves time */
    return zeros;
}

FRESH_TEST(M1, sizes_past_32_bits_are_not_cut_short)
{
    const size_t size = FAR + KIB;
    const size_t places[] = {0, KIB, FAR / 2, FAR - KIB, FAR};
    require_no_sanitizer();
    require_host_memory(3 * FAR);
    fixture_start(f);
    char *memory = new_far_memory(f, size);
    char *host = new_zeros(size);
    OK(fill_bytes(f->stream, memory, 0xEE, size));
    FINISH(f->stream);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        EXPECT_FILLED(f->device, memory + places[i], 0xEE, KIB);
        memset(host + places[i], (int)i + 1, KIB);
    }
    OK(axle_stream_copy(f->stream, f->device, memory, NULL, host, size));
    FINISH(f->stream);
    for (size_t i = 0; i < COUNT_OF(places); i++)
        EXPECT_FILLED(f->device, memory + places[i], i + 1, KIB);
}

/* The most that fits now, to within a half. */
static char *new_largest(struct fixture *f, size_t *size)
{
    char *memory = NULL;
    while (*size >= KIB && !(memory = new_if_it_fits(f, *size)))
        *size /= 2;
    EXPECT(memory);
    return memory;
}

TEST(M1, limit_max_allocation_is_usable_to_its_last_byte_or_out_of_memory)
{
    require_no_sanitizer();
    size_t size = f->info.max_allocation;
    char *memory = new_largest(f, &size);
    OK(fill_bytes(f->stream, memory, 1, 16));
    OK(fill_bytes(f->stream, memory + size - 16, 2, 16));
    FINISH(f->stream);
    EXPECT_FILLED(f->device, memory, 1, 16);
    EXPECT_FILLED(f->device, memory + size - 16, 2, 16);
}

/* It takes half of what fits, so that other programs may take some meanwhile. */
TEST(M3, more_than_the_total_can_be_taken_and_freed_in_turn)
{
    require_no_sanitizer();
    size_t size = f->info.max_allocation / 2;
    OK(axle_memory_free(f->device, new_largest(f, &size)));
    size /= 2;
    for (uint64_t taken = 0, round = 0; taken <= f->info.total_memory && round < 1000; round++) {
        char *memory = new_if_it_fits(f, size);
        if (!memory)
            FAIL_TEST("expected room for %zu bytes, got none after %llu bytes were taken and freed",
                      size, (unsigned long long)taken);
        OK(fill_bytes(f->stream, memory, 1, 1)); /* a driver may allocate only now */
        FINISH(f->stream);
        OK(axle_memory_free(f->device, memory));
        taken += size;
    }
}

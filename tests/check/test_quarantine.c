/* Freed memory that the checker holds back is still the program's to have. */
#include "pool_driver.h"

#include <stdlib.h>

/* It is all that the quarantine takes of this device. */
#define HELD (DEVICE_MEMORY / 16)

static void *allocate(size_t size)
{
    void *pointer = NULL;
    assert_ok(axle_memory_alloc(device, size, AXLE_MEMORY_DEVICE, &pointer));
    return pointer;
}

static axle_memory_info memory_info(void)
{
    axle_memory_info info = {.struct_size = sizeof info};
    assert_ok(axle_memory_get_info(device, &info));
    return info;
}

/* Leaves next to nothing but what the quarantine holds. */
static void *fill_device(void)
{
    void *rest = allocate(DEVICE_MEMORY - HELD - 4 * KIB);
    assert_ok(axle_memory_free(device, allocate(HELD)));
    return rest;
}

static void held_memory_counts_as_free(void **state)
{
    axle_memory_info before = memory_info();
    assert_ok(axle_memory_free(device, allocate(HELD)));
    assert_int_equal(memory_info().allocated, before.allocated);
    assert_in_range(memory_info().free, before.free - KIB, before.free);
}

static void pool_grows_into_held_memory(void **state)
{
    void *rest = fill_device();
    assert_ok(axle_stream_free(stream, take_block(stream, HELD)));
    assert_ok(axle_memory_free(device, rest));
}

static void allocation_waits_while_another_empties_the_quarantine(void **state)
{
    void *rest = fill_device();
    struct allocator both[] = {{.size = HELD / 4}, {.size = HELD / 4}};
    struct gate gate;
    hold_next_free(&gate);
    start_allocator(&both[0]);
    gate_await(&gate);
    start_allocator(&both[1]);
    bool ended = allocator_has_ended(&both[1]);
    gate_open(&gate);
    for (size_t i = 0; i < COUNT(both); i++)
        assert_ok(join_allocator(&both[i]));
    assert_false(ended);
    for (size_t i = 0; i < COUNT(both); i++)
        assert_ok(axle_memory_free(device, both[i].block));
    assert_ok(axle_memory_free(device, rest));
}

int main(void)
{
    setenv("AXLE_CHECK", "1", 1);
    const struct CMUnitTest tests[] = {
        POOL_TEST(held_memory_counts_as_free),
        POOL_TEST(pool_grows_into_held_memory),
        POOL_TEST(allocation_waits_while_another_empties_the_quarantine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Programs that lack an event or a sync. */
#include "fixture.h"

static void read_after_write(void **state)
{
    assert_ok(fill(the.a, the.x + 1024, 1024));
    if (mended)
        follow(the.b, the.a);
    assert_race(download(the.b, the.x, BYTES),
                "a copy (command 1 of stream \"b\" of @) reads bytes 1024 to 2047 of allocation 1 "
                "of @ (4096 bytes at 0x*), which a fill (command 1 of stream \"a\" of @) writes, "
                "with no event or sync between the two. Record an event on stream \"a\" of @ after "
                "its command 1, and make stream \"b\" of @ wait for it");
}

static void write_after_read(void **state)
{
    assert_ok(download(the.a, the.x, BYTES));
    if (mended)
        sync_stream(the.a);
    assert_race(fill(the.b, the.x, 1), "a fill * writes bytes 0 to 0 *, which a copy * reads, *");
}

static void writes_that_share_a_byte(void **state)
{
    assert_ok(fill(the.a, the.x, mended ? 100 : 101));
    assert_race(fill(the.b, the.x + 100, 100), "* writes bytes 100 to 100 *, which * writes, *");
}

static void downloads_to_one_place(void **state)
{
    assert_ok(download(the.a, the.x, 16));
    assert_race(axle_stream_copy(the.b, NULL, host + (mended ? 16 : 8), the.device, the.x, 16),
                "a copy * writes 8 bytes at 0x* on the host, which a copy * writes, *");
}

static void first_is_long_finished(void **state)
{
    struct gate gate;
    gate_init(&gate);
    assert_ok(fill(the.a, the.x, BYTES));
    assert_ok(axle_stream_call(the.a, gate_pass, &gate));
    gate_await(&gate);
    gate_open(&gate);
    if (mended)
        follow(the.b, the.a);
    axle_status status = download(the.b, the.x, BYTES);
    sync_stream(the.a);
    assert_race(status, "a copy *, which a fill (command 1 of stream \"a\" of @) writes, *");
}

static void first_is_held_by_a_gate(void **state)
{
    struct gate gate;
    gate_init(&gate);
    assert_ok(axle_stream_call(the.a, gate_pass, &gate));
    assert_ok(fill(the.a, the.x, BYTES));
    gate_await(&gate);
    assert_status(axle_stream_sync(the.a, 0), AXLE_NOT_READY);
    assert_status(axle_device_sync(the.device, 0), AXLE_NOT_READY);
    if (mended)
        follow(the.b, the.a);
    axle_status status = download(the.b, the.x, BYTES);
    gate_open(&gate);
    sync_stream(the.a);
    assert_race(status, "a copy *, which a fill (command 2 of stream \"a\" of @) writes, *");
}

static void event_is_recorded_too_early(void **state)
{
    axle_event *event = recorded_event(the.a);
    assert_ok(fill(the.a, the.x, BYTES));
    if (mended)
        assert_ok(axle_stream_record(the.a, event));
    assert_ok(axle_stream_wait(the.b, event));
    assert_ok(axle_stream_record(the.a, event)); /* too late for that wait (E1) */
    assert_race(download(the.b, the.x, BYTES), "*");
    axle_event_release(event);
}

static void chain_through_another_vendor_is_broken(void **state)
{
    assert_ok(fill(the.a, the.x, BYTES));
    if (mended)
        follow(the.far, the.a);
    follow(the.b, the.far);
    assert_race(fill(the.b, the.x, BYTES), "*");
}

static void other_vendor_reads(void **state)
{
    char *there = allocate(the.other, AXLE_MEMORY_DEVICE);
    assert_ok(fill(the.a, the.x, BYTES));
    if (mended)
        follow(the.far, the.a);
    assert_race(axle_stream_copy(the.far, the.other, there, the.device, the.x, BYTES),
                "a copy (command 1 of stream \"far\" of &) reads * of allocation 1 of @ *");
    assert_ok(axle_stream_free(the.far, there));
}

static void wrong_device_is_synced(void **state)
{
    assert_ok(fill(the.a, the.x, BYTES));
    assert_ok(axle_device_sync(mended ? the.device : the.other, AXLE_FOREVER));
    assert_race(axle_memory_copy(NULL, host, the.device, the.x, BYTES),
                "a blocking copy reads bytes 0 to 4095 of allocation 1 *, which a fill * writes, "
                "with no event or sync between the two. Sync stream \"a\" of @ first");
}

static void host_copies_what_is_not_there_yet(void **state)
{
    assert_ok(download(the.a, the.x, BYTES));
    axle_event *event = recorded_event(the.a);
    if (mended)
        assert_ok(axle_event_sync(event, AXLE_FOREVER));
    assert_race(axle_memory_copy(NULL, host + BYTES, NULL, host, BYTES), "a blocking copy reads *");
    axle_event_release(event);
}

static void stream_is_released_unsynced(void **state)
{
    axle_stream *unnamed = new_stream(the.device, 0);
    assert_ok(fill(unnamed, the.x, BYTES));
    axle_stream_release(unnamed);
    if (mended)
        assert_ok(axle_device_sync(the.device, AXLE_FOREVER));
    axle_stream *next = labelled_stream(the.device, "next");
    assert_race(fill(next, the.x, BYTES), "*, which a fill (command 1 of stream 2 of @) writes*");
    axle_stream_release(next);
}

static void kernel_writes_what_another_reads(void **state)
{
    assert_ok(launch(the.a, NULL, the.x));
    assert_ok(launch(the.b, the.y, the.x));
    if (mended)
        follow(the.b, the.a);
    assert_race(launch(the.b, the.x + 1024, NULL),
                "argument 0 of a launch of * (command 2 of stream \"b\" of @) writes bytes 1024 to "
                "4095 *, which argument 1 of a launch of * reads, *AXLE_ARG_CONST_POINTER*");
}

static void kernels_share_an_allocation(void **state)
{
    assert_ok(axle_memory_mark_part(the.device, the.x, BYTES));
    if (mended) /* replaces that part */
        assert_ok(axle_memory_mark_part(the.device, the.x, 2048));
    assert_ok(launch(the.a, the.x, NULL));
    assert_race(launch(the.b, the.x + 2048, NULL), "* bytes 2048 to 4095 *axle_memory_mark_part");
}

static axle_status copy_columns(axle_stream *stream, size_t first, size_t count)
{
    axle_region region = {sizeof region, .extent = {count, 8, 4}, .dst_pitch = {64, 1024},
                          .src_pitch = {64, 1024}};
    return axle_stream_copy_strided(stream, the.device, the.x + first, the.device, the.y + first,
                                    &region);
}

static void columns_overlap(void **state)
{
    assert_ok(copy_columns(the.a, 0, 32));
    assert_race(copy_columns(the.b, mended ? 32 : 28, 32), "a copy * writes bytes 28 to 31 of *");
}

static void last_row_is_filled(void **state)
{
    assert_ok(fill(the.a, the.y + (mended ? 3552 : 3551), 32));
    assert_race(copy_columns(the.b, 0, 32), "* reads bytes 3551 to 3551 of allocation 2 *");
}

static void pinned_memory_is_sent_on_too_early(void **state)
{
    char *pinned = allocate(the.device, AXLE_MEMORY_PINNED);
    assert_ok(axle_stream_copy(the.a, NULL, pinned, the.device, the.x, BYTES));
    if (mended)
        follow(the.b, the.a);
    assert_race(axle_stream_copy(the.b, the.device, the.y, NULL, pinned, BYTES),
                "* reads bytes 0 to 4095 of pinned allocation 3 of @ *");
    assert_ok(axle_device_sync(the.device, AXLE_FOREVER));
    assert_ok(axle_memory_free(the.device, pinned));
}

static void shared_memory_is_read_as_the_hosts(void **state)
{
    skip_without(AXLE_CAPABILITY_SHARED_MEMORY);
    char *shared = allocate(the.device, AXLE_MEMORY_SHARED);
    assert_ok(fill(the.a, shared, BYTES));
    if (mended)
        sync_stream(the.a);
    assert_race(axle_memory_copy(NULL, host, NULL, shared, 1), "* of shared allocation 3 of @ *");
    sync_stream(the.a);
    assert_ok(axle_memory_free(the.device, shared));
}

static void memory_is_unregistered_in_use(void **state)
{
    assert_ok(axle_memory_register(the.device, host, sizeof host));
    assert_ok(download(the.a, the.x, BYTES));
    if (!mended)
        assert_race(axle_memory_unregister(the.device, host),
                    "axle_memory_unregister gives up bytes 0 to 4095 of registration 3 of @ *");
    sync_stream(the.a);
    assert_ok(axle_memory_unregister(the.device, host));
}

static void memory_is_freed_in_use(void **state)
{
    assert_ok(download(the.a, the.x, BYTES));
    if (mended)
        sync_stream(the.a);
    assert_race(axle_memory_free(the.device, the.x),
                "axle_memory_free gives up * of allocation 1 *. Sync stream \"a\" of @ first");
    the.x = mended ? NULL : the.x;
}

static void block_is_freed_under_another_stream(void **state)
{
    char *block = take_block(the.a, BYTES);
    follow(the.far, the.a);
    assert_ok(download(the.far, block, BYTES));
    if (!mended)
        assert_race(axle_stream_free(the.a, block),
                    "a free (command 2 of stream \"a\" of @) gives up * of pool allocation 3 *, or "
                    "give stream \"far\" of & to axle_stream_use");
    assert_ok(axle_stream_use(the.far, the.device, block + 16));
    assert_ok(axle_stream_free(the.a, block));
}

static void only_a_former_stream_is_a_user(void **state)
{
    char *block = take_block(the.a, BYTES);
    assert_ok(axle_stream_use(the.b, the.device, block));
    axle_stream_release(the.b);
    the.b = labelled_stream(the.device, "new");
    follow(the.b, the.a);
    assert_ok(fill(the.b, block, BYTES));
    if (!mended)
        assert_race(axle_stream_free(the.a, block), "*stream \"new\" of @ to axle_stream_use");
    assert_ok(axle_stream_use(the.b, the.device, block));
    assert_ok(axle_stream_free(the.a, block));
}

static void block_is_used_before_its_allocation(void **state)
{
    char *block = take_block(the.a, BYTES);
    if (mended)
        follow(the.b, the.a);
    assert_finding(fill(the.b, block, BYTES), AXLE_ERROR_INVALID_STATE,
                   "use before allocation: a fill (command 1 of stream \"b\" of @) writes pool "
                   "allocation 3 of @ *, but is not ordered after its allocation (command 1 of "
                   "stream \"a\" of @), *. Record an event on stream \"a\" *");
    if (mended)
        sync_stream(the.b);
    assert_finding(axle_memory_copy(the.device, block, NULL, host, 1), AXLE_ERROR_INVALID_STATE,
                   "use before allocation: a blocking copy *. Sync stream \"a\" of @ first");
    assert_ok(axle_stream_free(the.a, block));
}

static void host_function_reads_too_early(void **state)
{
    assert_ok(download(the.a, the.x, BYTES));
    if (mended)
        follow(the.far, the.a);
    assert_race(axle_stream_mark_access(the.far, NULL, host, 8, AXLE_ACCESS_READ),
                "a marked access (command 1 of stream \"far\" of &) reads 8 bytes at *");
}

static void marked_write_is_read(void **state)
{
    uint32_t flags = AXLE_ACCESS_READ | (mended ? 0 : AXLE_ACCESS_WRITE);
    assert_ok(axle_stream_mark_access(the.a, the.device, the.x, 8, flags));
    assert_race(download(the.b, the.x, BYTES), "* bytes 0 to 7 *, which a marked access * writes*");
}

int test_races(void)
{
    const struct CMUnitTest races[] = {
        PROGRAM(read_after_write),
        PROGRAM(write_after_read),
        PROGRAM(writes_that_share_a_byte),
        PROGRAM(downloads_to_one_place),
        PROGRAM(first_is_long_finished),
        PROGRAM(first_is_held_by_a_gate),
        PROGRAM(event_is_recorded_too_early),
        PROGRAM(chain_through_another_vendor_is_broken),
        PROGRAM(other_vendor_reads),
        PROGRAM(wrong_device_is_synced),
        PROGRAM(host_copies_what_is_not_there_yet),
        PROGRAM(stream_is_released_unsynced),
        PROGRAM(kernel_writes_what_another_reads),
        PROGRAM(kernels_share_an_allocation),
        PROGRAM(columns_overlap),
        PROGRAM(last_row_is_filled),
        PROGRAM(pinned_memory_is_sent_on_too_early),
        PROGRAM(shared_memory_is_read_as_the_hosts),
        PROGRAM(memory_is_unregistered_in_use),
        PROGRAM(memory_is_freed_in_use),
        PROGRAM(block_is_freed_under_another_stream),
        PROGRAM(only_a_former_stream_is_a_user),
        PROGRAM(block_is_used_before_its_allocation),
        PROGRAM(host_function_reads_too_early),
        PROGRAM(marked_write_is_read),
    };
    return cmocka_run_group_tests(races, NULL, NULL);
}

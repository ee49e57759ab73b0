/* Who gets a freed block, and when, over a driver whose queues can be paused. */
#include "pool_driver.h"

#include <malloc.h>
#include <stdlib.h>

#define BLOCK (2 * MIB) /* a whole segment, so it has no neighbour to be joined with */

static void assert_withheld(const void *block)
{
    assert_ptr_not_equal(take_block(other, BLOCK), block);
}

static void assert_comes_back(const void *block)
{
    mock_pause(false);
    assert_ok(axle_device_sync(device, AXLE_FOREVER));
    assert_ptr_equal(take_block(other, BLOCK), block);
}

static axle_status work_and_free(void *block, void *native_stream)
{
    axle_status status = queue_foreign_work(NULL, native_stream);
    return status == AXLE_OK ? axle_memory_free(device, block) : status;
}

static void a_use_covers_the_native_command_that_frees_the_block(void **state)
{
    void *block = take_block(other, BLOCK);
    assert_ok(axle_stream_use(stream, device, block));
    mock_pause(true);
    assert_ok(axle_stream_call_native(stream, work_and_free, block));
    assert_withheld(block);
    assert_comes_back(block);
}

static axle_status allocate_inside(void *allocator, void *native_stream)
{
    return run_allocator(allocator, AXLE_OK);
}

/* It could get a block that commands behind it still have to read. */
static void a_native_command_cannot_allocate_on_its_stream(void **state)
{
    struct allocator inside = {.stream = stream, .size = BLOCK};
    assert_ok(axle_stream_call_native(stream, allocate_inside, &inside));
    assert_int_equal(inside.status, AXLE_ERROR_WOULD_DEADLOCK);
    inside.stream = other;
    assert_ok(axle_stream_call_native(stream, allocate_inside, &inside));
    assert_int_equal(inside.status, AXLE_OK);
}

/* The call waits for the driver, if at all, and then the test may look. */
struct waiting_call {
    void (*call)(axle_stream *on);
    axle_stream *on;
    atomic_bool returned;
    pthread_t thread;
};

static void *make_call(void *argument)
{
    struct waiting_call *waiting = argument;
    waiting->call(waiting->on);
    waiting->returned = true;
    return NULL;
}

static void start_call(struct waiting_call *waiting)
{
    int finishes = mock_calls(MOCK_FINISH);
    assert_int_equal(pthread_create(&waiting->thread, NULL, make_call, waiting), 0);
    while (!waiting->returned && mock_calls(MOCK_FINISH) == finishes)
        sched_yield();
}

static void a_skipped_command_does_not_pass_for_the_foreign_work_before_it(void **state)
{
    void *native;
    assert_ok(axle_stream_get_native(stream, &native));
    void *block = take_block(stream, BLOCK);
    assert_ok(axle_stream_call(stream, return_status, (void *)AXLE_ERROR_LIMIT));
    mock_pause(true);
    assert_ok(queue_foreign_work(NULL, native));
    assert_ok(axle_stream_free(stream, block));
    struct waiting_call skipped = {.call = queue_work, .on = stream};
    start_call(&skipped);
    assert_withheld(block);
    mock_pause(false);
    pthread_join(skipped.thread, NULL);
    assert_comes_back(block);
}

static void a_use_by_an_adopted_stream_makes_its_release_wait_for_foreign_work(void **state)
{
    void *native;
    struct waiting_call release = {.call = axle_stream_release};
    assert_ok(axle_stream_adopt(device, (void *)&native, NULL, &release.on));
    void *block = take_block(stream, BLOCK);
    assert_ok(axle_stream_use(release.on, device, block));
    mock_pause(true);
    queue_work(other); /* so that the queue is destroyed by a worker */
    assert_ok(queue_foreign_work(NULL, native));
    start_call(&release);
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL); /* for a wrong one to return */
    bool returned = release.returned;
    mock_pause(false);
    pthread_join(release.thread, NULL);
    assert_false(returned);
    assert_ok(axle_stream_free(stream, block));
    assert_comes_back(block);
}

static void a_use_by_the_stream_that_frees_changes_nothing(void **state)
{
    void *block = take_block(stream, BLOCK);
    assert_ok(axle_stream_use(stream, device, block));
    mock_pause(true);
    queue_work(stream);
    assert_ok(axle_stream_free(stream, block));
    assert_withheld(block);
    assert_ptr_equal(take_block(stream, BLOCK), block);
}

static void a_block_waits_only_for_the_work_of_its_last_owner(void **state)
{
    struct gate later;
    gate_init(&later);
    void *block = take_block(stream, BLOCK);
    mock_pause(true);
    queue_work(stream);
    assert_ok(axle_stream_free(stream, block));
    assert_ptr_equal(take_block(stream, BLOCK), block);
    assert_ok(axle_stream_call(stream, gate_pass, &later));
    assert_ok(axle_stream_free(other, block));
    assert_withheld(block);
    mock_pause(false);
    gate_await(&later);
    void *next = take_block(other, BLOCK);
    gate_open(&later);
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_ptr_equal(next, block);
}

static void begin_capture(void)
{
    axle_capture_options options = {.struct_size = sizeof options, .pool = pool};
    assert_ok(axle_stream_begin_capture(stream, &options));
}

static axle_graph *end_capture(void)
{
    axle_graph *graph = NULL;
    assert_ok(axle_stream_end_capture(stream, &graph));
    return graph;
}

/* Whether a capture that frees an earlier graph's result gets that block again. */
static bool capture_reuses_a_result(bool still_read)
{
    begin_capture();
    void *result = take_block(stream, BLOCK);
    axle_graph *first = end_capture();
    mock_pause(still_read);
    queue_work(stream);
    if (!still_read)
        mock_await_idle();
    begin_capture();
    assert_ok(axle_stream_free(stream, result));
    void *next = take_block(stream, BLOCK);
    axle_graph_release(end_capture());
    axle_graph_release(first);
    return next == result;
}

/* The new graph may be replayed on any stream, at once. */
static void a_capture_gets_no_block_that_work_from_before_it_uses(void **state)
{
    assert_true(capture_reuses_a_result(false));
    assert_false(capture_reuses_a_result(true));
}

static void a_capture_reuses_its_own_blocks_whatever_is_queued_before_it(void **state)
{
    mock_pause(true);
    queue_work(stream);
    begin_capture();
    void *block = take_block(stream, BLOCK);
    assert_ok(axle_stream_use(stream, device, block));
    assert_ok(axle_stream_free(stream, block));
    void *next = take_block(stream, BLOCK);
    axle_graph_release(end_capture());
    assert_ptr_equal(next, block);
}

static void free_on_a_new_stream(void)
{
    axle_stream *brief = new_stream(device, 0);
    assert_ok(axle_stream_free(brief, take_block(brief, 256)));
    void *plain;
    assert_ok(axle_memory_alloc(device, 256, AXLE_MEMORY_DEVICE, &plain));
    assert_ok(axle_stream_free(brief, plain));
    assert_ok(axle_stream_sync(brief, AXLE_FOREVER));
    axle_stream_release(brief);
}

static void streams_that_come_and_go_leave_no_records_behind(void **state)
{
#if defined(__GLIBC__) && __GLIBC_PREREQ(2, 33)
    for (int i = 0; i < 100; i++)
        free_on_a_new_stream();
    size_t before = mallinfo2().uordblks;
    if (!before) {
        print_message("a sanitizer's malloc keeps no count\n");
        skip();
    }
    for (int i = 0; i < 300; i++)
        free_on_a_new_stream();
    assert_in_range(mallinfo2().uordblks, 0, before + MIB);
#else
    print_message("this C library has no mallinfo2\n");
    skip();
#endif
}

/* On the CPU, whose large blocks lie in a range. */
static void inner_pointers_find_their_blocks_as_others_come_and_go(void **state)
{
    axle_device *cpu = device_named(runtime, "cpu");
    axle_stream *on = new_stream(cpu, 0);
    struct {
        char *base;
        size_t size;
    } blocks[200] = {0};
    unsigned seed = 1;
    for (int step = 0; step < 5000; step++) {
        size_t i = (size_t)rand_r(&seed) % COUNT(blocks);
        size_t size = blocks[i].size;
        axle_allocation found = {.struct_size = sizeof found};
        if (size) {
            char *inner = blocks[i].base + (size_t)rand_r(&seed) % size;
            assert_ok(axle_memory_lookup(cpu, inner, &found));
            assert_ptr_equal(found.base, blocks[i].base);
            assert_int_equal(found.size, size);
            assert_ok(axle_stream_free(on, blocks[i].base));
            assert_status(axle_memory_lookup(cpu, inner, &found), AXLE_ERROR_NOT_FOUND);
        }
        blocks[i].size = 256 * (1 + (size_t)rand_r(&seed) % (16U << step % 11));
        assert_ok(axle_stream_alloc(on, blocks[i].size, (void **)&blocks[i].base));
    }
    axle_stream_release(on);
}

static void follow(axle_stream *later, axle_stream *earlier)
{
    axle_event *ready = recorded_event(earlier);
    assert_ok(axle_stream_wait(later, ready));
    axle_event_release(ready);
}

/* As when tiles are uploaded, computed and downloaded. The blocks are neighbours. */
static void pass_blocks_round(axle_stream *const *streams, size_t count)
{
    void *ring[4];
    axle_event *freed[COUNT(ring)] = {0};
    int strangers = 0;
    mock_pause(true);
    for (size_t i = 0; i < 5 * COUNT(ring); i++) {
        size_t at = i % COUNT(ring);
        if (freed[at])
            assert_ok(axle_stream_wait(streams[0], freed[at]));
        void *block = take_block(streams[0], BLOCK / COUNT(ring));
        strangers += freed[at] && block != ring[at];
        ring[at] = block;
        queue_work(streams[0]);
        for (size_t next = 1; next < count; next++) {
            follow(streams[next], streams[next - 1]);
            queue_work(streams[next]);
        }
        assert_ok(axle_stream_free(streams[count - 1], block));
        axle_event_release(freed[at]);
        freed[at] = recorded_event(streams[count - 1]);
    }
    mock_pause(false);
    for (size_t i = 0; i < COUNT(ring); i++)
        axle_event_release(freed[i]);
    assert_int_equal(strangers, 0);
}

static void a_ring_of_blocks_through_two_streams_needs_no_more_memory(void **state)
{
    pass_blocks_round((axle_stream *[]){stream, other}, 2);
}

static void a_ring_of_blocks_through_three_streams_needs_no_more_memory(void **state)
{
    axle_stream *third = new_stream(device, 0);
    pass_blocks_round((axle_stream *[]){stream, other, third}, 3);
    axle_stream_release(third);
}

/* Allocated behind work of `stream`, and freed on `other`, which follows that only through `third`.
 */
static void *send_block_round(axle_stream *third, axle_stream *user)
{
    void *block = take_block(stream, BLOCK);
    mock_pause(true);
    queue_work(stream);
    assert_ok(axle_stream_free(stream, block));
    assert_ptr_equal(take_block(stream, BLOCK), block);
    if (user) {
        assert_ok(axle_stream_use(user, device, block));
        queue_work(user);
    }
    follow(third, stream);
    follow(other, third);
    return block;
}

static void a_block_comes_round_only_to_a_stream_that_follows_its_free(void **state)
{
    axle_stream *third = new_stream(device, 0);
    void *block = send_block_round(third, NULL);
    follow(stream, other); /* too early */
    queue_work(other);
    assert_ok(axle_stream_free(other, block));
    assert_ptr_not_equal(take_block(stream, BLOCK), block);
    assert_ptr_not_equal(take_block(third, BLOCK), block);
    follow(stream, other);
    assert_ptr_equal(take_block(stream, BLOCK), block);
    axle_stream_release(third);
}

static void a_block_does_not_come_round_past_a_stated_use(void **state)
{
    axle_stream *third = new_stream(device, 0);
    axle_stream *user = new_stream(device, 0);
    void *block = send_block_round(third, user);
    assert_ok(axle_stream_free(other, block));
    follow(stream, other);
    assert_ptr_not_equal(take_block(stream, BLOCK), block);
    axle_stream_release(user);
    axle_stream_release(third);
}

/* Now and then a wait brings a record of Axle's own. Here one follows the program's directly. */
static void a_free_is_seen_behind_any_mix_of_records_and_waits(void **state)
{
    void *block = take_block(stream, BLOCK);
    mock_pause(true);
    queue_work(other);
    axle_event *awaited = recorded_event(other);
    for (int i = 0; i < 3 * 64; i++) {
        axle_event_release(recorded_event(stream));
        axle_event_release(recorded_event(stream));
        assert_ok(axle_stream_wait(stream, awaited));
    }
    queue_work(stream);
    assert_ok(axle_stream_free(stream, block));
    axle_event_release(recorded_event(stream));
    mock_pause(false);
    mock_await_idle();
    assert_ptr_equal(take_block(other, BLOCK), block);
    axle_event_release(awaited);
}

static axle_status trim_pool(void *unused, axle_status stream_status)
{
    return axle_pool_trim(pool, 0);
}

static void memory_on_its_way_back_to_the_driver_counts_as_cached(void **state)
{
    void *small = take_block(stream, 256);
    void *large = take_block(stream, 4 * MIB); /* in a segment of its own */
    assert_ok(axle_stream_free(stream, small));
    assert_ok(axle_stream_free(stream, large));
    struct gate giving_back;
    hold_next_free(&giving_back);
    assert_ok(axle_stream_call(other, trim_pool, NULL));
    gate_await(&giving_back);
    axle_memory_info info = {.struct_size = sizeof info};
    axle_status status = axle_memory_get_info(device, &info);
    gate_open(&giving_back);
    assert_ok(axle_stream_sync(other, AXLE_FOREVER));
    assert_ok(status);
    assert_true(info.allocated > 0);
    assert_int_equal(info.cached, info.allocated);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(a_use_covers_the_native_command_that_frees_the_block),
        POOL_TEST(a_native_command_cannot_allocate_on_its_stream),
        POOL_TEST(a_skipped_command_does_not_pass_for_the_foreign_work_before_it),
        POOL_TEST(a_use_by_an_adopted_stream_makes_its_release_wait_for_foreign_work),
        POOL_TEST(a_use_by_the_stream_that_frees_changes_nothing),
        POOL_TEST(a_block_waits_only_for_the_work_of_its_last_owner),
        POOL_TEST(a_capture_gets_no_block_that_work_from_before_it_uses),
        POOL_TEST(a_capture_reuses_its_own_blocks_whatever_is_queued_before_it),
        POOL_TEST(streams_that_come_and_go_leave_no_records_behind),
        POOL_TEST(inner_pointers_find_their_blocks_as_others_come_and_go),
        POOL_TEST(a_ring_of_blocks_through_two_streams_needs_no_more_memory),
        POOL_TEST(a_ring_of_blocks_through_three_streams_needs_no_more_memory),
        POOL_TEST(a_block_comes_round_only_to_a_stream_that_follows_its_free),
        POOL_TEST(a_block_does_not_come_round_past_a_stated_use),
        POOL_TEST(a_free_is_seen_behind_any_mix_of_records_and_waits),
        POOL_TEST(memory_on_its_way_back_to_the_driver_counts_as_cached),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The pool's own waits, which the program cannot see, must never close a circle. */
#include "pool_driver.h"

#define HALF (DEVICE_MEMORY / 2)
#define MOST (DEVICE_MEMORY / 4 * 3) /* the device has room for one such block */

/* One of two native commands, which act once both have begun. */
struct native {
    axle_stream *own, *rival, *third;
    void *block;
    axle_status (*act)(struct native *native);
    axle_status status;
};

static pthread_barrier_t both;

static axle_status meet_and_act(void *user, void *native_stream)
{
    struct native *native = user;
    axle_status status = queue_foreign_work(NULL, native_stream);
    pthread_barrier_wait(&both);
    return status == AXLE_OK ? native->act(native) : status;
}

static void *run_native(void *user)
{
    struct native *native = user;
    native->status = axle_stream_call_native(native->own, meet_and_act, native);
    return NULL;
}

static void run_both(struct native natives[2])
{
    pthread_t thread;
    pthread_barrier_init(&both, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, run_native, &natives[1]), 0);
    run_native(&natives[0]);
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&both);
}

/* Neither command ends before the other's free has. */
static axle_status then_meet(axle_status status)
{
    pthread_barrier_wait(&both);
    return status;
}

static axle_status free_at_once(struct native *native)
{
    return then_meet(axle_memory_free(device, native->block));
}

static axle_status free_on_rival(struct native *native)
{
    return then_meet(axle_stream_free(native->rival, native->block));
}

static axle_status free_on_third(struct native *native)
{
    return then_meet(axle_stream_free(native->third, native->block));
}

static uint64_t reserved_after_trim(void)
{
    axle_pool_info info = {.struct_size = sizeof info};
    assert_ok(axle_pool_trim(pool, 0));
    assert_ok(axle_pool_get_info(pool, &info));
    return info.reserved;
}

static void free_each_others_blocks(axle_status (*act)(struct native *))
{
    axle_stream *third = new_stream(device, 0);
    struct native natives[] = {{stream, other, third, .act = act},
                               {other, stream, third, .act = act}};
    for (int i = 0; i < 2; i++) {
        void *handle;
        assert_ok(axle_stream_get_native(natives[i].own, &handle));
        natives[i].block = take_block(third, HALF);
        assert_ok(axle_stream_use(natives[i].rival, device, natives[i].block));
    }
    mock_pause(true);
    run_both(natives);
    uint64_t while_in_use = reserved_after_trim();
    mock_pause(false);
    assert_int_equal(natives[0].status, AXLE_OK);
    assert_int_equal(natives[1].status, AXLE_OK);
    assert_int_equal(while_in_use, 2 * HALF);
    assert_ok(axle_device_sync(device, AXLE_FOREVER));
    assert_int_equal(reserved_after_trim(), 0);
    axle_stream_release(third);
}

static void two_native_commands_free_each_others_blocks(void **state)
{
    free_each_others_blocks(free_at_once);
    free_each_others_blocks(free_on_rival);
    free_each_others_blocks(free_on_third);
}

static axle_status allocate_on_third(struct native *native)
{
    return axle_stream_alloc_from(native->third, pool, HALF, &native->block);
}

/* No event follows either free yet, and none can be recorded until that stream's command ends. */
static void two_native_commands_do_not_wait_for_each_others_frees(void **state)
{
    axle_stream *third = new_stream(device, 0);
    struct native natives[] = {
        {stream, other, third, take_block(stream, HALF), .act = allocate_on_third},
        {other, stream, third, take_block(other, HALF), .act = allocate_on_third}};
    for (int i = 0; i < 2; i++) {
        queue_work(natives[i].own);
        assert_ok(axle_stream_free(natives[i].own, natives[i].block));
    }
    run_both(natives);
    assert_int_equal(natives[0].status + natives[1].status, AXLE_ERROR_OUT_OF_MEMORY);
    axle_stream_release(third);
}

/* The capturing stream's allocation waits for a free that lies behind this host function. */
static axle_status allocate_in_capture_behind(axle_host_fn function)
{
    axle_capture_options options = {sizeof options, .pool = pool};
    struct allocator allocator = {.stream = stream, .size = MOST};
    struct gate gate;
    gate_init(&gate);
    void *block = take_block(other, MOST);
    assert_ok(axle_stream_call(other, gate_pass, &gate));
    assert_ok(axle_stream_call(other, function, NULL));
    assert_ok(axle_stream_free(other, block));
    assert_ok(axle_stream_begin_capture(stream, &options));

    struct gate trying;
    hold_next_allocate(&trying);
    start_allocator(&allocator);
    gate_await(&trying);
    gate_open(&gate);
    gate_open(&trying);
    axle_status status = join_allocator(&allocator);
    assert_ok(axle_stream_sync(other, AXLE_FOREVER));
    return status;
}

static axle_status add_to_capture(void *unused, axle_status stream_status)
{
    return axle_stream_call(stream, return_status, NULL);
}

static axle_status end_capture(void *unused, axle_status stream_status)
{
    axle_graph *graph = NULL;
    axle_status status = axle_stream_end_capture(stream, &graph);
    axle_graph_release(graph);
    return status;
}

static void a_capture_can_be_used_while_it_waits_for_memory(void **state)
{
    assert_int_equal(allocate_in_capture_behind(add_to_capture), AXLE_OK);
    assert_ok(end_capture(NULL, AXLE_OK));
}

static void a_capture_can_be_ended_while_it_waits_for_memory(void **state)
{
    assert_int_equal(allocate_in_capture_behind(end_capture), AXLE_ERROR_INVALID_STATE);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(two_native_commands_free_each_others_blocks),
        POOL_TEST(two_native_commands_do_not_wait_for_each_others_frees),
        POOL_TEST(a_capture_can_be_used_while_it_waits_for_memory),
        POOL_TEST(a_capture_can_be_ended_while_it_waits_for_memory),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

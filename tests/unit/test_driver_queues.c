/* The core over a driver's own queues, with a driver that blocks and fails on request. */
#include "mock.h"
#include "support.h"

#include <pthread.h>

#define MILLISECOND 1000000

static axle_runtime *runtime;
static axle_device *device;
static axle_stream *stream;
static axle_module *module;
static void *memory;
static char host[64];

static axle_module *load_module(void)
{
    axle_image image = {sizeof image, 0, "mock", NULL, NULL, "x", 1};
    axle_module *loaded = NULL;
    assert_ok(axle_module_load(device, &image, 1, &loaded));
    return loaded;
}

static int set_up(void **state)
{
    runtime = new_runtime();
    assert_ok(axle_backend_register(runtime, axle_backend_entry, NULL));
    device = device_named(runtime, "mock");
    stream = new_stream(device, 0);
    module = load_module();
    assert_ok(axle_memory_alloc(device, sizeof host, AXLE_MEMORY_DEVICE, &memory));
    return 0;
}

/* The mock aborts if anything of the device's is left when it is closed. */
static int tear_down(void **state)
{
    axle_module_release(module);
    axle_stream_release(stream);
    axle_runtime_release(runtime);
    mock_reset();
    return 0;
}

static axle_status launch(axle_stream *on, const char *name)
{
    axle_launch one = grid_of(1);
    return axle_stream_launch(on, kernel_named(module, name), &one, NULL, 0);
}

static void *upload(void *unused)
{
    return (void *)(intptr_t)axle_stream_copy(stream, device, memory, NULL, host, sizeof host);
}

static void commands_go_to_the_driver_unless_some_are_held(void **state)
{
    struct gate gate;
    gate_init(&gate);
    assert_ok(launch(stream, "nothing"));
    assert_int_equal(mock_calls(MOCK_LAUNCH), 1);
    assert_ok(axle_stream_call(stream, gate_pass, &gate));
    assert_ok(launch(stream, "nothing"));
    gate_await(&gate);
    assert_int_equal(mock_calls(MOCK_LAUNCH), 1);
    gate_open(&gate);
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_ok(launch(stream, "nothing"));
    assert_int_equal(mock_calls(MOCK_LAUNCH), 3);
}

static void the_driver_waits_for_events_of_its_own_device_only(void **state)
{
    axle_stream *near = new_stream(device, 0);
    axle_stream *far = new_stream(device_named(runtime, "mock:1"), 0);
    mock_pause(true);
    axle_event *event = recorded_event(stream);
    assert_ok(axle_stream_wait(near, event));
    assert_ok(axle_stream_wait(far, event));
    assert_status(axle_stream_sync(far, MILLISECOND), AXLE_NOT_READY);
    mock_pause(false);
    assert_ok(axle_stream_sync(far, AXLE_FOREVER));
    assert_int_equal(mock_calls(MOCK_WAIT), 1);
    axle_event_release(event);
    axle_stream_release(far);
    axle_stream_release(near);
}

static void the_first_poll_of_a_finished_queue_is_ready(void **state)
{
    assert_ok(launch(stream, "nothing"));
    mock_await_idle();
    assert_ok(axle_stream_sync(stream, 0));
    assert_int_equal(mock_calls(MOCK_RECORD), 0);
}

static void a_blocked_call_delays_no_poll_and_no_release(void **state)
{
    axle_stream *other = new_stream(device, 0);
    axle_module *spare = load_module();
    mock_pause(true);
    axle_event *event = recorded_event(stream);
    assert_ok(launch(stream, "nothing"));
    mock_block(MOCK_COPY, true);
    mock_block(MOCK_DESTROY, true);
    pthread_t thread;
    pthread_create(&thread, NULL, upload, NULL);
    mock_await_calls(MOCK_COPY, 1);

    assert_status(axle_stream_sync(stream, 0), AXLE_NOT_READY);
    assert_status(axle_stream_sync(stream, MILLISECOND), AXLE_NOT_READY);
    assert_status(axle_event_sync(event, 0), AXLE_NOT_READY);
    assert_status(axle_device_sync(device, 0), AXLE_NOT_READY);
    axle_event_release(event);
    axle_stream_release(other);
    axle_module_release(spare);
    mock_block(MOCK_COPY, false);
    pthread_join(thread, NULL);
}

static void *load_and_release(void *unused)
{
    axle_module_release(load_module());
    return NULL;
}

static void a_blocked_load_delays_no_release(void **state)
{
    mock_block(MOCK_MODULE_LOAD, true);
    mock_block(MOCK_DESTROY, true);
    pthread_t thread;
    pthread_create(&thread, NULL, load_and_release, NULL);
    mock_await_calls(MOCK_MODULE_LOAD, 2);
    axle_stream_release(new_stream(device, 0));
    assert_int_equal(mock_live(MOCK_QUEUES), 2);
    mock_block(MOCK_MODULE_LOAD, false);
    mock_block(MOCK_DESTROY, false);
    pthread_join(thread, NULL);
}

static void a_timed_wait_ends_though_a_record_blocks(void **state)
{
    mock_pause(true);
    mock_block(MOCK_RECORD, true);
    assert_ok(launch(stream, "nothing"));
    assert_status(axle_stream_sync(stream, MILLISECOND), AXLE_NOT_READY);
}

static void timed_waits_on_one_stream_share_one_thread(void **state)
{
    mock_pause(true);
    for (int i = 0; i < 50; i++) {
        assert_ok(launch(stream, "nothing"));
        axle_event *event = recorded_event(stream);
        assert_status(axle_event_sync(event, MILLISECOND / 5), AXLE_NOT_READY);
        axle_event_release(event);
    }
    mock_await_calls(MOCK_EVENT_WAIT, 1);
    assert_int_equal(mock_calls(MOCK_EVENT_WAIT), 1);
}

static void *sync_the_device(void *unused)
{
    return (void *)(intptr_t)axle_device_sync(device, AXLE_FOREVER);
}

static void a_released_stream_does_not_make_a_device_sync_wait_for_later_work(void **state)
{
    axle_stream *released = new_stream(device, 0);
    axle_stream *later = new_stream(device, 0);
    mock_pause(true);
    assert_ok(launch(stream, "nothing"));
    assert_ok(launch(released, "nothing"));
    assert_ok(launch(later, "nothing"));
    axle_stream_release(released);
    mock_await_calls(MOCK_FINISH, 1);
    pthread_t thread;
    pthread_create(&thread, NULL, sync_the_device, NULL);
    mock_await_calls(MOCK_EVENT_WAIT, 1);

    struct gate gate;
    gate_init(&gate);
    assert_ok(axle_stream_call(later, gate_pass, &gate));
    mock_pause(false);
    void *status;
    pthread_join(thread, &status);
    assert_ok((axle_status)(intptr_t)status);
    gate_open(&gate);
    assert_ok(axle_stream_sync(later, AXLE_FOREVER));
    axle_stream_release(later);
}

static void a_refusal_by_the_driver_does_not_stick(void **state)
{
    mock_fail(MOCK_LAUNCH, 0, AXLE_ERROR_LIMIT);
    assert_fails(launch(stream, "nothing"), AXLE_ERROR_LIMIT, "gave 42");
    assert_ok(launch(stream, "nothing"));
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
}

static void the_refusal_of_a_held_command_sticks(void **state)
{
    struct gate gate;
    gate_init(&gate);
    assert_ok(axle_stream_call(stream, gate_pass, &gate));
    axle_event *before = recorded_event(stream);
    assert_ok(launch(stream, "nothing"));
    assert_ok(launch(stream, "nothing"));
    mock_fail(MOCK_LAUNCH, 0, AXLE_ERROR_LIMIT);
    gate_open(&gate);
    assert_fails(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_LIMIT, "kernel nothing");
    assert_ok(axle_event_sync(before, 0));
    assert_int_equal(mock_calls(MOCK_LAUNCH), 1);
    axle_event_release(before);
}

static void a_row_refused_after_the_first_sticks(void **state)
{
    axle_region rows = {.struct_size = sizeof rows, .extent = {4, 4, 1}, .dst_pitch = {8}};
    mock_fail(MOCK_COPY, 2, AXLE_ERROR_BACKEND);
    assert_ok(axle_stream_copy_strided(stream, device, memory, NULL, host, &rows));
    assert_fails(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_BACKEND, "gave 42");
}

static void a_fault_spares_earlier_records_and_reaches_waiting_streams(void **state)
{
    axle_stream *same = new_stream(device, 0);
    axle_stream *cpu = new_stream(device_named(runtime, "cpu"), 0);
    mock_pause(true);
    axle_event *before = recorded_event(stream);
    assert_ok(launch(stream, "fault"));
    axle_event *after = recorded_event(stream);
    assert_ok(axle_stream_wait(same, after));
    mock_pause(false);
    assert_fails(axle_event_sync(after, AXLE_FOREVER), AXLE_ERROR_BACKEND, "gave 700");
    assert_ok(axle_event_sync(before, 0));
    assert_ok(axle_stream_wait(cpu, after));
    assert_status(axle_stream_sync(same, AXLE_FOREVER), AXLE_ERROR_BACKEND);
    assert_fails(axle_stream_sync(cpu, AXLE_FOREVER), AXLE_ERROR_BACKEND, "gave 700");
    assert_ok(axle_device_sync(device, AXLE_FOREVER));
    axle_event_release(before);
    axle_event_release(after);
    axle_stream_release(same);
    axle_stream_release(cpu);
}

static void the_earlier_of_two_failures_sticks_whichever_is_seen_first(void **state)
{
    axle_stream *cpu = new_stream(device_named(runtime, "cpu"), 0);
    assert_ok(axle_stream_call(cpu, return_status, (void *)AXLE_ERROR_NOT_FOUND));
    axle_event *failed = recorded_event(cpu);
    assert_ok(launch(stream, "fault"));
    assert_ok(axle_stream_wait(stream, failed));
    assert_fails(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_BACKEND, "gave 700");
    axle_event_release(failed);
    axle_stream_release(cpu);
}

static void a_lost_device_fails_its_streams_and_no_others(void **state)
{
    axle_stream *sibling = new_stream(device, 0);
    axle_stream *elsewhere = new_stream(device_named(runtime, "mock:1"), 0);
    axle_event *before = recorded_event(stream);
    assert_ok(axle_event_sync(before, AXLE_FOREVER));
    assert_ok(launch(stream, "lose"));
    mock_await_idle();
    assert_ok(launch(sibling, "nothing"));
    assert_status(axle_stream_sync(sibling, AXLE_FOREVER), AXLE_ERROR_DEVICE_LOST);
    assert_status(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_DEVICE_LOST);
    assert_status(axle_device_sync(device, AXLE_FOREVER), AXLE_ERROR_DEVICE_LOST);
    assert_ok(axle_event_sync(before, 0));
    assert_ok(axle_stream_call(elsewhere, return_status, NULL));
    assert_ok(axle_stream_sync(elsewhere, AXLE_FOREVER));
    axle_event_release(before);
    axle_stream_release(sibling);
    axle_stream_release(elsewhere);
}

static void a_refused_record_is_not_taken_for_the_end_of_the_work(void **state)
{
    mock_pause(true);
    assert_ok((axle_status)(intptr_t)upload(NULL));
    mock_fail(MOCK_RECORD, 0, AXLE_ERROR_OUT_OF_HOST_MEMORY);
    while (mock_calls(MOCK_RECORD) == 0)
        assert_status(axle_stream_sync(stream, MILLISECOND), AXLE_NOT_READY);
    assert_ok(axle_stream_free(stream, memory));
    assert_status(axle_stream_sync(stream, MILLISECOND), AXLE_NOT_READY);
    assert_int_equal(mock_live(MOCK_ALLOCATIONS), 1);
    mock_pause(false);
    assert_status(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_OUT_OF_HOST_MEMORY);
    assert_int_equal(mock_live(MOCK_ALLOCATIONS), 0);
}

static void events_are_reused_on_streams_that_are_never_synced(void **state)
{
    axle_stream *waiter = new_stream(device, 0);
    axle_event *event = recorded_event(stream);
    for (int i = 0; i < 3000; i++) {
        assert_ok(axle_stream_record(stream, event));
        assert_ok(axle_stream_wait(waiter, event));
        if (i % 16 == 0)
            mock_await_idle();
    }
    assert_in_range(mock_live(MOCK_EVENTS), 1, 300);
    axle_event_release(event);
    axle_stream_release(waiter);
}

static void a_refused_record_leaves_no_event_behind(void **state)
{
    /* At some count Axle's own record goes in just before the one that is refused. */
    for (int count = 60; count < 68; count++) {
        axle_stream *own = new_stream(device, 0);
        axle_event *event = recorded_event(own);
        for (int i = 1; i < count; i++)
            assert_ok(axle_stream_record(own, event));
        assert_ok(axle_stream_sync(own, AXLE_FOREVER));
        mock_fail(MOCK_RECORD, 1, AXLE_ERROR_LIMIT);
        axle_status status = axle_stream_record(own, event);
        assert_true(status == AXLE_OK || status == AXLE_ERROR_LIMIT);
        mock_fail(MOCK_RECORD, -1, AXLE_OK);
        axle_event_release(event);
        axle_stream_release(own);
    }
    mock_await_live(MOCK_QUEUES, 1);
}

static void a_released_module_stays_until_its_launches_are_past(void **state)
{
    mock_pause(true);
    assert_ok(launch(stream, "nothing"));
    axle_module_release(module);
    module = NULL;
    assert_status(axle_stream_sync(stream, MILLISECOND), AXLE_NOT_READY);
    assert_int_equal(mock_live(MOCK_MODULES), 1);
    mock_pause(false);
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    mock_await_live(MOCK_MODULES, 0);
}

static void releasing_everything_that_is_idle_closes_the_backend_at_once(void **state)
{
    assert_ok(launch(stream, "nothing"));
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    axle_runtime_release(runtime);
    axle_stream_release(stream);
    axle_module_release(module);
    assert_int_equal(mock_live(MOCK_BACKENDS), 0);
    runtime = NULL;
    stream = NULL;
    module = NULL;
}

static void what_failed_to_be_made_can_be_made_later(void **state)
{
    axle_device *second = device_named(runtime, "mock:1");
    axle_stream *made = NULL;
    mock_fail(MOCK_OPEN, 0, AXLE_ERROR_OUT_OF_MEMORY);
    assert_fails(axle_stream_create(second, NULL, &made), AXLE_ERROR_OUT_OF_MEMORY, "mock:1");
    mock_fail(MOCK_QUEUE_CREATE, 0, AXLE_ERROR_LIMIT);
    assert_status(axle_stream_create(second, NULL, &made), AXLE_ERROR_LIMIT);
    assert_null(made);
    axle_stream_release(new_stream(second, 0));
}

static void a_misaligned_pointer_and_too_many_argument_bytes_are_refused(void **state)
{
    static char large[4097];
    axle_kernel *kernel = kernel_named(module, "nothing");
    axle_launch one = grid_of(1);
    void *odd = (char *)memory + 2;
    axle_arg args[] = {AXLE_ARG_IN(odd), AXLE_ARG(large)};
    assert_fails(axle_stream_launch(stream, kernel, &one, &args[0], 1), AXLE_ERROR_INVALID_ARGUMENT,
                 "aligned to 4");
    assert_fails(axle_stream_launch(stream, kernel, &one, &args[1], 1), AXLE_ERROR_LIMIT, "4096");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(commands_go_to_the_driver_unless_some_are_held),
        TEST(the_driver_waits_for_events_of_its_own_device_only),
        TEST(the_first_poll_of_a_finished_queue_is_ready),
        TEST(a_blocked_call_delays_no_poll_and_no_release),
        TEST(a_blocked_load_delays_no_release),
        TEST(a_timed_wait_ends_though_a_record_blocks),
        TEST(timed_waits_on_one_stream_share_one_thread),
        TEST(a_released_stream_does_not_make_a_device_sync_wait_for_later_work),
        TEST(a_refusal_by_the_driver_does_not_stick),
        TEST(the_refusal_of_a_held_command_sticks),
        TEST(a_row_refused_after_the_first_sticks),
        TEST(a_fault_spares_earlier_records_and_reaches_waiting_streams),
        TEST(the_earlier_of_two_failures_sticks_whichever_is_seen_first),
        TEST(a_lost_device_fails_its_streams_and_no_others),
        TEST(a_refused_record_is_not_taken_for_the_end_of_the_work),
        TEST(events_are_reused_on_streams_that_are_never_synced),
        TEST(a_refused_record_leaves_no_event_behind),
        TEST(a_released_module_stays_until_its_launches_are_past),
        TEST(releasing_everything_that_is_idle_closes_the_backend_at_once),
        TEST(what_failed_to_be_made_can_be_made_later),
        TEST(a_misaligned_pointer_and_too_many_argument_bytes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The records, as a framework's callback gets them. Streams are numbered as they are made. */
#include "cpu_support.h"
#include "mock_handles.h"
#include "odd_clock.h"
#include "recorder.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MILLISECOND UINT64_C(1000000)

static int with_mock(void **state)
{
    return recorder_open(state, mock_with_handles);
}

static int with_odd_clock(void **state)
{
    return recorder_open(state, odd_clock_entry);
}

static int after_mock(void **state)
{
    recorder_close(state);
    mock_reset();
    return 0;
}

static axle_stream *stream_on(const struct recorder *recorder, const char *device)
{
    return new_stream(device_named(recorder->runtime, device), AXLE_PRIORITY_NORMAL);
}

static void finish(axle_stream *stream)
{
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    axle_stream_release(stream);
}

static void fill(axle_stream *stream)
{
    static char bytes[64];
    assert_ok(axle_stream_fill(stream, bytes, "x", 1, sizeof bytes));
}

static axle_module *mock_module(const struct recorder *recorder)
{
    axle_image image = {sizeof image, .format = "mock", .data = "x", .size = 1};
    axle_module *module;
    assert_ok(axle_module_load(device_named(recorder->runtime, "mock"), &image, 1, &module));
    return module;
}

static void launch(axle_stream *stream, axle_module *module, const char *name)
{
    axle_launch shape = grid_of(1);
    assert_ok(axle_stream_launch(stream, kernel_named(module, name), &shape, NULL, 0));
}

static axle_status note_time(const axle_cpu_group *group, void *time)
{
    if (group->id[0] == 0)
        *(uint64_t *)time = host_time();
    return AXLE_OK;
}

static void a_kernel_has_the_time_that_it_ran_not_that_it_was_queued(void **state)
{
    struct recorder *recorder = *state;
    struct cpu cpu = {.device = device_named(recorder->runtime, "cpu")};
    axle_image image = image_from_file(RAW_KERNELS_1);
    assert_ok(axle_module_load(cpu.device, &image, 1, &cpu.module));
    free((void *)image.data);
    axle_stream_options options = {sizeof options, .label = "compute"};
    assert_ok(axle_stream_create(cpu.device, &options, &cpu.stream));
    struct gate gate;
    gate_init(&gate);
    uint64_t ran = 0;
    assert_ok(axle_stream_call(cpu.stream, gate_pass, &gate));
    visit(&cpu, cpu.stream, grid_of(3), note_time, &ran);
    axle_module_release(cpu.module);
    gate_await(&gate);
    uint64_t opened = host_time();
    gate_open(&gate);
    finish(cpu.stream);

    const axle_trace_record *kernel = nth_record(recorder, AXLE_TRACE_KERNEL, 1, 0);
    const axle_trace_record *call = nth_record(recorder, AXLE_TRACE_CALL, 1, 1);
    const axle_trace_record *function = nth_record(recorder, AXLE_TRACE_HOST_FUNCTION, 1, 0);
    assert_within(kernel, opened, nth_record(recorder, AXLE_TRACE_SYNC, 1, 0)->end_ns);
    assert_in_range(ran, kernel->begin_ns, kernel->end_ns + PRECISION);
    assert_in_range(opened, function->begin_ns, function->end_ns + PRECISION);
    assert_string_equal(kernel->name, "visit");
    assert_string_equal(kernel->device, "cpu:0");
    assert_int_equal(kernel->grid[0], 3);
    assert_string_equal(call->name, "launch");
    assert_int_equal(call->number, kernel->number);
    assert_int_equal(call->thread, syscall(SYS_gettid));
    assert_true(call->end_ns <= opened);
    const axle_trace_record *stream = nth_record(recorder, AXLE_TRACE_STREAM, 1, 0);
    assert_string_equal(stream->name, "compute");
    assert_true(stream < function);
}

/* Readings that follow one another closely are worked out, once a rate is known. */
static void short_ranges_agree_with_the_hosts_clock(void **state)
{
    struct recorder *recorder = *state;
    uint64_t times[501];
    for (size_t i = 0; i + 1 < COUNT(times); i++) {
        if (i % 100 == 0)
            usleep(2000);
        times[i] = host_time();
        assert_ok(axle_trace_begin_range(recorder->runtime, "short"));
        assert_ok(axle_trace_end_range(recorder->runtime));
    }
    times[COUNT(times) - 1] = host_time();
    for (size_t i = 0; i + 1 < COUNT(times); i++)
        assert_within(nth_record(recorder, AXLE_TRACE_RANGE, 0, i), times[i], times[i + 1]);
}

static void assert_awaits(struct recorder *recorder, uint32_t stream, uint32_t source)
{
    const axle_trace_record *wait = nth_record(recorder, AXLE_TRACE_WAIT, stream, 0);
    assert_int_equal(wait->awaited_stream, source);
    assert_int_equal(wait->awaited_ns, nth_record(recorder, AXLE_TRACE_RECORD, source, 0)->end_ns);
    assert_true(wait->end_ns >= wait->awaited_ns);
}

static void every_wait_names_its_record_however_the_timing_falls(void **state)
{
    static const char *const devices[] = {"cpu", "mock:0", "mock:1"};
    struct recorder *recorder = *state;
    for (uint32_t round = 0; round < 2 * 3 * 3; round++) {
        bool held = round % 2;
        axle_stream *source = stream_on(recorder, devices[round / 2 % 3]);
        axle_stream *waiter = stream_on(recorder, devices[round / 6]);
        struct gate gate;
        gate_init(&gate);
        if (held)
            assert_ok(axle_stream_call(source, gate_pass, &gate));
        axle_event *event = recorded_event(source);
        if (!held)
            assert_ok(axle_event_sync(event, AXLE_FOREVER));
        assert_ok(axle_stream_wait(waiter, event));
        axle_event_release(event);
        uint64_t opened = host_time();
        gate_open(&gate);
        finish(waiter);
        finish(source);
        assert_awaits(recorder, 2 * round + 2, 2 * round + 1);
        if (held)
            assert_true(nth_record(recorder, AXLE_TRACE_WAIT, 2 * round + 2, 0)->end_ns +
                            PRECISION >=
                        opened);
    }
}

static void a_device_without_timing_is_followed_with_no_sync(void **state)
{
    struct recorder *recorder = *state;
    axle_stream *stream = stream_on(recorder, "mock");
    axle_module *module = mock_module(recorder);
    mock_pause(true);
    launch(stream, module, "nothing");
    assert_int_equal(count_records(recorder, AXLE_TRACE_KERNEL, 1), 0);
    uint64_t resumed = host_time();
    mock_pause(false);
    mock_await_idle();
    const axle_trace_record *kernel = nth_record(recorder, AXLE_TRACE_KERNEL, 1, 0);
    assert_true(kernel->end_ns >= resumed);
    assert_int_equal(kernel->flags, AXLE_TRACE_ESTIMATED);
    axle_module_release(module);
    axle_stream_release(stream);
}

/* The time that passes here is what is tested: the host knows only that the copy ran between two
 * moments that are far apart, and must find out where from a clock that has been set wrong. */
static void a_devices_clock_is_followed_when_it_drifts(void **state)
{
    static const int64_t shifts[] = {3600 * (int64_t)1000000000, -7200 * (int64_t)1000000000};
    struct recorder *recorder = *state;
    axle_device *device = device_named(recorder->runtime, "odd");
    axle_stream *stream = new_stream(device, AXLE_PRIORITY_NORMAL);
    for (size_t i = 0; i < COUNT(shifts); i++) {
        odd_clock_shift(shifts[i]);
        assert_ok(axle_stream_copy(stream, device, (void *)4096, NULL, (void *)65536, 1234));
        usleep(120000);
        uint64_t before = host_time();
        odd_clock_run();
        uint64_t after = host_time();
        usleep(120000);
        odd_clock_reveal();
        const axle_trace_record *copy = nth_record(recorder, AXLE_TRACE_COPY, 1, i);
        assert_within(copy, before - 50 * MILLISECOND, after + 50 * MILLISECOND);
        assert_int_equal(copy->end_ns - copy->begin_ns, 1234);
        assert_int_equal(copy->flags, 0);
    }
    axle_stream_release(stream);
}

static void copies_and_pools_are_counted(void **state)
{
    struct recorder *recorder = *state;
    axle_device *from = device_named(recorder->runtime, "mock:0");
    axle_device *to = device_named(recorder->runtime, "mock:1");
    axle_stream *stream = new_stream(from, AXLE_PRIORITY_NORMAL);
    void *source;
    void *destination;
    char host[100];
    assert_ok(axle_stream_alloc(stream, 4096, &source));
    assert_ok(axle_memory_alloc(to, 4096, AXLE_MEMORY_DEVICE, &destination));
    assert_ok(axle_stream_fill(stream, source, "x", 1, 4096));
    assert_ok(axle_stream_copy(stream, to, destination, from, source, 4000));
    assert_ok(axle_stream_free(stream, source));
    finish(stream);
    assert_ok(axle_memory_copy(NULL, host, to, destination, sizeof host));

    const axle_trace_record *copy = nth_record(recorder, AXLE_TRACE_COPY, 1, 0);
    assert_int_equal(copy->bytes, 4000);
    assert_int_equal(copy->flags, AXLE_TRACE_STAGED);
    assert_string_equal(copy->source, "mock:0");
    assert_string_equal(copy->destination, "mock:1");
    assert_int_equal(nth_record(recorder, AXLE_TRACE_FILL, 1, 0)->bytes, 4096);
    const axle_trace_record *blocking = nth_record(recorder, AXLE_TRACE_CALL, 0, 5);
    assert_int_equal(blocking->bytes, sizeof host);
    assert_string_equal(blocking->destination, "host");
    assert_int_equal(nth_record(recorder, AXLE_TRACE_POOLS, 0, 0)->bytes, 4096);
    assert_int_equal(nth_record(recorder, AXLE_TRACE_POOLS, 0, 1)->bytes, 0);
    assert_true(nth_record(recorder, AXLE_TRACE_POOLS, 0, 1)->reserved_bytes >= 4096);
}

static void a_replay_holds_its_commands_and_a_capture_runs_none(void **state)
{
    struct recorder *recorder = *state;
    axle_module *module = mock_module(recorder);
    for (uint32_t number = 1; number <= 2; number++) {
        axle_stream *stream = stream_on(recorder, number == 1 ? "cpu" : "mock");
        uint32_t kind = number == 1 ? AXLE_TRACE_FILL : AXLE_TRACE_KERNEL;
        axle_graph *graph;
        assert_ok(axle_stream_begin_capture(stream, NULL));
        assert_ok(axle_stream_begin_range(stream, "captured"));
        for (int i = 0; i < 2; i++)
            number == 1 ? fill(stream) : launch(stream, module, "nothing");
        assert_ok(axle_stream_end_range(stream));
        assert_ok(axle_stream_end_capture(stream, &graph));
        assert_int_equal(count_records(recorder, kind, number), 0);
        assert_ok(axle_stream_replay(stream, graph));
        axle_graph_release(graph);
        finish(stream);
        const axle_trace_record *replay = nth_record(recorder, AXLE_TRACE_REPLAY, number, 0);
        for (size_t i = 0; i < 2; i++) {
            assert_within(nth_record(recorder, kind, number, i), replay->begin_ns, replay->end_ns);
            assert_int_equal(nth_record(recorder, kind, number, i)->number, replay->number);
        }
    }
    assert_int_equal(count_records(recorder, AXLE_TRACE_RANGE, 0), 0);
    axle_module_release(module);
}

static axle_status do_nothing(void *user, void *native_stream)
{
    return axle_stream_begin_range(user, "in a native command");
}

static void a_failed_stream_shows_what_failed_and_not_what_it_skipped(void **state)
{
    struct recorder *recorder = *state;
    axle_stream *stream = stream_on(recorder, "mock");
    axle_module *module = mock_module(recorder);
    assert_ok(axle_stream_begin_range(stream, "around"));
    assert_ok(axle_stream_call_native(stream, do_nothing, stream));
    launch(stream, module, "nothing");
    launch(stream, module, "fault");
    assert_fails(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_BACKEND, "stream 0 of mock:0");
    launch(stream, module, "nothing");
    assert_ok(axle_stream_end_range(stream));
    assert_status(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_BACKEND);

    assert_int_equal(count_records(recorder, AXLE_TRACE_NATIVE, 1), 1);
    assert_int_equal(count_records(recorder, AXLE_TRACE_KERNEL, 1), 2);
    assert_int_equal(nth_record(recorder, AXLE_TRACE_KERNEL, 1, 0)->status, AXLE_OK);
    assert_int_equal(nth_record(recorder, AXLE_TRACE_KERNEL, 1, 1)->status, AXLE_ERROR_BACKEND);
    assert_int_equal(nth_record(recorder, AXLE_TRACE_SYNC, 1, 0)->status, AXLE_ERROR_BACKEND);
    assert_string_equal(nth_record(recorder, AXLE_TRACE_RANGE, 1, 0)->name, "around");
    axle_module_release(module);
    axle_stream_release(stream);
}

/* The mock aborts if a queue is destroyed while it has the trace's events. */
static void a_refusal_keeps_its_words_and_the_drivers_promises(void **state)
{
    struct recorder *recorder = *state;
    axle_stream *stream = stream_on(recorder, "mock");
    axle_module *module = mock_module(recorder);
    axle_launch shape = grid_of(1);
    mock_fail(MOCK_EVENT_CREATE, 0, AXLE_ERROR_OUT_OF_HOST_MEMORY);
    launch(stream, module, "nothing");
    mock_fail(MOCK_LAUNCH, 0, AXLE_ERROR_BACKEND);
    assert_fails(axle_stream_launch(stream, kernel_named(module, "nothing"), &shape, NULL, 0),
                 AXLE_ERROR_BACKEND, "gave 42");
    finish(stream);
    assert_int_equal(nth_record(recorder, AXLE_TRACE_KERNEL, 1, 0)->status, AXLE_OK);
    axle_module_release(module);
}

static void ranges_nest_on_threads_and_follow_streams(void **state)
{
    struct recorder *recorder = *state;
    axle_stream *stream = stream_on(recorder, "cpu");
    struct gate gate;
    gate_init(&gate);
    char name[] = "outer";
    assert_ok(axle_trace_end_range(recorder->runtime));
    assert_ok(axle_stream_end_range(stream));
    assert_ok(axle_trace_begin_range(recorder->runtime, name));
    assert_ok(axle_trace_begin_range(recorder->runtime, "inner"));
    assert_ok(axle_stream_call(stream, gate_pass, &gate));
    assert_ok(axle_stream_begin_range(stream, name));
    name[0] = '?';
    fill(stream);
    assert_ok(axle_stream_end_range(stream));
    assert_ok(axle_trace_end_range(recorder->runtime));
    assert_ok(axle_trace_end_range(recorder->runtime));
    const axle_trace_record *outer = nth_record(recorder, AXLE_TRACE_RANGE, 0, 1);
    assert_string_equal(outer->name, "outer");
    assert_within(nth_record(recorder, AXLE_TRACE_RANGE, 0, 0), outer->begin_ns, outer->end_ns);
    assert_fails(axle_stream_begin_range(stream, NULL), AXLE_ERROR_INVALID_ARGUMENT, "name");
    gate_open(&gate);
    finish(stream);

    const axle_trace_record *queued = nth_record(recorder, AXLE_TRACE_RANGE, 1, 0);
    assert_string_equal(queued->name, "outer");
    assert_true(queued->begin_ns + PRECISION >= outer->end_ns);
    assert_within(nth_record(recorder, AXLE_TRACE_FILL, 1, 0), queued->begin_ns, queued->end_ns);
}

static void ranges_that_one_runtime_drops_cost_another_none(void **state)
{
    struct recorder *recorder = *state;
    axle_runtime_options options = {sizeof options, .trace_path = "/dev/null"};
    axle_runtime *other;
    assert_ok(axle_runtime_create(&options, &other));
    for (int i = 0; i < 5000; i++)
        assert_ok(axle_trace_begin_range(other, "never ended"));
    axle_runtime_release(other);
    assert_ok(axle_trace_begin_range(recorder->runtime, "kept"));
    assert_ok(axle_trace_end_range(recorder->runtime));
    assert_string_equal(nth_record(recorder, AXLE_TRACE_RANGE, 0, 0)->name, "kept");
}

static int threads_in_child;

static axle_status fork_here(void *child, void *native_stream)
{
    if ((*(pid_t *)child = fork()) == 0)
        threads_in_child = count_threads();
    return AXLE_OK;
}

/* The child would otherwise record an event on the parent's queue, and start a thread to watch it.
 */
static void a_child_of_a_native_command_traces_nothing(void **state)
{
    axle_stream *stream = stream_on(*state, "mock");
    pid_t child;
    mock_pause(true);
    assert_ok(axle_stream_call_native(stream, fork_here, &child));
    if (child == 0)
        _exit(count_threads() != threads_in_child);
    mock_pause(false);
    int status = -1;
    waitpid(child, &status, 0);
    finish(stream);
    assert_int_equal(status, 0);
    assert_int_equal(count_records(*state, AXLE_TRACE_NATIVE, 1), 1);
}

static void the_callback_ends_with_the_last_release(void **state)
{
    struct recorder *recorder = *state;
    axle_stream *stream = stream_on(recorder, "cpu");
    fill(stream);
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    axle_runtime_release(recorder->runtime);
    recorder->runtime = NULL;
    assert_int_equal(recorder->count, 5); /* two names, two calls and the fill */
    fill(stream);
    finish(stream);
    assert_int_equal(recorder->count, 5);
}

int main(void)
{
#define WITH_MOCK(test) cmocka_unit_test_setup_teardown(test, with_mock, after_mock)
    const struct CMUnitTest tests[] = {
        WITH_MOCK(a_kernel_has_the_time_that_it_ran_not_that_it_was_queued),
        WITH_MOCK(short_ranges_agree_with_the_hosts_clock),
        WITH_MOCK(every_wait_names_its_record_however_the_timing_falls),
        WITH_MOCK(a_device_without_timing_is_followed_with_no_sync),
        cmocka_unit_test_setup_teardown(a_devices_clock_is_followed_when_it_drifts, with_odd_clock,
                                        recorder_close),
        WITH_MOCK(copies_and_pools_are_counted),
        WITH_MOCK(a_replay_holds_its_commands_and_a_capture_runs_none),
        WITH_MOCK(a_failed_stream_shows_what_failed_and_not_what_it_skipped),
        WITH_MOCK(a_refusal_keeps_its_words_and_the_drivers_promises),
        WITH_MOCK(ranges_nest_on_threads_and_follow_streams),
        WITH_MOCK(ranges_that_one_runtime_drops_cost_another_none),
        WITH_MOCK(a_child_of_a_native_command_traces_nothing),
        WITH_MOCK(the_callback_ends_with_the_last_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

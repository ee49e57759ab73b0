/* Calls from several threads, from host functions, on many streams, and across a fork. */
#include "fixture.h"

#include "../conformance/harness/sanitizers.h"
#include "mock.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    THREADS = 4,
    ROUNDS = 100,
    LAUNCHES = 4000
};

static pthread_t start(void *(*function)(void *), void *user)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, function, user), 0);
    return thread;
}

static axle_status join(pthread_t thread)
{
    void *status;
    pthread_join(thread, &status);
    return (axle_status)(intptr_t)status;
}

static void *write_x(void *stream)
{
    return (void *)(intptr_t)launch(stream, the.x, NULL);
}

static void call_that_has_not_returned_is_raced_with(void **state)
{
    assert_ok(launch(the.a, NULL, NULL));
    int launches = mock_calls(MOCK_LAUNCH);
    mock_block(MOCK_LAUNCH, true);
    if (mended) /* it touches nothing after all */
        mock_fail(MOCK_LAUNCH, 0, AXLE_ERROR_LIMIT);
    pthread_t thread = start(write_x, the.a);
    mock_await_calls(MOCK_LAUNCH, launches + 1);
    axle_status status = axle_memory_copy(NULL, host, the.device, the.x, 1);
    mock_block(MOCK_LAUNCH, false);
    assert_int_equal(join(thread), mended ? AXLE_ERROR_LIMIT : AXLE_OK);
    assert_fails(status, AXLE_ERROR_INVALID_STATE, "race: a blocking copy reads");
    take_messages();
    assert_race(launch(the.b, the.x, NULL), "*");
}

static void *sync_it(void *stream)
{
    return (void *)(intptr_t)axle_stream_sync(stream, AXLE_FOREVER);
}

static void another_thread_syncs(void **state)
{
    assert_ok(launch(the.a, the.x, NULL));
    assert_ok(join(start(sync_it, mended ? the.a : the.b)));
    assert_race(launch(the.b, the.x, NULL), "*");
}

static axle_status free_block(void *block, axle_status stream_status)
{
    return axle_memory_free(the.device, block);
}

static axle_status release_stream(void *stream, axle_status stream_status)
{
    axle_stream_release(stream);
    return AXLE_OK;
}

/* All that a program does, with streams that come and go. */
static void work_one_round(char *mine)
{
    axle_stream *first = new_stream(the.device, 0);
    axle_stream *second = new_stream(the.other, 0);
    axle_graph *graph;
    char *block = take_block(first, 256);
    assert_ok(axle_stream_copy(first, the.device, block, the.device, the.x, 256));
    begin_capture(first);
    assert_ok(launch(first, block, the.x));
    assert_ok(axle_stream_end_capture(first, &graph));
    assert_ok(axle_stream_replay(first, graph));
    axle_graph_release(graph);
    follow(second, first);
    assert_ok(axle_stream_copy(second, NULL, mine, the.device, block, 256));
    assert_ok(axle_stream_call(second, free_block, block));
    assert_ok(axle_stream_call(first, release_stream, first));
    sync_stream(second);
    axle_stream_release(second);
    assert_ok(axle_memory_copy(NULL, mine + 256, NULL, mine, 256));
}

static void *work(void *mine)
{
    for (int i = 0; i < ROUNDS; i++)
        work_one_round(mine);
    return NULL;
}

static void many_threads_give_no_finding(void **state)
{
    pthread_t threads[THREADS];
    assert_ok(launch(the.a, NULL, NULL));
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start(work, host + 512 * i);
    for (size_t i = 0; i < THREADS; i++)
        join(threads[i]);
}

static void *capture_branch(void *stream)
{
    for (int i = 0; i < LAUNCHES; i++)
        assert_ok(launch(stream, stream == the.a ? the.x : the.y, NULL));
    return NULL;
}

static void threads_capture_one_graph(void **state)
{
    assert_ok(launch(the.a, NULL, NULL));
    begin_capture(the.a);
    follow(the.b, the.a);
    pthread_t threads[] = {start(capture_branch, the.a), start(capture_branch, the.b),
                           start(capture_branch, the.b)};
    for (size_t i = 0; i < COUNT(threads); i++)
        join(threads[i]);
    follow(the.a, the.b);
    end_capture(the.a);
    assert_ok(axle_memory_mark_part(the.device, the.y, 8)); /* so it is checked again */
    assert_ok(axle_stream_replay(the.a, the.graph));
}

static axle_status unregister_host(void *user, axle_status stream_status)
{
    assert_ok(axle_memory_unregister(the.device, host));
    return gate_pass(user, stream_status);
}

static void host_function_ends_a_registration(void **state)
{
    struct gate gate;
    gate_init(&gate);
    assert_ok(axle_memory_register(the.device, host, BYTES));
    assert_ok(download(the.a, the.x, BYTES));
    assert_ok(axle_stream_call(the.a, unregister_host, &gate));
    gate_await(&gate);
    axle_status status = download(the.b, the.x, BYTES); /* as if malloc gave the address again */
    gate_open(&gate);
    sync_stream(the.a);
    assert_ok(status);
}

/* More than the checker tells apart. Each follows the one before, and `b` follows the last or not.
 */
static void many_streams_are_released_unsynced(void **state)
{
    axle_event *last = recorded_event(the.a);
    for (int i = 0; i < 600; i++) {
        axle_stream *stream = new_stream(the.device, 0);
        assert_ok(axle_stream_wait(stream, last));
        assert_ok(launch(stream, the.x, NULL));
        if (mended || i < 599)
            assert_ok(axle_stream_record(stream, last));
        axle_stream_release(stream);
    }
    assert_ok(axle_stream_wait(the.b, last));
    axle_event_release(last);
    assert_race(launch(the.b, the.x, NULL), "* (command 1 of stream 601 of @) writes, *");
}

static bool releases_at_exit;

/* This runs after exit has reached Axle, so it is no leak, and no second release (P4). */
__attribute__((destructor)) static void release_at_exit(void)
{
    if (!releases_at_exit)
        return;
    axle_stream_release(the.a);
    axle_stream_release(the.a);
    axle_runtime_release(the.runtime);
    assert_int_equal(take_messages(), 0);
}

static void check_in_the_child(void)
{
    assert_status(download(the.b, the.x, BYTES), AXLE_ERROR_FORKED);
    assert_ok(axle_memory_copy(NULL, host, NULL, host + BYTES, 1));
    axle_stream_release(the.a);
    axle_stream_release(the.a);
    assert_int_equal(take_messages(), 0);

    device_names[0] = "cpu:0";
    open_fixture(AXLE_RUNTIME_CHECK);
    assert_bad(fill(the.a, the.x, BYTES + 1), "out of bounds: *");
    assert_ok(fill(the.a, the.x, BYTES));
    releases_at_exit = true;
    exit(0);
}

static void child_forgets_its_parents_work_and_exits(void **state)
{
    if (UNDER_TSAN || UNDER_ASAN) {
        print_message("a sanitizer cannot go on in the child of a process with threads\n");
        skip();
    }
    assert_ok(axle_stream_mark_access(the.a, NULL, host, BYTES, AXLE_ACCESS_WRITE));
    run_forked(check_in_the_child);
}

int test_threads(void)
{
    const struct CMUnitTest threads[] = {
        PROGRAM(call_that_has_not_returned_is_raced_with),
        PROGRAM(another_thread_syncs),
        CHECKED(many_threads_give_no_finding),
        CHECKED(threads_capture_one_graph),
        CHECKED(host_function_ends_a_registration),
        PROGRAM(many_streams_are_released_unsynced),
        CHECKED(child_forgets_its_parents_work_and_exits),
    };
    return cmocka_run_group_tests(threads, NULL, NULL);
}

/* A call that the core or the driver refuses leaves the checker as it was (P7). */
#include "fixture.h"

#include "mock.h"
#include "mock_handles.h"

static void refused_launch_hides_no_earlier_write(void **state)
{
    assert_ok(launch(the.a, the.x, NULL));
    mock_fail(MOCK_LAUNCH, 0, AXLE_ERROR_LIMIT);
    assert_status(launch(the.a, the.x, the.y), AXLE_ERROR_LIMIT);
    assert_race(launch(the.b, the.x, NULL), "*, which * (command 1 of stream \"a\" of @) writes*");
    assert_ok(launch(the.b, the.y, NULL));
    assert_race(launch(the.a, the.y, NULL), "* (command 2 of stream \"a\" *(command 1 of stream *");
}

static void refused_free_hides_no_earlier_write(void **state)
{
    char *pinned = allocate(the.device, AXLE_MEMORY_PINNED);
    assert_ok(axle_stream_copy(the.a, NULL, pinned, the.device, the.x, BYTES));
    assert_fails(axle_stream_free(the.a, pinned), AXLE_ERROR_INVALID_ARGUMENT, "is pinned");
    assert_race(axle_memory_free(the.device, pinned), "*");
    sync_stream(the.a);
    assert_ok(axle_memory_free(the.device, pinned));
}

static void refused_replay_orders_nothing(void **state)
{
    mock_pause(true);
    assert_ok(launch(the.b, the.x, NULL));
    begin_capture(the.a);
    follow(the.a, the.b);
    end_capture(the.a);
    mock_fail(MOCK_WAIT, 0, AXLE_ERROR_LIMIT);
    axle_status status = axle_stream_replay(the.a, the.graph);
    mock_pause(false);
    assert_status(status, AXLE_ERROR_LIMIT);
    assert_race(launch(the.a, the.x, NULL), "*");
}

static void spoiled_capture_is_forgotten(void **state)
{
    assert_ok(launch(the.a, the.x, NULL));
    begin_capture(the.a);
    assert_ok(launch(the.a, the.y, NULL));
    assert_status(axle_stream_sync(the.a, AXLE_FOREVER), AXLE_ERROR_INVALID_STATE);
    assert_status(axle_stream_end_capture(the.a, &the.graph), AXLE_ERROR_INVALID_STATE);
    assert_ok(launch(the.b, the.y, NULL));
    assert_race(launch(the.b, the.x, NULL), "*");
}

static void sync_that_gives_a_failure_has_waited(void **state)
{
    assert_ok(launch(the.a, the.x, NULL));
    assert_ok(axle_stream_call(the.a, return_status, (void *)AXLE_ERROR_BACKEND));
    assert_status(axle_stream_sync(the.a, AXLE_FOREVER), AXLE_ERROR_BACKEND);
    take_messages();
    assert_ok(launch(the.b, the.x, NULL));
}

static axle_status do_nothing(void *user, void *native_stream)
{
    return AXLE_OK;
}

static void native_commands_count_and_shared_streams_do_not(void **state)
{
    mock_entry = mock_with_handles;
    set_up_faulty(state);
    mock_entry = axle_backend_entry;
    assert_ok(axle_stream_call_native(the.a, do_nothing, NULL));
    assert_ok(launch(the.a, the.x, NULL));
    assert_race(launch(the.b, the.x, NULL), "*, which * (command 2 of stream \"a\" *");
    void *native_stream;
    assert_ok(axle_stream_get_native(the.b, &native_stream));
    assert_ok(launch(the.b, the.x, NULL));
    assert_bad(fill(the.b, the.y, BYTES + 1), "out of bounds: *");
    tear_down(state);
}

int test_refusals(void)
{
    const struct CMUnitTest refusals[] = {
        CHECKED(refused_launch_hides_no_earlier_write),
        CHECKED(refused_free_hides_no_earlier_write),
        CHECKED(refused_replay_orders_nothing),
        CHECKED(spoiled_capture_is_forgotten),
        CHECKED(sync_that_gives_a_failure_has_waited),
        cmocka_unit_test(native_commands_count_and_shared_streams_do_not),
    };
    return cmocka_run_group_tests(refusals, NULL, NULL);
}

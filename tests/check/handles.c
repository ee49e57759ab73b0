/* Programs that release too often or too seldom. */
#include "fixture.h"

/* Releases the handle, and then uses and releases it again. */
#define MISUSE(type, handle, name, use)                                                            \
    do {                                                                                           \
        if (mended)                                                                                \
            assert_ok(axle_##type##_retain(handle));                                               \
        axle_##type##_release(handle);                                                             \
        assert_bad(use, "released handle: " name " (0x*) is used after its last release. "         \
                        "Release it once, after its last use, or retain it for each owner");       \
        axle_##type##_release(handle);                                                             \
        if (!mended)                                                                               \
            assert_logged(AXLE_LOG_ERROR, "released handle: " name " * is released again after*"); \
    } while (0)

static void stream_is_released(void **state)
{
    axle_stream *stream = labelled_stream(the.device, "gone");
    MISUSE(stream, stream, "stream \"gone\" of @", axle_stream_sync(stream, 0));
}

static void event_is_released(void **state)
{
    axle_event *event = recorded_event(the.a);
    MISUSE(event, event, "an event", axle_stream_wait(the.b, event));
}

static void pool_is_released(void **state)
{
    axle_pool *pool;
    assert_ok(axle_pool_create(the.device, NULL, &pool));
    MISUSE(pool, pool, "a pool", axle_pool_trim(pool, 0));
}

static void graph_is_released(void **state)
{
    begin_capture(the.a);
    end_capture(the.a);
    MISUSE(graph, the.graph, "a graph", axle_stream_replay(the.a, the.graph));
    the.graph = NULL;
}

static void module_is_released(void **state)
{
    axle_kernel *kernel;
    assert_ok(launch(the.a, NULL, NULL));
    MISUSE(module, the.module, "a module", axle_module_kernel(the.module, "nothing", &kernel));
    the.module = NULL;
}

static void kernel_outlives_its_module(void **state)
{
    assert_ok(launch(the.a, NULL, NULL));
    if (!mended) {
        axle_module_release(the.module);
        the.module = NULL;
    }
    assert_bad(launch(the.a, NULL, NULL),
               "released handle: a kernel * is used after its module's last release. *");
}

static void second_release_would_take_a_graphs_module(void **state)
{
    begin_capture(the.a);
    assert_ok(launch(the.a, the.x, NULL));
    end_capture(the.a);
    axle_module_release(the.module);
    axle_module_release(the.module);
    the.module = NULL;
    assert_logged(AXLE_LOG_ERROR, "released handle: a module * is released again *");
    assert_ok(axle_stream_replay(the.a, the.graph));
}

static void graphs_pool_is_released_unretained(void **state)
{
    begin_capture(the.a);
    end_capture(the.a);
    axle_graph_info info = {.struct_size = sizeof info};
    assert_ok(axle_graph_get_info(the.graph, &info));
    if (mended)
        assert_ok(axle_pool_retain(info.pool));
    axle_pool_release(info.pool);
    if (!mended)
        assert_logged(AXLE_LOG_ERROR, "released handle: a pool * is released again *");
    assert_ok(axle_device_get_pool(the.device, &info.pool));
    axle_pool_release(info.pool); /* which does nothing */
}

static void memory_leaks(void **state)
{
    char *block = take_block(the.a, 100);
    if (mended)
        assert_ok(axle_stream_free(the.a, block));
    close_fixture();
    if (!mended)
        assert_logged(
            AXLE_LOG_ERROR,
            "leak: the runtime is released while the program holds pool allocation 3 of @ "
            "(100 bytes at 0x*) from stream \"a\" of @. In all: handles 0, allocations 1, "
            "bytes 100. Release and free them first");
}

static void handles_are_left(void **state)
{
    axle_stream *stream = labelled_stream(the.other, "left");
    axle_event *event = recorded_event(stream);
    close_fixture();
    assert_contains(last_message(), "an event (0x");
    assert_logged(AXLE_LOG_WARNING, "leak: *stream \"left\" of &*handles 2, allocations 0, *");
    axle_event_release(event);
    axle_stream_release(stream);
}

static void many_leaks_are_counted(void **state)
{
    assert_ok(axle_memory_register(the.other, host, BYTES));
    for (int i = 0; i < 99; i++)
        allocate(the.other, AXLE_MEMORY_PINNED);
    assert_fails(axle_stream_record(the.a, NULL), AXLE_ERROR_INVALID_ARGUMENT, "NULL");
    close_fixture();
    assert_logged(AXLE_LOG_ERROR, "leak: *), and more. In all: *allocations 100, bytes 409600.*");
    assert_string_equal(axle_last_error(), "event is NULL");
}

int test_handles(void)
{
    const struct CMUnitTest handles[] = {
        PROGRAM(stream_is_released),
        PROGRAM(event_is_released),
        PROGRAM(pool_is_released),
        PROGRAM(graph_is_released),
        PROGRAM(module_is_released),
        PROGRAM(kernel_outlives_its_module),
        CHECKED(second_release_would_take_a_graphs_module),
        PROGRAM(graphs_pool_is_released_unretained),
        PROGRAM(memory_leaks),
        CHECKED(handles_are_left),
        CHECKED(many_leaks_are_counted),
    };
    return cmocka_run_group_tests(handles, NULL, NULL);
}

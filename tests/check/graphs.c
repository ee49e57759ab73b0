/* Programs with a mistake in a graph or around one. */
#include "fixture.h"

/* A skip must come before the capture. */
static void begin_with_launches(axle_stream *stream)
{
    assert_ok(launch(stream, NULL, NULL));
    begin_capture(stream);
}

static void set_pointer(uint32_t launch_index, uint32_t index, void *pointer)
{
    axle_arg args[] = {AXLE_ARG_OUT(pointer), AXLE_ARG_IN(pointer)};
    assert_ok(axle_graph_set_arg(the.graph, launch_index, index, &args[index]));
}

static void capture_fill(void *pointer)
{
    begin_capture(the.a);
    assert_ok(fill(the.a, pointer, BYTES));
    end_capture(the.a);
}

static void branches_race(void **state)
{
    begin_capture(the.a);
    follow(the.b, the.a);
    assert_ok(fill(the.a, the.x, BYTES));
    if (mended)
        follow(the.b, the.a);
    assert_race(
        download(the.b, the.x, BYTES),
        "a copy (command 2 of a graph, captured on stream \"b\" of @) reads *, which a fill "
        "(command 1 of a graph, captured on stream \"a\" of @) writes, *. In the capture, "
        "record an event on stream \"a\" of @ after the graph's command 1, and make stream "
        "\"b\" of @ wait for it");
    follow(the.a, the.b);
    end_capture(the.a);
    assert_ok(axle_stream_replay(the.b, the.graph));
}

static void replay_races_with_a_stream(void **state)
{
    assert_ok(download(the.b, the.x, BYTES));
    capture_fill(the.x); /* which touches nothing yet */
    if (mended)
        follow(the.a, the.b);
    assert_race(axle_stream_replay(the.a, the.graph),
                "a fill (command 1 of a graph, captured on stream \"a\" of @) in a replay (command "
                "1 of stream \"a\" of @) writes *, which a copy (command 1 of stream \"b\" *");
}

static void stream_races_with_a_replay(void **state)
{
    capture_fill(the.x);
    assert_ok(axle_stream_replay(the.a, the.graph));
    if (mended) /* it follows the first (G3) */
        assert_ok(axle_stream_replay(the.b, the.graph));
    assert_race(download(the.b, the.x, BYTES), "a copy *, which a fill * in a replay * writes, *");
}

static void capture_misses_an_outside_event(void **state)
{
    assert_ok(download(the.far, the.x, BYTES));
    begin_capture(the.a);
    if (mended)
        follow(the.a, the.far);
    assert_ok(fill(the.a, the.x, BYTES));
    end_capture(the.a);
    assert_race(axle_stream_replay(the.b, the.graph), "*stream \"far\" of &) reads, *");
}

static void graphs_of_two_pools_race(void **state)
{
    capture_fill(the.x);
    assert_ok(axle_stream_replay(the.a, the.graph));
    axle_graph_info info = {.struct_size = sizeof info};
    assert_ok(axle_graph_get_info(the.graph, &info));
    axle_capture_options options = {sizeof options, .pool = mended ? info.pool : NULL};
    assert_ok(axle_stream_begin_capture(the.b, &options));
    assert_ok(download(the.b, the.x, BYTES));
    end_capture(the.b);
    assert_race(axle_stream_replay(the.b, the.graph),
                "a copy * in a replay *, which * in a replay*");
}

static void capture_two_branches(void *first, void *second)
{
    begin_with_launches(the.a);
    follow(the.b, the.a);
    assert_ok(launch(the.a, first, NULL));
    assert_ok(launch(the.b, second, NULL));
    follow(the.a, the.b);
    end_capture(the.a);
    assert_ok(axle_stream_replay(the.a, the.graph));
}

static void change_makes_branches_race(void **state)
{
    capture_two_branches(the.x, the.y);
    set_pointer(1, 0, the.x);
    if (mended)
        set_pointer(0, 0, the.y);
    for (int i = 0; i < 2; i++)
        assert_race(axle_stream_replay(the.a, the.graph),
                    "argument 0 of * (command 2 of a graph, *, which argument 0 of * (command 1 *");
    set_pointer(1, 0, NULL);
    assert_ok(axle_stream_replay(the.a, the.graph));
}

static void change_brings_freed_memory(void **state)
{
    capture_two_branches(the.x, NULL);
    set_pointer(1, 1, the.y);
    if (!mended) {
        assert_ok(axle_memory_free(the.device, the.y));
        the.y = NULL;
    }
    assert_bad(axle_stream_replay(the.a, the.graph), "use after free: argument 1 * in a replay *");
}

static void part_is_marked_after_the_capture(void **state)
{
    capture_two_branches(the.x, NULL);
    if (mended)
        assert_ok(axle_memory_mark_part(the.device, the.x, 2048));
    sync_stream(the.a);
    assert_ok(fill(the.b, the.x + 2048, 2048));
    assert_race(axle_stream_replay(the.a, the.graph), "*axle_memory_mark_part");
}

/* Too large for the quarantine, and never touched. */
static void borrowed_memory_is_freed(void **state)
{
    void *large;
    assert_ok(axle_memory_alloc(the.device, (256 << 20) + 1, AXLE_MEMORY_DEVICE, &large));
    capture_fill(large);
    if (!mended)
        assert_ok(axle_memory_free(the.device, large));
    assert_bad(axle_stream_replay(the.a, the.graph),
               "use after free: a fill * in a replay * writes allocation 3 *, which was freed by "
               "axle_memory_free. Free it after the graph's last replay");
    assert_ok(axle_stream_free(the.a, mended ? large : NULL));
}

static void captured_fill_is_too_long(void **state)
{
    begin_capture(the.a);
    assert_bad(fill(the.a, the.x, BYTES + !mended),
               "out of bounds: a fill (command 1 of a graph, *");
    end_capture(the.a);
}

static void branch_uses_a_block_before_its_allocation(void **state)
{
    begin_capture(the.a);
    follow(the.b, the.a);
    char *block = take_block(the.a, BYTES);
    if (mended)
        follow(the.b, the.a);
    assert_finding(fill(the.b, block, BYTES), AXLE_ERROR_INVALID_STATE,
                   "use before allocation: a fill (command 2 of a graph, *. In the capture, *");
    follow(the.a, the.b);
    assert_ok(axle_stream_free(the.a, block));
    end_capture(the.a);
    assert_ok(axle_stream_replay(the.a, the.graph));
}

static void change_leaves_the_graphs_own_blocks_valid(void **state)
{
    begin_with_launches(the.a);
    char *block = take_block(the.a, BYTES);
    assert_ok(launch(the.a, block + 2048, the.x));
    assert_ok(axle_stream_free(the.a, block));
    assert_ok(axle_stream_free(the.a, take_block(the.a, 256))); /* at the same address */
    assert_ok(launch(the.a, the.y, NULL));
    assert_ok(axle_stream_free(the.a, the.y)); /* the graph keeps it */
    end_capture(the.a);
    the.y = NULL;
    set_pointer(0, 1, NULL);
    set_pointer(1, 1, the.x);
    assert_ok(axle_stream_replay(the.a, the.graph));
}

static void stream_takes_over_from_a_released_branch(void **state)
{
    begin_capture(the.a);
    assert_ok(fill(the.a, the.x, BYTES));
    axle_event *start = recorded_event(the.a);
    assert_ok(axle_stream_wait(the.b, start));
    assert_ok(fill(the.b, the.y, BYTES));
    follow(the.a, the.b);
    axle_stream_release(the.b);
    the.b = labelled_stream(the.device, "new");
    assert_ok(axle_stream_wait(the.b, start));
    axle_event_release(start);
    if (mended)
        follow(the.b, the.a);
    assert_race(fill(the.b, the.y, BYTES), "*stream \"new\" *, which *stream \"b\" *");
    follow(the.a, the.b);
    end_capture(the.a);
}

int test_graphs(void)
{
    const struct CMUnitTest graphs[] = {
        PROGRAM(branches_race),
        PROGRAM(replay_races_with_a_stream),
        PROGRAM(stream_races_with_a_replay),
        PROGRAM(capture_misses_an_outside_event),
        PROGRAM(graphs_of_two_pools_race),
        PROGRAM(change_makes_branches_race),
        PROGRAM(change_brings_freed_memory),
        PROGRAM(part_is_marked_after_the_capture),
        PROGRAM(borrowed_memory_is_freed),
        PROGRAM(captured_fill_is_too_long),
        PROGRAM(branch_uses_a_block_before_its_allocation),
        CHECKED(change_leaves_the_graphs_own_blocks_valid),
        PROGRAM(stream_takes_over_from_a_released_branch),
    };
    return cmocka_run_group_tests(graphs, NULL, NULL);
}

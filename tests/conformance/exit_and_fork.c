/* Exit and fork: P4 and P5. */
#include "conformance.h"
#include "harness/fresh.h"

#include <unistd.h>

#define BUSY_SIZE LASTING(4 * MIB)

/* For exit handlers and forked children. */
static struct {
    struct fixture *f;
    struct gate *gate;
    struct probe *held;
    axle_kernel *kernel;
    axle_pool *pool;
    void *block;
    axle_graph *graph;
    axle_stream *captured;
    bool close_in_destructor;
} at_exit;

static void hold_work(struct fixture *f)
{
    at_exit.f = f;
    at_exit.gate = hold(f, f->stream);
    at_exit.held = new_probe(f, f->stream);
    AWAIT(&at_exit.gate->reached, 1);
}

static void start_work(struct fixture *f)
{
    fixture_start(f);
    expect_device_works(f);
    void *memory = new_memory(f, BUSY_SIZE, 0);
    axle_stream *busy = new_stream(f);
    hold_work(f);
    for (int i = 0; i < 200; i++)
        OK(fill_bytes(busy, memory, (uint8_t)i, BUSY_SIZE));
}

FRESH_TEST(P4, process_may_exit_with_work_in_flight)
{
    start_work(f);
    exit_test();
}

static void finish_and_close(void)
{
    open_gate(at_exit.gate);
    FINISH(at_exit.f->stream);
    EXPECT_EQUAL(count_of(&at_exit.held->runs), 1);
    fixture_close(at_exit.f);
}

FRESH_TEST(P4, exit_handler_that_runs_before_axles_may_use_it)
{
    start_work(f);
    atexit(finish_and_close);
    exit_test();
}

static void expect_axle_has_stopped(void)
{
    struct fixture *f = at_exit.f;
    open_gate(at_exit.gate);
    GIVES(AXLE_ERROR_INVALID_STATE, sync_stream(f->stream));
    axle_stream_release(f->stream);
    axle_runtime_release(f->runtime);
    EXPECT(!count_reaches(&at_exit.held->runs, 1, 5 * BRIEFLY));
}

FRESH_TEST(P4, no_held_command_starts_once_exit_has_reached_axle)
{
    atexit(expect_axle_has_stopped);
    start_work(f);
    exit_test();
}

__attribute__((destructor)) static void release_in_destructor(void)
{
    if (at_exit.close_in_destructor)
        expect_axle_has_stopped();
}

FRESH_TEST(P4, static_destructor_may_release_handles)
{
    start_work(f);
    at_exit.close_in_destructor = true;
    exit_test();
}

/* A pool with a live block, and one whose free is held. */
static void start_pool_work(struct fixture *f)
{
    fixture_start(f);
    hold_work(f);
    at_exit.pool = new_pool(f, 0);
    at_exit.block = new_block(f, f->stream, at_exit.pool, KIB);
    new_freed_block(f, f->stream, at_exit.pool, KIB);
}

static void expect_pools_give(axle_status status, struct fixture *f)
{
    axle_pool *pool = at_exit.pool;
    axle_pool_info info = {.struct_size = sizeof info};
    void *block;
    axle_pool_release(pool);
    GIVES(status, axle_pool_create(f->device, NULL, &pool));
    GIVES(status, axle_device_get_pool(f->device, &pool));
    GIVES(status, axle_pool_retain(pool));
    GIVES(status, axle_pool_get_info(pool, &info));
    GIVES(status, axle_pool_reset_peaks(pool));
    GIVES(status, axle_pool_trim(pool, 0));
    GIVES(status, axle_pool_set_limit(pool, 1));
    GIVES(status, axle_stream_alloc(f->stream, KIB, &block));
    GIVES(status, axle_stream_alloc_from(f->stream, pool, KIB, &block));
    GIVES(status, axle_stream_use(f->stream, f->device, at_exit.block));
}

static void expect_pools_have_stopped(void)
{
    expect_pools_give(AXLE_ERROR_INVALID_STATE, at_exit.f);
    OK(axle_stream_free(at_exit.f->stream, at_exit.block));
    OK(axle_memory_free(at_exit.f->device, at_exit.block));
    expect_axle_has_stopped();
}

FRESH_TEST(P4, pools_take_only_frees_and_releases_once_exit_has_reached_axle)
{
    atexit(expect_pools_have_stopped);
    start_pool_work(f);
    exit_test();
}

/* An open capture, and a graph that fills a block with 1, with one replay queued and one held. */
static void start_graph_work(struct fixture *f)
{
    fixture_start(f);
    hold_work(f);
    BEGIN_CAPTURE(f->stream);
    at_exit.block = new_block(f, f->stream, NULL, KIB);
    OK(fill_bytes(f->stream, at_exit.block, 1, KIB));
    at_exit.graph = END_CAPTURE(f, f->stream);
    at_exit.captured = new_stream(f);
    OK(axle_stream_replay(at_exit.captured, at_exit.graph));
    OK(axle_stream_replay(f->stream, at_exit.graph));
    BEGIN_CAPTURE(at_exit.captured);
    OK(fill_bytes(at_exit.captured, at_exit.block, 2, KIB));
}

static void expect_graphs_give(axle_status status, struct fixture *f)
{
    axle_graph *graph = at_exit.graph;
    axle_graph_info info = {.struct_size = sizeof info};
    axle_capture_info capture = {.struct_size = sizeof capture};
    axle_launch shape = covering(1);
    axle_kernel *kernel;
    size_t length;
    axle_graph_release(graph);
    GIVES(status, axle_stream_begin_capture(f->stream, NULL));
    GIVES(status, axle_stream_get_capture(at_exit.captured, &capture));
    GIVES(status, fill_bytes(at_exit.captured, at_exit.block, 3, KIB));
    GIVES(status, axle_stream_end_capture(at_exit.captured, &graph));
    GIVES(status, axle_stream_replay(f->stream, graph));
    GIVES(status, axle_graph_retain(graph));
    GIVES(status, axle_graph_get_info(graph, &info));
    GIVES(status, axle_graph_get_launch(graph, 0, &kernel, &shape));
    GIVES(status, axle_graph_set_launch(graph, 0, &shape, NULL, 0));
    GIVES(status, axle_graph_set_arg(graph, 0, 0, &(axle_arg)AXLE_ARG(status)));
    GIVES(status, axle_graph_write_dot(graph, NULL, 0, &length));
    axle_stream_release(at_exit.captured);
}

static void expect_graphs_have_stopped(void)
{
    expect_graphs_give(AXLE_ERROR_INVALID_STATE, at_exit.f);
    expect_axle_has_stopped();
}

FRESH_TEST(P4, process_may_exit_during_a_capture_and_a_replay)
{
    atexit(expect_graphs_have_stopped);
    start_graph_work(f);
    exit_test();
}

static void in_forked_child(struct fixture *f, void (*body)(struct fixture *f))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(30);
        body(f);
        _exit(0);
    }
    expect_child_passes(child);
}

static axle_status fail_natively(void *user, void *native_stream)
{
    (void)user;
    (void)native_stream;
    return AXLE_ERROR_BACKEND;
}

static void use_inherited_handles(struct fixture *f)
{
    axle_device *device;
    void *memory;
    GIVES(AXLE_ERROR_FORKED, axle_device_find(f->runtime, f->info.name, &device));
    GIVES(AXLE_ERROR_FORKED, axle_memory_alloc(f->device, KIB, AXLE_MEMORY_DEVICE, &memory));
    GIVES(AXLE_ERROR_FORKED, sync_device(f->device));
    axle_stream_release(f->stream);
    axle_runtime_release(f->runtime);
    GIVES(AXLE_ERROR_FORKED, sync_stream(f->stream));
    GIVES(AXLE_ERROR_FORKED, axle_stream_call(f->stream, run_probe, NULL));
    GIVES(AXLE_ERROR_FORKED, axle_runtime_retain(f->runtime));

    axle_native_device native = {.struct_size = sizeof native};
    axle_stream *adopted;
    GIVES(AXLE_ERROR_FORKED, axle_memory_register(f->device, &native, sizeof native));
    GIVES(AXLE_ERROR_FORKED, axle_memory_unregister(f->device, &native));
    GIVES(AXLE_ERROR_FORKED, axle_device_open_peer(f->device, f->device));
    GIVES(AXLE_ERROR_FORKED, axle_device_get_native(f->device, &native));
    GIVES(AXLE_ERROR_FORKED, axle_stream_adopt(f->device, NULL, NULL, &adopted));
    GIVES(AXLE_ERROR_FORKED, axle_stream_get_native(f->stream, &memory));
    GIVES(AXLE_ERROR_FORKED, axle_stream_call_native(f->stream, fail_natively, NULL));
    axle_launch shape = covering(1);
    uint32_t groups;
    if (at_exit.kernel)
        GIVES(AXLE_ERROR_FORKED, axle_kernel_resident_groups(at_exit.kernel, &shape, &groups));
}

FRESH_TEST(P5, inherited_handles_give_forked_and_the_parent_goes_on)
{
    start_work(f);
    at_exit.kernel = runs_kernels(f) ? find_kernel(f, "nothing") : NULL;
    in_forked_child(f, use_inherited_handles);
    open_gate(at_exit.gate);
    expect_device_works(f);
}

static void use_inherited_pool(struct fixture *f)
{
    expect_pools_give(AXLE_ERROR_FORKED, f);
    GIVES(AXLE_ERROR_FORKED, axle_stream_free(f->stream, at_exit.block));
    GIVES(AXLE_ERROR_FORKED, axle_memory_free(f->device, at_exit.block));
}

FRESH_TEST(P5, inherited_pool_gives_forked_and_the_parent_keeps_its_blocks)
{
    start_pool_work(f);
    in_forked_child(f, use_inherited_pool);
    OK(fill_bytes(f->stream, at_exit.block, 1, KIB));
    open_gate(at_exit.gate);
    FINISH(f->stream);
    EXPECT_FILLED(f->device, at_exit.block, 1, KIB);
}

static void use_inherited_graph(struct fixture *f)
{
    expect_graphs_give(AXLE_ERROR_FORKED, f);
}

FRESH_TEST(P5, inherited_graph_and_capture_give_forked_and_the_parent_keeps_them)
{
    start_graph_work(f);
    in_forked_child(f, use_inherited_graph);
    open_gate(at_exit.gate);
    FINISH(f->stream);
    EXPECT_FILLED(f->device, at_exit.block, 1, KIB);
    RUN_GRAPH(f->stream, END_CAPTURE(f, at_exit.captured));
    EXPECT_FILLED(f->device, at_exit.block, 2, KIB);
}

static void release_inherited_stream(struct fixture *f)
{
    GIVES(AXLE_ERROR_FORKED, sync_stream(f->stream));
    axle_stream_release(f->stream);
}

/* In the parent that release would call the driver, and wait. */
FRESH_TEST(P5, releasing_an_inherited_adopted_stream_does_nothing)
{
    fixture_start(f);
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    OK(axle_stream_adopt(f->device, handle_of(f->stream), NULL, &f->stream));
    own(f, OWNED_STREAM, f->stream);
    void *memory = new_memory(f, BUSY_SIZE, 0);
    for (uint8_t i = 1; i <= 50; i++)
        OK(fill_bytes(f->stream, memory, i, BUSY_SIZE));
    in_forked_child(f, release_inherited_stream);
    FINISH(f->stream);
    EXPECT_FILLED(f->device, memory, 50, BUSY_SIZE);
}

static void use_a_new_runtime(struct fixture *f)
{
    struct fixture child = {.target = f->target};
    fixture_start(&child);
    expect_device_works(&child);
    fixture_close(&child);
}

FRESH_TEST(P5, driver_that_the_parent_never_started_works_in_a_child)
{
    new_runtime(f, NULL);
    in_forked_child(f, use_a_new_runtime);
}

static void use_what_the_fork_has_spared(struct fixture *f)
{
    axle_device *device;
    axle_status status = axle_device_find(new_runtime(f, NULL), f->info.name, &device);
    if (status != AXLE_ERROR_FORKED)
        use_a_new_runtime(f);
    f->target.device = "cpu";
    use_a_new_runtime(f);
}

FRESH_TEST(P5, child_of_a_busy_parent_has_the_cpu_and_no_half_started_driver)
{
    if (UNDER_TSAN)
        skip_test("ThreadSanitizer cannot start threads in the child of a threaded parent");
    if (UNDER_ASAN)
        skip_test("the child of a threaded parent may inherit AddressSanitizer's allocator locked");
    start_work(f);
    in_forked_child(f, use_what_the_fork_has_spared);
}

/* Null and mistyped handles are refused, and that changes nothing: P7. */
#include "conformance.h"

static axle_status never_run(void *user, void *native_stream)
{
    (void)native_stream;
    *(uint8_t *)user = 1;
    return AXLE_OK;
}

/* Every call that takes a handle, with `wrong` in that handle's place. */
static void expect_handle_refused(struct fixture *f, void *wrong, const void *genuine)
{
    void *out = new_host(f, KIB);
    uint32_t *info = NEW(f, uint32_t, 64);
    info[0] = 64 * sizeof *info;
    axle_event *event = new_event(f, AXLE_EVENT_TIMING);
    axle_launch shape = covering(1);
    if (genuine != f->runtime) {
        INVALID(axle_runtime_retain(wrong));
        INVALID(axle_backend_load(wrong, "none", out));
        INVALID(axle_backend_count(wrong, out));
        INVALID(axle_backend_get_info(wrong, 0, (void *)info));
        INVALID(axle_device_find(wrong, f->info.name, out));
        INVALID(axle_device_count(wrong, out));
        INVALID(axle_device_at(wrong, 0, out));
    }
    if (genuine != f->device) {
        INVALID(axle_device_sync(wrong, 0));
        INVALID(axle_device_get_info(wrong, (void *)info));
        INVALID(axle_device_capability(wrong, 0, out));
        INVALID(axle_memory_alloc(wrong, 1, 0, out));
        INVALID(axle_memory_free(wrong, out));
        INVALID(axle_memory_get_info(wrong, (void *)info));
        INVALID(axle_memory_lookup(wrong, out, (void *)info));
        INVALID(axle_memory_register(wrong, out, KIB));
        INVALID(axle_memory_unregister(wrong, out));
        INVALID(axle_device_open_peer(wrong, f->device));
        INVALID(axle_device_open_peer(f->device, wrong));
        INVALID(axle_device_get_native(wrong, (void *)info));
        INVALID(axle_stream_adopt(wrong, NULL, NULL, out));
        INVALID(axle_stream_create(wrong, NULL, out));
        INVALID(axle_event_create(wrong, 0, out));
        INVALID(axle_module_load(wrong, images_of(RIVAL_KERNELS).list, 1, out));
    }
    if (genuine != f->stream) {
        axle_region region = {.struct_size = sizeof region, .extent = {4, 1, 1}};
        INVALID(axle_stream_retain(wrong));
        INVALID(axle_stream_get_info(wrong, (void *)info));
        INVALID(axle_stream_sync(wrong, 0));
        INVALID(axle_stream_copy(wrong, NULL, out, NULL, info, 4));
        INVALID(axle_stream_copy_strided(wrong, NULL, out, NULL, info, &region));
        INVALID(fill_bytes(wrong, out, 1, 4));
        INVALID(axle_stream_alloc(wrong, 1, out));
        INVALID(axle_stream_free(wrong, out));
        INVALID(axle_stream_record(wrong, event));
        INVALID(axle_stream_wait(wrong, event));
        INVALID(axle_stream_call(wrong, run_probe, out));
        INVALID(axle_stream_call_native(wrong, never_run, out));
        INVALID(axle_stream_get_native(wrong, out));
    }
    INVALID(axle_event_retain(wrong));
    INVALID(axle_event_get_info(wrong, (void *)info));
    INVALID(axle_event_sync(wrong, 0));
    INVALID(axle_event_elapsed(wrong, event, out));
    INVALID(axle_event_elapsed(event, wrong, out));
    INVALID(axle_stream_record(f->stream, wrong));
    INVALID(axle_stream_wait(f->stream, wrong));
    INVALID(axle_module_retain(wrong));
    INVALID(axle_module_kernel(wrong, "identify", out));
    INVALID(axle_kernel_get_info(wrong, (void *)info));
    INVALID(axle_kernel_resident_groups(wrong, &shape, out));
    INVALID(axle_stream_launch(f->stream, wrong, &shape, NULL, 0));
    EXPECT(*axle_last_error());
    FINISH(f->stream);
    EXPECT_FILLED(NULL, out, 0, KIB);
    EXPECT_FILLED(NULL, info + 1, 0, 63 * sizeof *info);
}

/* Likewise for the calls of axle/pool.h. */
static void expect_handle_refused_by_pools(struct fixture *f, void *wrong)
{
    void *out = new_host(f, KIB);
    axle_pool_info info = {.struct_size = sizeof info};
    axle_pool *pool = new_pool(f, 0);
    void *block = new_block(f, f->stream, pool, KIB);
    if (wrong != f->device) {
        INVALID(axle_pool_create(wrong, NULL, out));
        INVALID(axle_device_get_pool(wrong, out));
        INVALID(axle_stream_use(f->stream, wrong, block));
    }
    if (wrong != f->stream) {
        INVALID(axle_stream_alloc_from(wrong, pool, 1, out));
        INVALID(axle_stream_use(wrong, f->device, block));
    }
    INVALID(axle_stream_alloc_from(f->stream, wrong, 1, out));
    INVALID(axle_pool_retain(wrong));
    INVALID(axle_pool_get_info(wrong, &info));
    INVALID(axle_pool_reset_peaks(wrong));
    INVALID(axle_pool_trim(wrong, 0));
    INVALID(axle_pool_set_limit(wrong, 0));
    axle_pool_release(wrong);
    EXPECT(!info.device && pool_info(pool).allocation_total == 1);
    EXPECT_FILLED(NULL, out, 0, KIB);
}

/* And for those of axle/graph.h. */
static void expect_handle_refused_by_graphs(struct fixture *f, void *wrong)
{
    void *out = new_host(f, KIB);
    axle_graph_info info = {.struct_size = sizeof info};
    axle_capture_info capture = {.struct_size = sizeof capture};
    axle_launch shape = covering(1);
    void *memory = new_memory(f, KIB, 0);
    if (wrong != f->stream) {
        INVALID(axle_stream_begin_capture(wrong, NULL));
        INVALID(axle_stream_end_capture(wrong, out));
        INVALID(axle_stream_get_capture(wrong, &capture));
        INVALID(axle_stream_replay(wrong, new_fill_graph(f, memory, 1, KIB)));
    }
    if (wrong)
        INVALID(begin_capture_in(f->stream, wrong));
    INVALID(axle_stream_replay(f->stream, wrong));
    INVALID(axle_graph_retain(wrong));
    INVALID(axle_graph_get_info(wrong, &info));
    INVALID(axle_graph_get_launch(wrong, 0, out, &shape));
    INVALID(axle_graph_set_launch(wrong, 0, &shape, NULL, 0));
    INVALID(axle_graph_set_arg(wrong, 0, 0, &(axle_arg)AXLE_ARG(memory)));
    INVALID(axle_graph_write_dot(wrong, out, KIB, out));
    axle_graph_release(wrong);
    FINISH(f->stream);
    EXPECT(!info.device);
    EXPECT_FILLED(NULL, out, 0, KIB);
    EXPECT_FILLED(f->device, memory, 0, KIB);
}

TEST(P7, pools_refuse_null_and_mistyped_handles)
{
    axle_graph *graph = new_fill_graph(f, NULL, 0, 0);
    void *handles[] = {NULL, f->runtime, f->device, f->stream, graph};
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        expect_handle_refused_by_pools(f, handles[i]);
    expect_handle_refused(f, new_pool(f, 0), NULL);
}

TEST(P7, graphs_refuse_null_and_mistyped_handles)
{
    void *handles[] = {NULL, f->runtime, f->device, f->stream};
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        expect_handle_refused_by_graphs(f, handles[i]);
    axle_pool *pool = new_pool(f, 0);
    INVALID(axle_stream_replay(f->stream, (axle_graph *)pool));
    expect_handle_refused(f, new_fill_graph(f, NULL, 0, 0), NULL);
}

TEST(P7, null_handles_are_refused)
{
    expect_handle_refused(f, NULL, NULL);
}

TEST(P7, handles_of_the_wrong_type_are_refused)
{
    void *handles[] = {f->runtime, f->device, f->stream};
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        expect_handle_refused(f, handles[i], handles[i]);
    char bytes[2] = "";
    INVALID(axle_memory_copy(handles[2], bytes, NULL, bytes + 1, 1));
    INVALID(axle_stream_copy(f->stream, NULL, bytes, handles[0], bytes + 1, 1));
}

/* Null pointers, unknown flags and structs of other sizes: P7. */
#include "conformance.h"

TEST(P7, null_pointers_are_refused)
{
    void *memory = new_memory(f, KIB, 0);
    void *host = new_host(f, KIB);
    axle_event *event = new_event(f, AXLE_EVENT_TIMING);
    INVALID(axle_runtime_create(NULL, NULL));
    INVALID(axle_backend_load(f->runtime, NULL, NULL));
    INVALID(axle_backend_register(f->runtime, NULL, NULL));
    INVALID(axle_backend_count(f->runtime, NULL));
    INVALID(axle_backend_get_info(f->runtime, 0, NULL));
    INVALID(axle_device_find(f->runtime, f->info.name, NULL));
    INVALID(axle_device_count(f->runtime, NULL));
    INVALID(axle_device_at(f->runtime, 0, NULL));
    INVALID(axle_device_get_info(f->device, NULL));
    INVALID(axle_device_capability(f->device, 0, NULL));
    INVALID(axle_memory_alloc(f->device, 1, 0, NULL));
    INVALID(axle_memory_register(f->device, NULL, 1));
    INVALID(axle_memory_get_info(f->device, NULL));
    INVALID(axle_memory_lookup(f->device, memory, NULL));
    INVALID(axle_memory_copy(f->device, NULL, NULL, host, 1));
    INVALID(axle_memory_copy_strided(f->device, memory, NULL, host, NULL));
    INVALID(axle_stream_create(f->device, NULL, NULL));
    INVALID(axle_stream_get_info(f->stream, NULL));
    INVALID(axle_event_get_info(new_event(f, 0), NULL));
    INVALID(axle_stream_copy(f->stream, f->device, memory, NULL, NULL, 1));
    INVALID(axle_stream_copy_strided(f->stream, f->device, memory, NULL, host, NULL));
    INVALID(axle_stream_fill(f->stream, NULL, host, 1, 1));
    INVALID(axle_stream_fill(f->stream, memory, NULL, 1, 1));
    INVALID(axle_stream_alloc(f->stream, 1, NULL));
    INVALID(axle_stream_alloc_from(f->stream, pool_of(f->device), 1, NULL));
    INVALID(axle_pool_create(f->device, NULL, NULL));
    INVALID(axle_device_get_pool(f->device, NULL));
    INVALID(axle_pool_get_info(pool_of(f->device), NULL));
    INVALID(axle_stream_call(f->stream, NULL, NULL));
    INVALID(axle_stream_call_native(f->stream, NULL, NULL));
    INVALID(axle_stream_get_native(f->stream, NULL));
    INVALID(axle_device_get_native(f->device, NULL));
    INVALID(axle_event_create(f->device, 0, NULL));
    INVALID(axle_event_elapsed(event, event, NULL));
    INVALID(axle_module_load(f->device, NULL, 1, host));
    INVALID(axle_module_load(f->device, images_of(RIVAL_KERNELS).list, 1, NULL));
    expect_device_works(f);
}

TEST(P7, graphs_refuse_null_results_and_that_ends_no_capture)
{
    size_t length = 7;
    char text[8] = "";
    BEGIN_CAPTURE(f->stream);
    if (runs_kernels(f))
        OK(launch_identify(f->stream, find_kernel(f, "identify"), new_memory(f, KIB, 0)));
    INVALID(axle_stream_get_capture(f->stream, NULL));
    INVALID(axle_stream_end_capture(f->stream, NULL));
    axle_graph *graph = END_CAPTURE(f, f->stream);
    INVALID(axle_graph_get_info(graph, NULL));
    INVALID(axle_graph_write_dot(graph, NULL, 1, &length));
    INVALID(axle_graph_write_dot(graph, text, sizeof text, NULL));
    EXPECT(length == 7 && !*text);
    if (!runs_kernels(f))
        return;
    axle_kernel *kernel = NULL;
    axle_launch shape = {.struct_size = sizeof shape};
    INVALID(axle_graph_get_launch(graph, 0, NULL, &shape));
    INVALID(axle_graph_get_launch(graph, 0, &kernel, NULL));
    INVALID(axle_graph_get_launch(graph, 0, &kernel, &(axle_launch){0}));
    EXPECT(!kernel && !shape.grid[0]);
}

TEST(P7, release_and_free_take_null)
{
    axle_runtime_release(NULL);
    axle_stream_release(NULL);
    axle_event_release(NULL);
    axle_module_release(NULL);
    axle_pool_release(NULL);
    axle_graph_release(NULL);
    OK(axle_memory_free(f->device, NULL));
    OK(axle_memory_unregister(f->device, NULL));
    OK(axle_stream_free(f->stream, NULL));
}

TEST(P7, unknown_flags_and_kinds_are_unsupported)
{
    const uint32_t unknown = 1U << 31;
    void *out = new_host(f, KIB);
    axle_runtime_options runtime = {.struct_size = sizeof runtime, .flags = unknown};
    axle_stream_options stream = {.struct_size = sizeof stream, .flags = unknown};
    axle_region region = {.struct_size = sizeof region, .flags = unknown, .extent = {4, 1, 1}};
    UNSUPPORTED(axle_runtime_create(&runtime, out));
    UNSUPPORTED(axle_stream_create(f->device, &stream, out));
    UNSUPPORTED(axle_event_create(f->device, unknown, out));
    UNSUPPORTED(axle_memory_alloc(f->device, 1, unknown, out));
    UNSUPPORTED(axle_memory_alloc(f->device, 1, AXLE_MEMORY_REGISTERED, out));
    UNSUPPORTED(axle_device_capability(f->device, unknown, out));
    UNSUPPORTED(axle_memory_copy_strided(NULL, out, NULL, &unknown, &region));
    if (!has_capability(f->device, AXLE_CAPABILITY_SHARED_MEMORY))
        UNSUPPORTED(axle_memory_alloc(f->device, 1, AXLE_MEMORY_SHARED, out));
    EXPECT_FILLED(NULL, out, 0, KIB);
}

TEST(P7, longer_struct_is_taken_only_if_its_tail_is_zero)
{
    struct {
        axle_stream_options known;
        uint64_t later;
    } options = {.later = 1};
    axle_stream *stream = NULL;
    INVALID(axle_stream_create(f->device, &options.known, &stream));
    options.known.struct_size = sizeof options;
    UNSUPPORTED(axle_stream_create(f->device, &options.known, &stream));
    EXPECT(!stream);
    options.later = 0;
    OK(axle_stream_create(f->device, &options.known, &stream));
    own(f, OWNED_STREAM, stream);
}

TEST(P7, longer_result_gets_zeros_in_its_tail)
{
    struct {
        axle_stream_info known;
        uint64_t later;
    } info = {.later = 1};
    INVALID(axle_stream_get_info(f->stream, &info.known));
    EXPECT(info.later == 1 && !info.known.device);
    info.known.struct_size = sizeof info;
    OK(axle_stream_get_info(f->stream, &info.known));
    EXPECT(info.later == 0 && info.known.device == f->device);
}

TEST(P7, pool_options_and_info_are_sized_and_take_nothing_unknown)
{
    struct {
        axle_pool_options known;
        uint64_t later;
    } options = {.known.limit = KIB, .later = 1};
    axle_pool *pool = NULL;
    INVALID(axle_pool_create(f->device, &options.known, &pool));
    options.known.struct_size = sizeof options;
    UNSUPPORTED(axle_pool_create(f->device, &options.known, &pool));
    options.later = 0;
    options.known.flags = 1U << 31;
    UNSUPPORTED(axle_pool_create(f->device, &options.known, &pool));
    EXPECT(!pool);
    options.known.flags = 0;
    OK(axle_pool_create(f->device, &options.known, &pool));
    own(f, OWNED_POOL, pool);

    struct {
        axle_pool_info known;
        uint64_t later;
    } info = {.later = 1};
    INVALID(axle_pool_get_info(pool, &info.known));
    info.known.struct_size = sizeof info;
    OK(axle_pool_get_info(pool, &info.known));
    EXPECT(info.later == 0 && info.known.limit == KIB);
}

TEST(P7, capture_options_and_infos_are_sized_and_take_nothing_unknown)
{
    struct {
        axle_capture_options known;
        uint64_t later;
    } options = {.later = 1};
    INVALID(axle_stream_begin_capture(f->stream, &options.known));
    options.known.struct_size = sizeof options;
    UNSUPPORTED(axle_stream_begin_capture(f->stream, &options.known));
    options.later = 0;
    options.known.flags = 1U << 31;
    UNSUPPORTED(axle_stream_begin_capture(f->stream, &options.known));
    options.known.flags = 0;
    OK(axle_stream_begin_capture(f->stream, &options.known));
    INVALID(axle_stream_get_capture(f->stream, &(axle_capture_info){0}));
    axle_graph *graph = END_CAPTURE(f, f->stream);

    struct {
        axle_graph_info known;
        uint64_t later;
    } info = {.later = 1};
    INVALID(axle_graph_get_info(graph, &info.known));
    info.known.struct_size = sizeof info;
    OK(axle_graph_get_info(graph, &info.known));
    EXPECT(info.later == 0 && info.known.device == f->device);
}

static axle_status make_a_mistake(void *unused)
{
    return axle_stream_retain(unused) == AXLE_OK ? AXLE_ERROR_INVALID_STATE : AXLE_OK;
}

TEST(P7, last_error_belongs_to_its_thread)
{
    axle_device *device;
    GIVES(AXLE_ERROR_NOT_FOUND, axle_device_find(f->runtime, "no_such_device", &device));
    join(new_thread(f, make_a_mistake, NULL));
    EXPECT(strstr(axle_last_error(), "no_such_device"));
}

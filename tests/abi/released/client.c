/* A program that is built from a release's headers: client KERNELS PLUGIN. Each struct that it
 * passes ends at an unreadable page, so the library cannot touch a field that came later. */
#include "../fenced.h"

#include <axle/axle.h>
#include <axle/dlpack.h>

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/stat.h>

#include <cmocka.h>

#define FENCED(type, ...) \
    ((type *)fenced_copy(&(type){.struct_size = sizeof(type), __VA_ARGS__}, sizeof(type)))
#define assert_ok(call) assert_string_equal((call) == AXLE_OK ? "ok" : axle_last_error(), "ok")

static const char *kernels_path, *plugin_path, *backend;
static axle_runtime *runtime;
static axle_device *device;
static axle_stream *stream;
static int *memory; /* eight of them */
static uint64_t filled_bytes;

static void on_record(void *user, const axle_trace_record *record)
{
    if (AXLE_HAS_FIELD(record, awaited_stream) && record->kind == AXLE_TRACE_FILL)
        *(uint64_t *)user += record->bytes;
}

static int set_up(void **state)
{
    assert_ok(
        axle_runtime_create(FENCED(axle_runtime_options, .flags = AXLE_RUNTIME_NO_DEFAULT_PATH,
                                   .trace = on_record, .trace_user = &filled_bytes),
                            &runtime));
    assert_ok(axle_backend_load(runtime, plugin_path, &backend));
    assert_ok(axle_device_find(runtime, backend, &device));
    assert_ok(axle_stream_create(device, FENCED(axle_stream_options, .label = "old"), &stream));
    assert_ok(axle_memory_alloc(device, 8 * sizeof(int), AXLE_MEMORY_DEVICE, (void **)&memory));
    assert_ok(axle_stream_fill(stream, memory, &(int){1}, sizeof(int), 8 * sizeof(int)));
    return 0;
}

static int tear_down(void **state)
{
    assert_ok(axle_stream_free(stream, memory));
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    axle_stream_release(stream);
    axle_runtime_release(runtime);
    filled_bytes = 0;
    return 0;
}

static void assert_memory_is(const int expected[8])
{
    int seen[8];
    assert_ok(axle_stream_copy(stream, NULL, seen, device, memory, sizeof seen));
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_memory_equal(seen, expected, sizeof seen);
}

static uint32_t support_of(uint32_t capability)
{
    uint32_t support = AXLE_ABSENT;
    assert_ok(axle_device_capability(device, capability, &support));
    return support;
}

static void objects_describe_themselves(void **state)
{
    assert_true(axle_version() >= AXLE_VERSION && AXLE_VERSION >= AXLE_MAKE_VERSION(1, 0, 0));
    axle_backend_info *of_backend = FENCED(axle_backend_info, );
    assert_ok(axle_backend_get_info(runtime, 0, of_backend));
    assert_string_equal(of_backend->name, backend);
    axle_device_info *of_device = FENCED(axle_device_info, );
    assert_ok(axle_device_get_info(device, of_device));
    assert_ptr_equal(of_device->runtime, runtime);
    assert_string_equal(of_device->pci_address, "");
    assert_int_equal(of_device->uuid[15], strcmp(backend, "released") == 0);
    axle_stream_info *of_stream = FENCED(axle_stream_info, );
    assert_ok(axle_stream_get_info(stream, of_stream));
    assert_string_equal(of_stream->label, "old");
    axle_memory_info *of_memory = FENCED(axle_memory_info, );
    assert_ok(axle_memory_get_info(device, of_memory));
    assert_int_equal(of_memory->total, of_device->total_memory);
    axle_allocation *allocation = FENCED(axle_allocation, );
    assert_ok(axle_memory_lookup(device, memory + 1, allocation));
    assert_ptr_equal(allocation->base, memory);
    if (support_of(AXLE_CAPABILITY_NATIVE_HANDLES)) {
        axle_native_device *native = FENCED(axle_native_device, );
        assert_ok(axle_device_get_native(device, native));
        assert_non_null(native->api);
        assert_non_null(native->context);
    }
}

static void a_strided_copy_is_done_by_its_event(void **state)
{
    const int column[] = {5, 6, 7, 8};
    int seen[8];
    axle_event *event;
    axle_event_info *info = FENCED(axle_event_info, );
    assert_ok(axle_event_create(device, 0, &event));
    assert_ok(axle_event_get_info(event, info));
    assert_ptr_equal(info->device, device);
    assert_ok(axle_stream_copy_strided(
        stream, device, memory, NULL, column,
        FENCED(axle_region, .extent = {sizeof(int), 4, 1}, .dst_pitch = {2 * sizeof(int)})));
    assert_ok(axle_stream_record(stream, event));
    assert_ok(axle_event_sync(event, AXLE_FOREVER));
    assert_ok(axle_memory_copy(NULL, seen, device, memory, sizeof seen));
    assert_memory_equal(seen, ((int[]){5, 1, 6, 1, 7, 1, 8, 1}), sizeof seen);
    axle_event_release(event);
}

static void a_graph_is_replayed_from_its_pool(void **state)
{
    axle_pool *pool;
    axle_graph *graph;
    void *block;
    axle_capture_info *capture = FENCED(axle_capture_info, );
    assert_ok(axle_pool_create(device, FENCED(axle_pool_options, .limit = 1 << 26), &pool));
    assert_ok(axle_stream_begin_capture(stream, FENCED(axle_capture_options, .pool = pool)));
    assert_ok(axle_stream_get_capture(stream, capture));
    assert_int_equal(capture->state, AXLE_CAPTURE_ACTIVE);
    assert_ok(axle_stream_alloc(stream, sizeof(int), &block));
    assert_ok(axle_stream_fill(stream, block, &(int){9}, sizeof(int), sizeof(int)));
    assert_ok(axle_stream_copy(stream, device, memory, device, block, sizeof(int)));
    assert_ok(axle_stream_free(stream, block));
    assert_ok(axle_stream_end_capture(stream, &graph));
    assert_ok(axle_stream_replay(stream, graph));
    assert_memory_is((int[]){9, 1, 1, 1, 1, 1, 1, 1});

    axle_graph_info *of_graph = FENCED(axle_graph_info, );
    assert_ok(axle_graph_get_info(graph, of_graph));
    assert_ptr_equal(of_graph->pool, pool);
    axle_pool_info *of_pool = FENCED(axle_pool_info, );
    assert_ok(axle_pool_get_info(pool, of_pool));
    assert_int_equal(of_pool->allocation_total, 1);
    axle_graph_release(graph);
    axle_pool_release(pool);
}

/* The kernel adds 2 to the first six values. */
static void assert_adds(const axle_image *images, uint32_t count)
{
    axle_module *module;
    axle_kernel *kernel;
    axle_kernel_info *info = FENCED(axle_kernel_info, );
    assert_ok(
        axle_module_load(device, fenced_copy(images, count * sizeof *images), count, &module));
    assert_ok(axle_module_kernel(module, "get_info", &kernel));
    assert_ok(axle_kernel_get_info(kernel, info));
    assert_string_equal(info->params[1].name, "amount");
    int amount = 2;
    axle_arg args[] = {AXLE_ARG_OUT(memory), AXLE_ARG(amount)};
    assert_ok(axle_stream_launch(stream, kernel,
                                 FENCED(axle_launch, .grid = {2, 1, 1}, .block = {3, 1, 1}),
                                 fenced_copy(args, sizeof args), 2));
    assert_memory_is((int[]){3, 3, 3, 3, 3, 3, 1, 1});
    axle_module_release(module);
}

static void a_built_kernel_runs(void **state)
{
    struct stat about = {0};
    int file = open(kernels_path, O_RDONLY | O_CLOEXEC);
    assert_int_equal(fstat(file, &about), 0);
    axle_image image = {sizeof image, .format = "cpu-elf", .size = (size_t)about.st_size};
    image.data = mmap(NULL, image.size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    axle_module *module;
    if (support_of(AXLE_CAPABILITY_KERNELS))
        assert_adds(&image, 1);
    else
        assert_int_equal(axle_module_load(device, &image, 1, &module), AXLE_ERROR_UNSUPPORTED);
}

static axle_status add(const axle_cpu_group *group, void *const *args)
{
    for (uint32_t i = 0; AXLE_HAS_FIELD(group, shared) && i < group->block[0]; i++)
        (*(int **)args[0])[group->id[0] * group->block[0] + i] += *(int *)args[1];
    return AXLE_OK;
}

static void the_programs_function_is_a_kernel(void **state)
{
    const axle_param params[] = {{.kind = AXLE_ARG_POINTER}, {.name = "amount"}};
    const axle_image images[] = {
        {sizeof(axle_image), .format = "cpu-functions", .size = sizeof(axle_cpu_function),
         .data = FENCED(axle_cpu_function, .name = "get_info", .kernel = add)},
        {sizeof(axle_image), .format = "signatures", .size = sizeof(axle_signature),
         .data = FENCED(axle_signature, .kernel = "get_info", .param_count = 2,
                        .params = fenced_copy(params, sizeof params))}};
    axle_module *module;
    if (strcmp(backend, "cpu") == 0)
        assert_adds(images, 2);
    else
        assert_int_equal(axle_module_load(device, images, 2, &module), AXLE_ERROR_UNSUPPORTED);
}

static void the_trace_reaches_its_callback(void **state)
{
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_ok(axle_trace_flush(runtime));
    assert_int_equal(filled_bytes, 8 * sizeof(int));
}

static void a_tensor_is_lent_and_taken_back(void **state)
{
    struct DLManagedTensorVersioned *managed;
    axle_tensor *back = FENCED(axle_tensor, );
    assert_ok(axle_dlpack_export(FENCED(axle_tensor, .device = device, .data = memory, .ndim = 1,
                                        .dtype = axle_dlpack_dtype(AXLE_TYPE_I32),
                                        .shape = &(int64_t){8}),
                                 NULL, NULL, &managed));
    assert_ok(axle_dlpack_import(device, managed, back));
    assert_ptr_equal(back->data, memory);
    assert_int_equal(back->shape[0] * back->dtype.bits, 8 * 32);
    assert_ok(axle_dlpack_delete(stream, managed));
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    kernels_path = argv[1];
    plugin_path = argv[2];
#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(objects_describe_themselves),       TEST(a_strided_copy_is_done_by_its_event),
        TEST(a_graph_is_replayed_from_its_pool), TEST(a_built_kernel_runs),
        TEST(the_programs_function_is_a_kernel), TEST(the_trace_reaches_its_callback),
        TEST(a_tensor_is_lent_and_taken_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Plugins that are older or newer than the core do real work, among those that are skipped. */
#include "support.h"

static int open_runtime(void **state)
{
    axle_runtime_options options = {.struct_size = sizeof options,
                                    .flags = AXLE_RUNTIME_NO_DEFAULT_PATH,
                                    .backend_path = PLUGINS};
    axle_runtime *runtime = NULL;
    uint32_t count = 0;
    assert_ok(axle_runtime_create(&options, &runtime));
    assert_ok(axle_device_count(runtime, &count));
    assert_int_equal(count, 4);
    *state = runtime;
    return 0;
}

static int close_runtime(void **state)
{
    axle_runtime_release(*state);
    return 0;
}

static uint32_t support_of(axle_device *device, uint32_t capability)
{
    uint32_t support = UINT32_MAX;
    assert_ok(axle_device_capability(device, capability, &support));
    return support;
}

/* A fill and a copy on the first device, which the second waits for and reads. */
static void pass_data(axle_device *first, axle_device *second)
{
    void *here;
    void *there;
    char result[17] = "";
    axle_stream *writer = new_stream(first, 0);
    axle_stream *reader = new_stream(second, 0);
    assert_ok(axle_memory_alloc(first, 16, AXLE_MEMORY_DEVICE, &here));
    assert_ok(axle_memory_alloc(second, 16, AXLE_MEMORY_DEVICE, &there));
    assert_ok(axle_stream_fill(writer, here, "-=", 2, 16));
    assert_ok(axle_stream_copy(writer, first, (char *)here + 6, NULL, "axle", 4));
    axle_event *written = recorded_event(writer);
    assert_ok(axle_stream_wait(reader, written));
    assert_ok(axle_stream_copy(reader, second, there, first, here, 16));
    assert_ok(axle_stream_copy(reader, NULL, result, second, there, 16));
    assert_ok(axle_stream_sync(reader, AXLE_FOREVER));
    assert_string_equal(result, "-=-=-=axle-=-=-=");
    axle_event_release(written);
    axle_stream_release(writer);
    axle_stream_release(reader);
}

static void data_passes_between_plugins_of_any_age(void **state)
{
    const char *names[] = {"older", "newer"};
    for (int i = 0; i < 4; i++)
        pass_data(device_named(*state, names[i / 2]), device_named(*state, names[i % 2]));
}

static const axle_image image = {sizeof image, .format = "mock", .data = "code", .size = 4};

static void an_older_plugin_has_the_groups_that_its_table_reaches(void **state)
{
    axle_device *device = device_named(*state, "older");
    axle_module *module;
    assert_int_equal(support_of(device, AXLE_CAPABILITY_QUEUES), AXLE_NATIVE);
    assert_int_equal(support_of(device, AXLE_CAPABILITY_KERNELS), AXLE_ABSENT);
    assert_int_equal(support_of(device, AXLE_CAPABILITY_GRAPHS), AXLE_EMULATED);
    assert_status(axle_module_load(device, &image, 1, &module), AXLE_ERROR_UNSUPPORTED);
}

static void a_newer_plugin_runs_kernels(void **state)
{
    axle_device *device = device_named(*state, "newer");
    axle_stream *stream = new_stream(device, 0);
    axle_launch launch = grid_of(1);
    axle_module *module;
    assert_ok(axle_module_load(device, &image, 1, &module));
    assert_ok(axle_stream_launch(stream, kernel_named(module, "nothing"), &launch, NULL, 0));
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_ok(axle_stream_launch(stream, kernel_named(module, "fault"), &launch, NULL, 0));
    assert_status(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_BACKEND);
    axle_module_release(module);
    axle_stream_release(stream);
}

static void what_a_newer_plugin_says_reaches_a_program_in_known_terms(void **state)
{
    axle_device *device = device_named(*state, "newer");
    axle_device_info about = {.struct_size = sizeof about};
    assert_ok(axle_device_get_info(device, &about));
    assert_int_equal(about.kind, AXLE_DEVICE_ACCELERATOR);

    axle_module *module;
    axle_kernel *kernel;
    axle_kernel_info info = {.struct_size = sizeof info};
    assert_ok(axle_module_load(device, &image, 1, &module));
    assert_fails(axle_module_kernel(module, "later", &kernel), AXLE_ERROR_UNSUPPORTED,
                 "unknown kind");
    assert_ok(axle_kernel_get_info(kernel_named(module, "nameless"), &info));
    assert_string_equal(info.params[0].name, "");
    axle_module_release(module);
}

static void loading_by_path_gives_the_cause(void **state)
{
    assert_fails(axle_backend_load(*state, PLUGINS "/libaxle_next_major.so", NULL),
                 AXLE_ERROR_UNSUPPORTED, "ABI 2");
    assert_fails(axle_backend_load(*state, PLUGINS "/libaxle_needs_later.so", NULL),
                 AXLE_ERROR_UNSUPPORTED, "later_service");
    assert_fails(axle_backend_load(*state, PLUGINS "/libaxle_half_filled.so", NULL),
                 AXLE_ERROR_BAD_IMAGE, "queue group");
    assert_fails(axle_backend_load(*state, PLUGINS "/libaxle_no_entry.so", NULL),
                 AXLE_ERROR_BAD_IMAGE, "axle_backend_entry");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_passes_between_plugins_of_any_age),
        cmocka_unit_test(an_older_plugin_has_the_groups_that_its_table_reaches),
        cmocka_unit_test(a_newer_plugin_runs_kernels),
        cmocka_unit_test(what_a_newer_plugin_says_reaches_a_program_in_known_terms),
        cmocka_unit_test(loading_by_path_gives_the_cause),
    };
    return cmocka_run_group_tests(tests, open_runtime, close_runtime);
}

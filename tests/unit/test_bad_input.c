/* Bad arguments and settings that no device has a say in. Each gets an error that names it. */
#include "cpu_support.h"

#include <stdlib.h>
#include <string.h>

static void bad_options_and_settings_are_named(void **state)
{
    axle_runtime *runtime;
    axle_runtime_options options = {sizeof options, .log_level = AXLE_LOG_DEBUG + 1};
    assert_fails(axle_runtime_create(&options, &runtime), AXLE_ERROR_UNSUPPORTED, "log_level");
    const char *const counts[] = {"1025", "-1", "two"};
    for (size_t i = 0; i < COUNT(counts); i++) {
        setenv("AXLE_CPU_THREADS", counts[i], 1);
        assert_fails(axle_runtime_create(NULL, &runtime), AXLE_ERROR_INVALID_ARGUMENT, counts[i]);
    }
    struct cpu cpu = cpu_open("1024");
    axle_stream *stream;
    axle_stream_options urgent = {sizeof urgent, .priority = AXLE_PRIORITY_HIGH + 1};
    assert_fails(axle_stream_create(cpu.device, &urgent, &stream), AXLE_ERROR_UNSUPPORTED,
                 "priority 2");
    cpu_close(&cpu);
}

static void bad_images_are_named(void **state)
{
    struct cpu cpu = cpu_open(NULL);
    axle_module *module;
    axle_image image = {sizeof image, .data = "", .size = 1};
    assert_fails(axle_module_load(cpu.device, &image, 0, &module), AXLE_ERROR_INVALID_ARGUMENT,
                 "count is 0");
    assert_fails(axle_module_load(cpu.device, &image, 1, &module), AXLE_ERROR_INVALID_ARGUMENT,
                 "format is NULL");
    axle_param param = {.kind = AXLE_ARG_CONST_POINTER + 1};
    axle_signature signature = {sizeof signature, 1, "odd", &param};
    image = (axle_image){sizeof image, .format = "signatures", .data = &signature,
                         .size = sizeof signature};
    assert_fails(axle_module_load(cpu.device, &image, 1, &module), AXLE_ERROR_UNSUPPORTED,
                 "parameter 0 of odd");
    signature.params = NULL;
    assert_fails(axle_module_load(cpu.device, &image, 1, &module), AXLE_ERROR_BAD_IMAGE,
                 "no usable params");
    cpu_close(&cpu);
}

/* With no signature, only the launch itself can be checked, and only a change held against it. */
static void arguments_of_the_wrong_size_are_named(void **state)
{
    struct cpu cpu = cpu_open(NULL);
    axle_kernel *kernel = kernel_named(cpu.module, "answer");
    axle_launch one = grid_of(1);
    int64_t value = 0;
    axle_arg arg = {AXLE_ARG_POINTER, 4, &value};
    assert_fails(axle_stream_launch(cpu.stream, kernel, &one, &arg, 1), AXLE_ERROR_INVALID_ARGUMENT,
                 "its size is 4");
    axle_graph *graph;
    arg.kind = AXLE_ARG_VALUE;
    assert_ok(axle_stream_begin_capture(cpu.stream, NULL));
    assert_ok(axle_stream_launch(cpu.stream, kernel, &one, &arg, 1));
    assert_ok(axle_stream_end_capture(cpu.stream, &graph));
    arg.size = sizeof value;
    assert_fails(axle_graph_set_arg(graph, 0, 0, &arg), AXLE_ERROR_INVALID_ARGUMENT, "4");
    axle_graph_release(graph);
    cpu_close(&cpu);
}

static void a_message_that_is_too_long_ends_between_two_characters(void **state)
{
    static char text[6000];
    for (size_t at = 0; at + 2 < sizeof text; at += 2)
        memcpy(text + at, "é", sizeof "é");
    axle_fail(AXLE_ERROR_BACKEND, "%s", text);
    assert_string_equal(axle_last_error() + 4090, "é...");
    axle_fail(AXLE_ERROR_BACKEND, "x%s", text);
    assert_string_equal(axle_last_error() + 4089, "é...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_options_and_settings_are_named),
        cmocka_unit_test(bad_images_are_named),
        cmocka_unit_test(arguments_of_the_wrong_size_are_named),
        cmocka_unit_test(a_message_that_is_too_long_ends_between_two_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The limits that are the core's alone: each can be reached, and the next step is refused.
 * The conformance suite has the depth of a queue, and the devices' own. */
#include "cpu_support.h"

#include <string.h>

static void device_has_streams_up_to_the_limit(void **state)
{
    static axle_stream *streams[AXLE_MAX_STREAMS];
    axle_runtime *runtime = new_runtime();
    axle_device *device = device_named(runtime, "cpu");
    for (size_t i = 0; i < COUNT(streams); i++)
        streams[i] = new_stream(device, 0);
    axle_stream *refused = NULL;
    assert_fails(axle_stream_create(device, NULL, &refused), AXLE_ERROR_LIMIT, "65536 streams");
    assert_null(refused);

    struct gate gate; /* a release makes room at once, whatever is still queued */
    gate_init(&gate);
    assert_ok(axle_stream_call(streams[0], gate_pass, &gate));
    axle_stream_release(streams[0]);
    streams[0] = new_stream(device, 0);
    assert_status(axle_stream_create(device, NULL, &refused), AXLE_ERROR_LIMIT);
    gate_open(&gate);
    assert_ok(axle_device_sync(device, AXLE_FOREVER));
    for (size_t i = 0; i < COUNT(streams); i++)
        axle_stream_release(streams[i]);
    axle_runtime_release(runtime);
}

/* Its arguments are the numbers from 0. */
static axle_status check_numbers(const axle_cpu_group *group, void *const *args)
{
    for (int i = 0; i < AXLE_MAX_ARGS; i++)
        if (*(int *)args[i] != i)
            return AXLE_ERROR_INVALID_ARGUMENT;
    return AXLE_OK;
}

static const axle_cpu_function function = {sizeof function, 0, "check_numbers", check_numbers};
static const axle_image table = {sizeof table, .format = "cpu-functions", .data = &function,
                                 .size = sizeof function};

static void launch_takes_arguments_up_to_the_limit(void **state)
{
    static int numbers[AXLE_MAX_ARGS + 1];
    static axle_arg args[AXLE_MAX_ARGS + 1];
    for (int i = 0; i <= AXLE_MAX_ARGS; i++) {
        numbers[i] = i;
        args[i] = (axle_arg)AXLE_ARG(numbers[i]);
    }
    struct cpu cpu = cpu_open(NULL);
    axle_module *module;
    assert_ok(axle_module_load(cpu.device, &table, 1, &module));
    axle_kernel *kernel = kernel_named(module, function.name);
    axle_launch one = grid_of(1);
    assert_ok(axle_stream_launch(cpu.stream, kernel, &one, args, AXLE_MAX_ARGS));
    assert_fails(axle_stream_launch(cpu.stream, kernel, &one, args, AXLE_MAX_ARGS + 1),
                 AXLE_ERROR_LIMIT, "1025 arguments; the limit is 1024");
    assert_status(axle_stream_launch(cpu.stream, kernel, &one, args, UINT32_MAX), AXLE_ERROR_LIMIT);
    args[0].size = UINT32_MAX; /* none of which is read */
    assert_fails(axle_stream_launch(cpu.stream, kernel, &one, args, 2), AXLE_ERROR_LIMIT,
                 "4294967299 bytes");
    assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
    axle_module_release(module);
    cpu_close(&cpu);
}

static void assert_load(const axle_image *images, uint32_t count, axle_status status,
                        const char *words)
{
    axle_runtime *runtime = new_runtime();
    axle_module *module = NULL;
    assert_fails(axle_module_load(device_named(runtime, "cpu"), images, count, &module), status,
                 words);
    axle_module_release(module);
    axle_runtime_release(runtime);
}

static void module_takes_images_up_to_the_limit(void **state)
{
    static axle_image images[AXLE_MAX_IMAGES + 1];
    for (size_t i = 0; i < COUNT(images); i++)
        images[i] = table;
    assert_load(images, AXLE_MAX_IMAGES, AXLE_OK, "");
    assert_load(images, AXLE_MAX_IMAGES + 1, AXLE_ERROR_LIMIT, "1025 images; the limit is 1024");
}

/* The device does not take the second, so its bytes are never read. */
static void image_has_bytes_up_to_the_limit(void **state)
{
    axle_image images[] = {table, table};
    images[1].format = "ptx";
    images[1].size = AXLE_MAX_IMAGE_BYTES;
    assert_load(images, 2, AXLE_OK, "");
    images[1].format = "cpu-elf";
    images[1].size++;
    assert_load(images, 2, AXLE_ERROR_LIMIT, "image 1 has 2147483649 bytes");
}

static void format_and_target_have_up_to_63_characters(void **state)
{
    char word[65] = "";
    memset(word, 'w', 64);
    axle_image images[] = {table, table};
    images[1].format = images[1].target = word + 1;
    assert_load(images, 2, AXLE_OK, "");
    images[1].target = word;
    assert_load(images, 2, AXLE_ERROR_LIMIT, "longer than 63");
    images[1].target = NULL;
    images[1].format = word;
    assert_load(images, 2, AXLE_ERROR_LIMIT, "longer than 63");
}

static void graph_takes_commands_up_to_its_limit_and_still_replays(void **state)
{
    axle_runtime *runtime = new_runtime();
    axle_stream *stream = new_stream(device_named(runtime, "cpu"), 0);
    char byte = 0;
    axle_graph *graph;
    assert_ok(axle_stream_begin_capture(stream, NULL));
    axle_event *event = recorded_event(stream);
    assert_ok(axle_stream_wait(stream, event));
    for (int i = 2; i < AXLE_MAX_GRAPH_COMMANDS; i++)
        assert_ok(axle_stream_fill(stream, &byte, "a", 1, 1));
    assert_fails(axle_stream_fill(stream, &byte, "b", 1, 1), AXLE_ERROR_LIMIT, "at most 1048576");
    assert_status(axle_stream_record(stream, event), AXLE_ERROR_LIMIT);
    assert_ok(axle_stream_end_capture(stream, &graph));
    assert_ok(axle_stream_replay(stream, graph));
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_int_equal(byte, 'a');
    axle_graph_release(graph);
    axle_event_release(event);
    axle_stream_release(stream);
    axle_runtime_release(runtime);
}

static void count_range(void *count, const axle_trace_record *record)
{
    *(atomic_int *)count += record->kind == AXLE_TRACE_RANGE;
}

/* A trace refuses nothing, but leaves out what is past its limits. */
static void trace_keeps_ranges_up_to_its_limits(void **state)
{
    static atomic_int ranges;
    axle_runtime_options options = {sizeof options, .trace = count_range, .trace_user = &ranges};
    axle_runtime *runtime;
    assert_ok(axle_runtime_create(&options, &runtime));
    for (int i = 0; i < 2 * 4100; i++)
        assert_ok(i < 4100 ? axle_trace_begin_range(runtime, "r") : axle_trace_end_range(runtime));
    assert_ok(axle_trace_flush(runtime));
    assert_int_equal(ranges, 4096);
    axle_stream *stream = new_stream(device_named(runtime, "cpu"), 0);
    for (int i = 0; i < 2 * 70; i++)
        assert_ok(i < 70 ? axle_stream_begin_range(stream, "r") : axle_stream_end_range(stream));
    assert_ok(axle_stream_sync(stream, AXLE_FOREVER));
    assert_ok(axle_trace_flush(runtime));
    assert_int_equal(ranges, 4096 + 64);
    axle_stream_release(stream);
    axle_runtime_release(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(device_has_streams_up_to_the_limit),
        cmocka_unit_test(launch_takes_arguments_up_to_the_limit),
        cmocka_unit_test(module_takes_images_up_to_the_limit),
        cmocka_unit_test(image_has_bytes_up_to_the_limit),
        cmocka_unit_test(format_and_target_have_up_to_63_characters),
        cmocka_unit_test(trace_keeps_ranges_up_to_its_limits),
        cmocka_unit_test(graph_takes_commands_up_to_its_limit_and_still_replays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Switching the checker on, and where its findings go. */
#include "fixture.h"

#include "mock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Its kernels touch nothing, so it is safe to let it go ahead. */
static axle_status race(void)
{
    assert_ok(launch(the.a, the.x, NULL));
    return launch(the.b, the.x, NULL);
}

static void race_with(const char *setting, uint32_t flags, axle_status status, int message_count)
{
    setenv("AXLE_CHECK", setting, 1);
    open_fixture(flags);
    unsetenv("AXLE_CHECK");
    int launches = mock_calls(MOCK_LAUNCH);
    assert_status(race(), status);
    close_fixture();
    assert_int_equal(mock_calls(MOCK_LAUNCH) - launches, status == AXLE_OK ? 2 : 1);
    assert_int_equal(take_messages(), message_count);
}

static void settings_work_as_people_type_them(void **state)
{
    static const char *const on[] = {"1", "on", "Yes", " TRUE\r\n"};
    static const char *const off[] = {"", " ", "0", "Off", "no", "false "};
    for (size_t i = 0; i < COUNT(on); i++)
        race_with(on[i], 0, AXLE_ERROR_INVALID_STATE, 1);
    for (size_t i = 0; i < COUNT(off); i++)
        race_with(off[i], 0, AXLE_OK, 0);
    race_with("warn", 0, AXLE_OK, 1);
    race_with(" WARN\n", 0, AXLE_OK, 1);
}

static void flags_add_to_the_setting(void **state)
{
    race_with("0", AXLE_RUNTIME_CHECK, AXLE_ERROR_INVALID_STATE, 1);
    race_with("", AXLE_RUNTIME_CHECK_WARN, AXLE_OK, 1);
    race_with("warn", AXLE_RUNTIME_CHECK, AXLE_OK, 1);
}

static void unknown_setting_is_refused(void **state)
{
    axle_runtime *runtime = NULL;
    setenv("AXLE_CHECK", "races", 1);
    axle_status status = axle_runtime_create(NULL, &runtime);
    unsetenv("AXLE_CHECK");
    assert_fails(status, AXLE_ERROR_INVALID_ARGUMENT, "\"races\"; it must be 1, 0 or warn");
    assert_null(runtime);
}

static void warned_calls_are_followed(void **state)
{
    open_fixture(AXLE_RUNTIME_CHECK_WARN);
    assert_ok(race());
    assert_logged(AXLE_LOG_ERROR, "race: *");
    sync_stream(the.a);
    assert_ok(launch(the.a, NULL, the.x));
    assert_logged(AXLE_LOG_ERROR, "race: *, which * (command 1 of stream \"b\" of @) writes*");
    char *memory = allocate(the.device, AXLE_MEMORY_DEVICE);
    assert_ok(axle_memory_free(the.device, memory));
    assert_fails(axle_memory_free(the.device, memory), AXLE_ERROR_INVALID_ARGUMENT, "not a live");
    assert_logged(AXLE_LOG_ERROR, "double free: *");
    tear_down(state);
}

static void marks_check_their_arguments(uint32_t flags)
{
    const axle_status invalid = AXLE_ERROR_INVALID_ARGUMENT;
    const uint32_t read = AXLE_ACCESS_READ;
    open_fixture(flags);
    axle_runtime *second = new_runtime();
    assert_fails(axle_memory_mark_part(NULL, the.x, 1), invalid, "device is NULL");
    assert_fails(axle_memory_mark_part(the.device, NULL, 1), invalid, "pointer is NULL");
    assert_fails(axle_memory_mark_part(the.device, the.x, SIZE_MAX), invalid, "too large");
    assert_fails(axle_stream_mark_access(NULL, NULL, host, 1, read), invalid, "stream is NULL");
    assert_fails(axle_stream_mark_access(the.a, NULL, NULL, 1, read), invalid, "pointer is NULL");
    assert_fails(axle_stream_mark_access(the.a, NULL, host, SIZE_MAX, read), invalid, "too large");
    assert_fails(axle_stream_mark_access(the.a, NULL, host, 1, 0), invalid, "flags is 0");
    assert_fails(axle_stream_mark_access(the.a, NULL, host, 1, 4), AXLE_ERROR_UNSUPPORTED, "flags");
    assert_fails(axle_stream_mark_access(the.a, device_named(second, "cpu"), host, 1, read),
                 invalid, "runtime");
    assert_ok(axle_memory_mark_part(the.device, NULL, 0));
    assert_ok(axle_stream_mark_access(the.a, NULL, NULL, 0, read));
    assert_ok(axle_memory_mark_part(the.other, host, 1));
    assert_status(axle_memory_mark_part(the.device, the.x, BYTES + 1), flags ? invalid : AXLE_OK);
    assert_int_equal(take_messages(), flags != 0);
    axle_runtime_release(second);
    close_fixture();
}

static void marks_check_their_arguments_either_way(void **state)
{
    marks_check_their_arguments(0);
    marks_check_their_arguments(AXLE_RUNTIME_CHECK);
}

/* With that AXLE_LOG. */
static const char *stderr_of(void (*program)(void), const char *setting)
{
    static char text[BYTES];
    FILE *file = tmpfile();
    int saved = dup(STDERR_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    setenv("AXLE_LOG", setting, 1);
    program();
    unsetenv("AXLE_LOG");
    dup2(saved, STDERR_FILENO);
    close(saved);
    ssize_t length = pread(fileno(file), text, sizeof text - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    fclose(file);
    return text;
}

static axle_runtime *runtime_without_callback(void)
{
    axle_runtime *runtime = NULL;
    axle_runtime_options options = {.struct_size = sizeof options, AXLE_RUNTIME_CHECK};
    assert_ok(axle_runtime_create(&options, &runtime));
    return runtime;
}

static void leak_without_callback(void)
{
    axle_runtime *runtime = runtime_without_callback();
    allocate(device_named(runtime, "cpu"), AXLE_MEMORY_DEVICE);
    axle_runtime_release(runtime);
}

static void race_with_callback(void)
{
    race_with("1", 0, AXLE_ERROR_INVALID_STATE, 1);
}

static void findings_go_to_stderr_unless_they_have_a_place(void **state)
{
    assert_contains(stderr_of(leak_without_callback, ""), "axle: error: leak: ");
    assert_contains(stderr_of(leak_without_callback, "error"), "axle: error: leak: ");
    assert_string_equal(stderr_of(leak_without_callback, "off"), "");
    assert_string_equal(stderr_of(race_with_callback, ""), "");
    assert_contains(stderr_of(race_with_callback, "error"), "axle: error: race: ");
}

static void misuse_what_went_with_the_runtime(void)
{
    axle_runtime *runtime = runtime_without_callback();
    axle_device *device = device_named(runtime, "cpu");
    axle_runtime_release(runtime);
    axle_runtime_release(runtime);
    uint32_t count;
    assert_fails(axle_device_count(runtime, &count), AXLE_ERROR_INVALID_ARGUMENT, "released");
    assert_fails(axle_device_sync(device, 0), AXLE_ERROR_INVALID_ARGUMENT, "released handle");
}

static void findings_outlast_the_runtime(void **state)
{
    const char *text = stderr_of(misuse_what_went_with_the_runtime, "");
    assert_contains(text, "axle: error: released handle: a runtime (");
    assert_contains(text, "is released again after its last release");
    assert_contains(text, "is used after its last release");
    assert_contains(text, "is used after its runtime's last release");
    assert_string_equal(stderr_of(misuse_what_went_with_the_runtime, "off"), "");
}

int test_settings(void)
{
    const struct CMUnitTest settings[] = {
        cmocka_unit_test(settings_work_as_people_type_them),
        cmocka_unit_test(flags_add_to_the_setting),
        cmocka_unit_test(unknown_setting_is_refused),
        cmocka_unit_test(warned_calls_are_followed),
        cmocka_unit_test(marks_check_their_arguments_either_way),
        cmocka_unit_test(findings_go_to_stderr_unless_they_have_a_place),
        cmocka_unit_test(findings_outlast_the_runtime),
    };
    return cmocka_run_group_tests(settings, NULL, NULL);
}

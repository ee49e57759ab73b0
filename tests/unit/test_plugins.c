/* Finding, checking and starting backends, and naming their devices. */
#include "mock.h"
#include "support.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char log_text[8192];

static void keep_log(void *user, uint32_t level, const char *message)
{
    size_t length = strlen(log_text);
    snprintf(log_text + length, sizeof log_text - length, "%u %s\n", level, message);
}

static axle_runtime *runtime_over(const char *path, uint32_t log_level)
{
    axle_runtime_options options = {sizeof options, AXLE_RUNTIME_NO_DEFAULT_PATH, path, keep_log,
                                    .log_level = log_level};
    axle_runtime *runtime = NULL;
    log_text[0] = '\0';
    assert_ok(axle_runtime_create(&options, &runtime));
    return runtime;
}

static void copy_file(const char *from, const char *directory, const char *name, size_t divisor)
{
    axle_image file = image_from_file(from);
    write_file(directory, name, file.data, file.size / divisor);
    free((void *)file.data);
}

static const char *reason_of(axle_runtime *runtime, const char *name)
{
    axle_backend_info info = {.struct_size = sizeof info};
    for (uint32_t i = 0; axle_backend_get_info(runtime, i, &info) == AXLE_OK; i++)
        if (strcmp(info.name, name) == 0)
            return info.reason;
    return "not listed";
}

static void broken_files_are_skipped_with_a_reason(void **state)
{
    char fifo[PATH_MAX];
    snprintf(fifo, sizeof fifo, "%s/libaxle_fifo.so", (char *)*state);
    mkfifo(fifo, 0600);
    write_file(*state, "libaxle_empty.so", "", 0);
    write_file(*state, "libaxle_text.so", "not a library", 13);
    write_file(*state, "libaxle_folder.so/file", "", 0);
    write_file(*state, "notes.txt", "", 0);
    copy_file(MINIMAL_PLUGIN, *state, "libaxle_cut.so", 2);
    copy_file(MINIMAL_PLUGIN, *state, "libaxle_renamed.so", 1);
    copy_file(MINIMAL_PLUGIN, *state, "libaxle_minimal.so", 1);

    axle_runtime *runtime = runtime_over(*state, 0);
    uint32_t count = 0;
    assert_ok(axle_backend_count(runtime, &count));
    assert_int_equal(count, 7);
    assert_ok(axle_device_count(runtime, &count));
    assert_int_equal(count, 1);
    assert_string_equal(reason_of(runtime, "minimal"), "");
    assert_contains(reason_of(runtime, "empty"), "empty");
    assert_contains(reason_of(runtime, "text"), "not an ELF file");
    assert_contains(reason_of(runtime, "fifo"), "not a regular file");
    assert_contains(reason_of(runtime, "folder"), "not a regular file");
    assert_contains(reason_of(runtime, "cut"), "truncated");
    assert_contains(reason_of(runtime, "renamed"), "libaxle_minimal.so");
    assert_contains(log_text, "2 skipped cut");
    assert_null(strstr(log_text, "started"));

    axle_device *device;
    assert_fails(axle_device_find(runtime, "cut", &device), AXLE_ERROR_NOT_FOUND, "truncated");
    assert_contains(axle_last_error(), "The devices are minimal:0");
    assert_contains(axle_last_error(), *state);
    axle_runtime_release(runtime);
}

static void a_broken_file_does_not_hide_a_good_one_of_its_name(void **state)
{
    write_file(*state, "a/libaxle_minimal.so", "broken", 6);
    copy_file(MINIMAL_PLUGIN, *state, "b/libaxle_minimal.so", 1);
    copy_file(MINIMAL_PLUGIN, *state, "c/libaxle_minimal.so", 1);
    char path[4 * PATH_MAX];
    const char *top = *state;
    snprintf(path, sizeof path, "%s/a: %s/b/ ::/no/such/place:%s/c\r\n", top, top, top);
    axle_runtime *runtime = runtime_over(path, AXLE_LOG_DEBUG);
    uint32_t count = 0;
    assert_ok(axle_device_count(runtime, &count));
    assert_int_equal(count, 1);
    assert_contains(log_text, "/no/such/place (No such file");
    assert_contains(log_text, "/b/libaxle_minimal.so is used instead");
    axle_runtime_release(runtime);
}

static void the_working_directory_is_not_searched(void **state)
{
    char before[PATH_MAX];
    axle_device *device;
    copy_file(MINIMAL_PLUGIN, *state, "libaxle_minimal.so", 1);
    assert_non_null(getcwd(before, sizeof before));
    assert_int_equal(chdir(*state), 0);
    axle_runtime *runtime = runtime_over(":: :", 0);
    assert_status(axle_device_find(runtime, NULL, &device), AXLE_ERROR_NOT_FOUND);
    const char *name = NULL;
    assert_ok(axle_backend_load(runtime, "libaxle_minimal.so", &name));
    assert_string_equal(name, "minimal");
    assert_int_equal(chdir(before), 0);
    assert_ok(axle_device_find(runtime, NULL, &device));
    assert_fails(axle_backend_load(runtime, MINIMAL_PLUGIN, NULL), AXLE_ERROR_INVALID_STATE,
                 "already");
    assert_fails(axle_backend_load(runtime, "/no/such.so", NULL), AXLE_ERROR_NOT_FOUND,
                 "/no/such.so");
    axle_runtime_release(runtime);
}

static void the_setting_adds_a_directory(void **state)
{
    copy_file(MINIMAL_PLUGIN, *state, "libaxle_minimal.so", 1);
    setenv("AXLE_BACKEND_PATH", *state, 1);
    axle_runtime *runtime = new_runtime();
    unsetenv("AXLE_BACKEND_PATH");
    assert_ptr_not_equal(device_named(runtime, "minimal"), device_named(runtime, "cpu"));
    axle_runtime_release(runtime);
}

static void a_backend_starts_only_when_it_is_named(void **state)
{
    axle_runtime *runtime = new_runtime();
    assert_ok(axle_backend_register(runtime, axle_backend_entry, NULL));
    device_named(runtime, "cpu");
    assert_int_equal(mock_live(MOCK_BACKENDS), 0);
    device_named(runtime, "mock:1");
    assert_int_equal(mock_live(MOCK_BACKENDS), 1);
    assert_int_equal(mock_calls(MOCK_OPEN), 0);
    axle_runtime_release(runtime);
}

static void names_are_read_as_people_type_them(void **state)
{
    axle_runtime *runtime = runtime_over(NULL, 0);
    assert_ok(axle_backend_load(runtime, CPU_PLUGIN, NULL));
    assert_ok(axle_backend_register(runtime, axle_backend_entry, NULL));
    axle_device *second = device_named(runtime, "mock:1");
    assert_ptr_equal(device_named(runtime, " Mock : 01\r\n"), second);
    assert_ptr_equal(device_named(runtime, NULL), device_named(runtime, "MOCK")); /* the GPU */
    const char *bad[] = {"", "mock:", "mock:2", "mock:-1", "mock:1:0", "mock:4294967296", "%s%n"};
    axle_device *device;
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_fails(axle_device_find(runtime, bad[i], &device), AXLE_ERROR_NOT_FOUND,
                     "cpu:0, mock:0, mock:1");
    setenv("AXLE_DEVICE", "MOCK:1 ", 1);
    assert_ptr_equal(device_named(runtime, NULL), second);
    setenv("AXLE_DEVICE", "tpu", 1);
    assert_fails(axle_device_find(runtime, NULL, &device), AXLE_ERROR_NOT_FOUND, "AXLE_DEVICE");
    unsetenv("AXLE_DEVICE");
    axle_runtime_release(runtime);
}

static const axle_backend *entry_without_queue_poll(const axle_core *core)
{
    static axle_backend table;
    table = *axle_backend_entry(core);
    table.queue_poll = NULL;
    return &table;
}

static void polls_end_without_queue_poll(void **state)
{
    axle_runtime *runtime = runtime_over(NULL, 0);
    assert_ok(axle_backend_register(runtime, entry_without_queue_poll, NULL));
    axle_device *device = device_named(runtime, "mock");
    axle_stream *stream = new_stream(device, 0);
    void *memory;
    assert_ok(axle_memory_alloc(device, 4, AXLE_MEMORY_DEVICE, &memory));
    assert_ok(axle_stream_copy(stream, device, memory, NULL, "abc", 4));
    axle_status status;
    while ((status = axle_stream_sync(stream, 0)) == AXLE_NOT_READY)
        sched_yield();
    assert_ok(status);
    assert_int_equal(mock_calls(MOCK_RECORD), 1);
    axle_stream_release(stream);
    axle_runtime_release(runtime);
    mock_reset();
}

static void a_streams_failure_is_logged_with_its_label(void **state)
{
    axle_runtime *runtime = runtime_over(NULL, AXLE_LOG_ERROR);
    axle_stream_options options = {.struct_size = sizeof options, .label = "100% %s"};
    axle_stream *stream;
    assert_ok(axle_backend_load(runtime, MINIMAL_PLUGIN, NULL));
    assert_ok(axle_stream_create(device_named(runtime, NULL), &options, &stream));
    assert_ok(axle_stream_call(stream, return_status, (void *)AXLE_ERROR_LIMIT));
    assert_status(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_LIMIT);
    assert_contains(log_text, "1 stream \"100% %s\" of minimal:0 failed");
    axle_stream_release(stream);
    axle_runtime_release(runtime);

    setenv("AXLE_LOG", "loud", 1);
    assert_fails(axle_runtime_create(NULL, &runtime), AXLE_ERROR_INVALID_ARGUMENT, "AXLE_LOG");
    unsetenv("AXLE_LOG");
}

static axle_runtime *contested;
static pthread_t rival;
static atomic_int rival_id;

static void *find_the_cpu(void *unused)
{
    atomic_store(&rival_id, gettid());
    axle_device *device = NULL;
    axle_device_find(contested, "cpu", &device);
    return device;
}

AXLE_API void while_loading(void);

/* The rival waits in dlopen for this constructor to end. */
void while_loading(void)
{
    pthread_create(&rival, NULL, find_the_cpu, NULL);
    await_sleep(&rival_id);
    device_named(contested, "cpu");
}

static void a_constructor_may_start_a_backend_that_another_thread_is_loading(void **state)
{
    contested = new_runtime();
    assert_non_null(dlopen(CALLS_ON_LOAD, RTLD_NOW));
    void *found = NULL;
    pthread_join(rival, &found);
    assert_ptr_equal(found, device_named(contested, "cpu"));
    axle_runtime_release(contested);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_DIRECTORY(broken_files_are_skipped_with_a_reason),
        WITH_DIRECTORY(a_broken_file_does_not_hide_a_good_one_of_its_name),
        WITH_DIRECTORY(the_working_directory_is_not_searched),
        WITH_DIRECTORY(the_setting_adds_a_directory),
        cmocka_unit_test(a_backend_starts_only_when_it_is_named),
        cmocka_unit_test(names_are_read_as_people_type_them),
        cmocka_unit_test(a_constructor_may_start_a_backend_that_another_thread_is_loading),
        cmocka_unit_test(polls_end_without_queue_poll),
        cmocka_unit_test(a_streams_failure_is_logged_with_its_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

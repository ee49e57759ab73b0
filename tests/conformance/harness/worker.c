#include "worker.h"

#include "child.h"
#include "expect.h"
#include "fresh.h"
#include "text.h"

#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct fixture fixture; /* exit handlers may use it */
static _Thread_local jmp_buf *after_skip;

static bool succeeded(axle_status status)
{
    if (status != AXLE_OK)
        complain("%s (%s)", axle_last_error(), axle_status_name(status));
    return status == AXLE_OK;
}

/* Unless it is another backend's. NULL stands for any. */
static bool name_device(axle_device *device, const char *backend)
{
    axle_device_info info = {.struct_size = sizeof info};
    OK(axle_device_get_info(device, &info));
    if (backend && strcmp(backend, info.backend) != 0)
        return false;
    char *text = formatted("%s %s", info.name, info.description);
    tell_supervisor(MESSAGE_DEVICE, text);
    free(text);
    return true;
}

static bool name_every_device(axle_runtime *runtime, const char *backend)
{
    bool any = false;
    axle_device *device;
    for (uint32_t i = 0; axle_device_at(runtime, i, &device) == AXLE_OK; i++)
        any |= name_device(device, backend);
    if (any)
        return true;
    complain("there is no device to test");
    axle_backend_info info = {.struct_size = sizeof info};
    for (uint32_t i = 0; axle_backend_get_info(runtime, i, &info) == AXLE_OK; i++)
        if (!backend || strcmp(backend, info.name) == 0)
            complain("%s: %s", info.name, info.reason);
    return false;
}

static bool name_chosen_devices(axle_runtime *runtime, const struct options *options)
{
    const char *backend = NULL;
    if (options->plugin && !succeeded(axle_backend_load(runtime, options->plugin, &backend)))
        return false;
    for (int i = 0; i < options->devices.count; i++) {
        axle_device *device;
        if (!succeeded(axle_device_find(runtime, options->devices.list[i], &device)))
            return false;
        name_device(device, NULL);
    }
    return options->devices.count || name_every_device(runtime, backend);
}

void name_devices(const void *options)
{
    axle_runtime *runtime = NULL;
    if (!succeeded(axle_runtime_create(NULL, &runtime)) || !name_chosen_devices(runtime, options))
        tell_supervisor(MESSAGE_SKIPPED, "");
    axle_runtime_release(runtime);
    tell_supervisor(MESSAGE_DONE, "");
}

static void run_and_clean(const struct test *test)
{
    static jmp_buf place;
    after_skip = &place;
    if (setjmp(place) == 0) {
        fixture_start(&fixture);
        test->body(&fixture);
    }
    after_skip = NULL;
    fixture_clean(&fixture);
}

void run_alone(const struct test *test, struct target target)
{
    fixture.target = target;
    if (!test->fresh)
        fixture_start(&fixture);
    test->body(&fixture);
    fixture_close(&fixture);
}

void serve_tests(const void *target)
{
    fixture.target = *(const struct target *)target;
    const struct test *test;
    while ((test = next_request()) && !test->fresh) {
        run_and_clean(test);
        tell_supervisor(MESSAGE_DONE, "");
    }
    if (test)
        run_alone(test, fixture.target);
    else
        fixture_close(&fixture);
    exit_test();
}

void end_test(enum outcome outcome, const char *detail)
{
    tell_supervisor(outcome == SKIPPED ? MESSAGE_SKIPPED : MESSAGE_FAILED, detail);
    if (outcome == SKIPPED && after_skip)
        longjmp(*after_skip, 1);
    _exit(outcome == SKIPPED ? EXIT_SKIPPED : EXIT_FAILED);
}

void exit_test(void)
{
    tell_supervisor(MESSAGE_DONE, "");
    exit(EXIT_SUCCESS);
}

void expect_child_passes(pid_t child)
{
    EXPECT(child > 0);
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        FAIL_TEST("cannot wait for a child process: %s", strerror(errno));
    if (WIFSIGNALED(status))
        FAIL_TEST("expected a forked child to pass, but it died: %s", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == EXIT_SKIPPED) /* it has said why */
        _exit(EXIT_SKIPPED);
    if (WEXITSTATUS(status) != 0)
        FAIL_TEST("expected a forked child to pass, but it exited with %d", WEXITSTATUS(status));
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
/* LLVM, inside a driver, gives a thread a signal stack that AddressSanitizer would try to unmap. */
AXLE_API const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "use_sigaltstack=0";
}

/* By default ThreadSanitizer would add a second to each fresh process. */
AXLE_API const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
    return "atexit_sleep_ms=50";
}
/* NOLINTEND(bugprone-reserved-identifier) */

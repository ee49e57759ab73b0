/* An object that exit kept a worker from destroying is no leak. LeakSanitizer is the judge, after
 * the handler here has run. */
#include "../conformance/harness/sanitizers.h"
#include "support.h"

#include "base/process.h"
#include "sched/workers.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct gate gate;
static atomic_int worker;

static enum task_result leave_undestroyed(struct task *task)
{
    gate_pass(&gate, AXLE_OK);
    atomic_store(&worker, (int)syscall(SYS_gettid));
    return TASK_DONE;
}

static void let_the_task_end(void)
{
    gate_open(&gate);
    await_sleep(&worker);
}

/* On a thread that ends, so that no stack keeps the pointer. */
static void *submit(void *unused)
{
    struct task *task = malloc(sizeof *task);
    if (!task)
        abort();
    *task = (struct task){.lane = LANE_WAITING, .run = leave_undestroyed};
    workers_submit(task);
    return unused;
}

static void a_task_is_under_way_at_exit(void **state)
{
#if !UNDER_ASAN
    print_message("SKIPPED leaks at exit: only a build with AddressSanitizer sees them\n");
    skip();
#endif
    pthread_t thread;
    gate_init(&gate);
    assert_int_equal(atexit(let_the_task_end), 0);
    process_watch_exit();
    assert_ok(workers_add_client());
    assert_int_equal(pthread_create(&thread, NULL, submit, NULL), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    gate_await(&gate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_task_is_under_way_at_exit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

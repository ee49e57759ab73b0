/* How work is spread over threads. The pool belongs to the process, so each test has its own. */
#include "../conformance/harness/sanitizers.h"
#include "cpu_support.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE UINT64_C(100000000000) /* a timed wait leaves the work to the workers */

static uint32_t threads_of(const struct cpu *cpu)
{
    axle_device_info info = {.struct_size = sizeof info};
    assert_ok(axle_device_get_info(cpu->device, &info));
    return info.compute_units;
}

static void the_size_follows_the_setting_and_else_the_affinity_mask(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const char *settings[] = {NULL, " 3\r\n", "0"};
    for (size_t i = 0; i < COUNT(settings); i++) {
        struct cpu cpu = cpu_open(settings[i]);
        assert_int_equal(threads_of(&cpu), i == 1 ? 3 : 1);
        cpu_close(&cpu);
    }
    const char *bad[] = {"two", "-1", "1.5", "1025", "99999999999"};
    for (size_t i = 0; i < COUNT(bad); i++) {
        axle_runtime *runtime;
        setenv("AXLE_CPU_THREADS", bad[i], 1);
        assert_fails(axle_runtime_create(NULL, &runtime), AXLE_ERROR_INVALID_ARGUMENT, bad[i]);
    }
}

static axle_status meet(const axle_cpu_group *group, void *barrier)
{
    memset(group->shared, (int)group->id[0], group->shared_bytes);
    pthread_barrier_wait(barrier);
    return *(unsigned char *)group->shared == group->id[0] ? AXLE_OK : AXLE_ERROR_BACKEND;
}

static void a_grid_runs_on_all_threads_each_with_its_own_shared_memory(void)
{
    struct cpu cpu = cpu_open("5");
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 5);
    axle_launch launch = grid_of(5);
    launch.shared_bytes = 228 << 10;
    for (int i = 0; i < 20; i++) {
        visit(&cpu, cpu.stream, launch, meet, &barrier);
        assert_ok(axle_stream_sync(cpu.stream, i % 2 ? AXLE_FOREVER : PATIENCE));
    }
}

struct uneven {
    uint32_t slow;
    sem_t others;
};

static axle_status outlast_the_others(const axle_cpu_group *group, void *user)
{
    struct uneven *uneven = user;
    if (group->id[0] != uneven->slow)
        sem_post(&uneven->others);
    for (uint32_t i = 1; group->id[0] == uneven->slow && i < group->grid[0]; i++)
        sem_wait(&uneven->others);
    return AXLE_OK;
}

static void one_slow_group_holds_up_no_other(void)
{
    struct cpu cpu = cpu_open("2");
    struct uneven uneven;
    sem_init(&uneven.others, 0, 0);
    for (uneven.slow = 0; uneven.slow < 100; uneven.slow += 9) {
        visit(&cpu, cpu.stream, grid_of(100), outlast_the_others, &uneven);
        assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
    }
}

static axle_status mark(const axle_cpu_group *group, void *marks)
{
    const uint32_t *id = group->id;
    ((char *)marks)[((size_t)id[2] * group->grid[1] + id[1]) * group->grid[0] + id[0]]++;
    return AXLE_OK;
}

static void every_group_runs_once(void)
{
    static char marks[101 * 37 * 53];
    struct cpu cpu = cpu_open("70"); /* more threads than a loop has parts */
    axle_launch launch = {sizeof launch, .grid = {101, 37, 53}, .block = {1024, 1, 1}};
    visit(&cpu, cpu.stream, launch, mark, marks);
    assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
    for (size_t i = 0; i < sizeof marks; i++)
        assert_int_equal(marks[i], 1);
}

static axle_status fail_always(const axle_cpu_group *group, void *unused)
{
    return AXLE_ERROR_NOT_FOUND;
}

static void a_failure_ends_even_the_largest_grid(void)
{
    struct cpu cpu = cpu_open("2");
    axle_launch launch = {sizeof launch, .grid = {INT32_MAX, 65535, 65535}, .block = {16, 1, 64}};
    visit(&cpu, cpu.stream, launch, fail_always, NULL);
    assert_fails(axle_stream_sync(cpu.stream, AXLE_FOREVER), AXLE_ERROR_NOT_FOUND, "kernel visit");
}

static void streams_overlap(void)
{
    struct cpu cpu = cpu_open("2");
    struct gate gate;
    gate_init(&gate);
    visit(&cpu, cpu.stream, grid_of(1), visit_gate, &gate);
    visit(&cpu, new_stream(cpu.device, 0), grid_of(1), visit_gate, &gate);
    gate_await(&gate);
    gate_await(&gate);
    assert_status(axle_device_sync(cpu.device, 0), AXLE_NOT_READY);
    gate_open(&gate);
    gate_open(&gate);
    assert_ok(axle_device_sync(cpu.device, AXLE_FOREVER));
}

static char order[8];

static axle_status sign(const axle_cpu_group *group, void *letter)
{
    order[strlen(order)] = *(char *)letter;
    return AXLE_OK;
}

static void ready_streams_run_by_priority(void)
{
    struct cpu cpu = cpu_open("1");
    struct gate gate;
    gate_init(&gate);
    visit(&cpu, cpu.stream, grid_of(1), visit_gate, &gate);
    visit(&cpu, cpu.stream, grid_of(1), sign, "n");
    gate_await(&gate);
    visit(&cpu, new_stream(cpu.device, AXLE_PRIORITY_LOW), grid_of(1), sign, "l");
    visit(&cpu, new_stream(cpu.device, AXLE_PRIORITY_HIGH), grid_of(1), sign, "h");
    gate_open(&gate);
    assert_ok(axle_device_sync(cpu.device, PATIENCE));
    assert_string_equal(order, "hnl");
}

static axle_status run_alone(const axle_cpu_group *group, void *running)
{
    bool alone = atomic_fetch_add((atomic_int *)running, 1) == 0;
    sched_yield();
    atomic_fetch_sub((atomic_int *)running, 1);
    return alone ? AXLE_OK : AXLE_ERROR_LIMIT;
}

static void the_limit_holds_over_runtimes_and_after_host_functions(void)
{
    struct cpu cpus[] = {cpu_open("1"), cpu_open("1")};
    axle_stream *streams[12];
    atomic_int running = 0;
    struct gate gate;
    gate_init(&gate);
    for (size_t i = 0; i < COUNT(streams); i++) {
        streams[i] = new_stream(cpus[i % 2].device, 0);
        assert_ok(axle_stream_call(streams[i], gate_pass, &gate));
        for (int j = 0; j < 20; j++)
            visit(&cpus[i % 2], streams[i], grid_of(4), run_alone, &running);
        gate_await(&gate);
    }
    for (size_t i = 0; i < COUNT(streams); i++)
        gate_open(&gate);
    for (size_t i = 0; i < COUNT(streams); i++)
        assert_ok(axle_stream_sync(streams[i], PATIENCE));
}

struct crowd {
    struct cpu cpu;
    uint32_t groups;
    atomic_int started, other_ran;
};

static axle_status note_start(const axle_cpu_group *group, void *user)
{
    atomic_store(&((struct crowd *)user)->started, 1);
    sched_yield();
    return AXLE_OK;
}

static void *sync_until_the_other_has_run(void *user)
{
    struct crowd *crowd = user;
    while (!atomic_load(&crowd->other_ran)) {
        visit(&crowd->cpu, crowd->cpu.stream, grid_of(crowd->groups), note_start, crowd);
        assert_ok(axle_stream_sync(crowd->cpu.stream, AXLE_FOREVER));
    }
    return NULL;
}

static void run_beside_endless_syncs(struct cpu cpu, uint32_t groups, int32_t priority)
{
    struct crowd crowd = {.cpu = cpu, .groups = groups};
    pthread_t thread;
    pthread_create(&thread, NULL, sync_until_the_other_has_run, &crowd);
    while (!atomic_load(&crowd.started))
        sched_yield();
    visit(&cpu, new_stream(cpu.device, priority), grid_of(1), visit_count, &crowd.other_ran);
    pthread_join(thread, NULL);
    assert_int_equal(atomic_load(&crowd.other_ran), 1);
}

static void a_caller_that_runs_its_own_work_starves_no_stream(void)
{
    run_beside_endless_syncs(cpu_open("1"), 1, AXLE_PRIORITY_NORMAL);
}

static void a_caller_whose_short_grids_get_help_starves_no_stream(void)
{
    struct cpu cpu = cpu_open("2");
    for (int32_t priority = AXLE_PRIORITY_LOW; priority <= AXLE_PRIORITY_HIGH; priority++)
        run_beside_endless_syncs(cpu, 64, priority);
}

static struct cpu open_with_the_worker_blocked(struct gate *gate)
{
    struct cpu cpu = cpu_open("1");
    gate_init(gate);
    assert_ok(axle_stream_call(cpu.stream, gate_pass, gate));
    gate_await(gate);
    return cpu;
}

/* Queues a host function whose thread the system refuses. */
static void call_without_a_thread(axle_stream *stream, axle_host_fn function, void *user)
{
    pthread_attr_t usual;
    pthread_attr_t impossible;
    pthread_getattr_default_np(&usual);
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, (size_t)1 << 60);
    pthread_setattr_default_np(&impossible);
    assert_ok(axle_stream_call(stream, function, user));
    pthread_setattr_default_np(&usual);
}

static void a_poll_makes_up_for_a_refused_thread(void)
{
    struct gate gate;
    struct cpu cpu = open_with_the_worker_blocked(&gate);
    axle_stream *other = new_stream(cpu.device, 0);
    call_without_a_thread(other, return_status, NULL);
    axle_status status;
    while ((status = axle_stream_sync(other, 0)) == AXLE_NOT_READY)
        sched_yield();
    assert_ok(status);
    gate_open(&gate);
    assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
}

static axle_status open_gate(void *gate, axle_status stream_status)
{
    gate_open(gate);
    return AXLE_OK;
}

static atomic_int waiter_id;

static void *sync_patiently(void *stream)
{
    atomic_store(&waiter_id, gettid());
    assert_ok(axle_stream_sync(stream, PATIENCE));
    return NULL;
}

static void a_sleeping_waiter_makes_up_for_a_refused_thread(void)
{
    struct gate gate;
    struct cpu cpu = open_with_the_worker_blocked(&gate);
    axle_stream *other = new_stream(cpu.device, 0);
    pthread_t waiter;
    pthread_create(&waiter, NULL, sync_patiently, cpu.stream);
    await_sleep(&waiter_id);
    call_without_a_thread(other, open_gate, &gate);
    pthread_join(waiter, NULL);
}

static void the_threads_end_after_the_last_stream(void)
{
    struct cpu cpu = cpu_open("4");
    int with_one = count_threads();
    atomic_int count = 0;
    visit(&cpu, cpu.stream, grid_of(1000), visit_count, &count);
    cpu_close(&cpu);
    while (count_threads() >= with_one)
        usleep(10000);
    assert_int_equal(atomic_load(&count), 1000);
}

static axle_status fork_and_return(void *child, axle_status stream_status)
{
    *(pid_t *)child = fork();
    return AXLE_OK;
}

static axle_status end_badly_in_a_child(void *child, axle_status stream_status)
{
    if (*(pid_t *)child == 0)
        _exit(7);
    return AXLE_OK;
}

static void a_child_forked_by_a_host_function_runs_no_held_command(void)
{
    struct cpu cpu = cpu_open(NULL);
    struct gate gate;
    pid_t child = -1;
    int status = -1;
    gate_init(&gate);
    assert_ok(axle_stream_call(cpu.stream, gate_pass, &gate));
    assert_ok(axle_stream_call(cpu.stream, fork_and_return, &child));
    assert_ok(axle_stream_call(cpu.stream, end_badly_in_a_child, &child));
    gate_open(&gate);
    assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
    waitpid(child, &status, 0);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) != 7);
}

static axle_stream *stream_at_exit;

static void expect_exit_to_have_reached_axle(void)
{
    _exit(axle_stream_call(stream_at_exit, return_status, NULL) == AXLE_ERROR_INVALID_STATE ? 0
                                                                                            : 1);
}

static void exit_reaches_axle_before_a_later_modules_destructors(void)
{
    struct cpu cpu = cpu_open(NULL);
    stream_at_exit = cpu.stream;
    axle_image image = image_from_file(RAW_KERNELS_3);
    assert_ok(axle_module_load(cpu.device, &image, 1, &cpu.module));
    void (*destructor)(void) = expect_exit_to_have_reached_axle;
    axle_arg arg = AXLE_ARG(destructor);
    axle_launch launch = grid_of(1);
    assert_ok(axle_stream_launch(cpu.stream, kernel_named(cpu.module, "set_destructor"), &launch,
                                 &arg, 1));
    assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
    exit(1);
}

static atomic_bool forks_are_done;

static void *load_until_the_forks_are_done(void *device)
{
    axle_image image = image_from_file(RAW_KERNELS_1);
    while (!atomic_load(&forks_are_done)) {
        axle_module *module = NULL;
        assert_ok(axle_module_load(device, &image, 1, &module));
        axle_module_release(module);
    }
    free((void *)image.data);
    return NULL;
}

static void load_and_exit(void)
{
    cpu_open(NULL);
    exit(0);
}

static void a_child_forked_while_modules_come_and_go_works(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, load_until_the_forks_are_done, cpu_open(NULL).device);
    for (int i = 0; i < 30; i++)
        run_forked(load_and_exit);
    atomic_store(&forks_are_done, true);
    pthread_join(thread, NULL);
}

static void run(void **state)
{
    void (*function)(void);
    memcpy(&function, state, sizeof function);
    run_forked(function);
}

static void run_unless_sanitized(void **state)
{
#if UNDER_TSAN || UNDER_ASAN
    print_message("a sanitizer's own state does not survive a fork from a threaded parent\n");
    skip();
#endif
    run(state);
}

int main(void)
{
#define TEST(name)                           \
    {                                        \
#name, run, NULL, NULL, (void *)name \
    }
#define FORK_TEST(name)                                       \
    {                                                         \
#name, run_unless_sanitized, NULL, NULL, (void *)name \
    }
    const struct CMUnitTest tests[] = {
        TEST(the_size_follows_the_setting_and_else_the_affinity_mask),
        TEST(a_grid_runs_on_all_threads_each_with_its_own_shared_memory),
        TEST(one_slow_group_holds_up_no_other),
        TEST(every_group_runs_once),
        TEST(a_failure_ends_even_the_largest_grid),
        TEST(streams_overlap),
        TEST(ready_streams_run_by_priority),
        TEST(the_limit_holds_over_runtimes_and_after_host_functions),
        TEST(a_caller_that_runs_its_own_work_starves_no_stream),
        TEST(a_caller_whose_short_grids_get_help_starves_no_stream),
        TEST(a_poll_makes_up_for_a_refused_thread),
        TEST(the_threads_end_after_the_last_stream),
        FORK_TEST(a_child_forked_by_a_host_function_runs_no_held_command),
        FORK_TEST(a_child_forked_while_modules_come_and_go_works),
        TEST(a_sleeping_waiter_makes_up_for_a_refused_thread),
        TEST(exit_reaches_axle_before_a_later_modules_destructors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

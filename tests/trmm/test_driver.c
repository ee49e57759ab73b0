/* usage: test_driver LIBRARY LAUNCH_CALL DEVICE
 *
 * What a simulated driver shows: that the host never waits inside a product, and failures. */
#include "sim.h"
#include "trial.h"

#include <dlfcn.h>
#include <pthread.h>
#include <time.h>

static const struct sim_control *sim;
static const char *launch_call;

struct call {
    struct trmm_team *team;
    struct trial trial;
    axle_status status;
    atomic_bool returned;
};

static void *make_call(void *user)
{
    struct call *call = user;
    call->status = trmm(call->team, &call->trial.problem);
    if (call->status != AXLE_OK)
        print_message("%s\n", axle_last_error());
    call->returned = true;
    return NULL;
}

/* Only a failure takes the whole time. */
static bool await_launches(const struct call *call, uint64_t total)
{
    for (int i = 0; i < 20000 && !call->returned && sim->calls(launch_call) < total; i++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return sim->calls(launch_call) == total;
}

static void pass_through_a_paused_device(int64_t tile, uint64_t blocks)
{
    struct call call = {new_team((struct trmm_options){tile, .memory_limit = blocks * tile * tile *
                                                                             sizeof(double)}),
                        trial_new("DLLNN", 4 * tile, 2 * tile), .status = AXLE_NOT_READY};
    struct trial *trial = &call.trial;
    assert_ok(axle_memory_register(devices[0], trial->a, trial->a_size));
    assert_ok(axle_memory_register(devices[0], trial->problem.b, trial->b_size));
    assert_product(call.team, "DLLNN", 1, 1); /* loads the kernel */

    pthread_t thread;
    uint64_t before = sim->calls(launch_call);
    sim->pause();
    assert_int_equal(pthread_create(&thread, NULL, make_call, &call), 0);
    bool all_queued = await_launches(&call, before + UINT64_C(2) * (4 + 3 + 2 + 1));
    sim->resume();
    pthread_join(thread, NULL);
    assert_true(all_queued);
    assert_ok(call.status);
    assert_right(trial);

    assert_ok(axle_memory_unregister(devices[0], trial->a));
    assert_ok(axle_memory_unregister(devices[0], trial->problem.b));
    trial_free(trial);
    trmm_team_destroy(call.team);
}

static void all_is_queued_before_the_device_does_anything(void **state)
{
    const uint64_t limits[] = {0, 14, 9, 3};
    for (size_t i = 0; i < COUNT(limits); i++)
        pass_through_a_paused_device(8, limits[i]);
}

static void a_refused_launch_is_reported_and_leaks_nothing(void **state)
{
    struct trmm_team *team = new_team((struct trmm_options){.tile = 8});
    for (uint32_t successes = 0; successes < 12; successes += 5) {
        struct trial trial = trial_new("SRUNN", 16, 24);
        sim->fail_call(launch_call, successes, 1, 999);
        assert_fails(trmm(team, &trial.problem), AXLE_ERROR_BACKEND,
                     trmm_team_share(team, 0)->device);
        trial_free(&trial);
    }
    assert_product(team, "SRUNN", 16, 24);
    trmm_team_destroy(team);
}

static void note_progress(void *last, double done)
{
    *(double *)last = done;
}

/* Its work is all queued, by a thread of its own. This comes last, since the device stays lost. */
static void a_device_that_is_lost_in_the_middle_holds_up_no_other(void **state)
{
    double done = 0;
    struct trmm_options options = {8, .weights = (double[]){1, 1}, note_progress, &done};
    struct call call = {.trial = trial_new("SLLNN", 24, 16)};
    struct trial *trial = &call.trial;
    axle_device *both[] = {devices[0], device_named(runtime, "cpu")};
    assert_ok(trmm_team_create(both, 2, &options, &call.team));
    assert_ok(axle_memory_register(devices[0], trial->a, trial->a_size));
    assert_ok(axle_memory_register(devices[0], trial->problem.b, trial->b_size));
    assert_product(call.team, "SLLNN", 2, 2); /* loads the kernel */

    pthread_t thread;
    uint64_t before = sim->calls(launch_call);
    sim->pause();
    assert_int_equal(pthread_create(&thread, NULL, make_call, &call), 0);
    bool all_queued = await_launches(&call, before + 3 + 2 + 1);
    sim->lose_device(0);
    sim->resume();
    pthread_join(thread, NULL);
    assert_true(all_queued);
    assert_status(call.status, AXLE_ERROR_DEVICE_LOST);
    assert_true(done == 0.5);

    assert_fails(trmm(call.team, &trial->problem), AXLE_ERROR_DEVICE_LOST,
                 trmm_team_share(call.team, 0)->device);
    axle_memory_unregister(devices[0], trial->a);
    axle_memory_unregister(devices[0], trial->problem.b);
    trial_free(trial);
    trmm_team_destroy(call.team);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_is_queued_before_the_device_does_anything),
        cmocka_unit_test(a_refused_launch_is_reported_and_leaks_nothing),
        cmocka_unit_test(a_device_that_is_lost_in_the_middle_holds_up_no_other),
    };
    sim = dlsym(dlopen(argv[1], RTLD_NOW), "sim_control");
    launch_call = argv[2];
    open_devices(argv + 3, argc - 3);
    return cmocka_run_group_tests(tests, NULL, close_devices);
}

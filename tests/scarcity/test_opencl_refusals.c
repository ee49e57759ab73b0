/* Each call into OpenCL is refused in turn. An error comes back or the results are right, nothing
 * hangs, and every object of the driver's is released. */
#include "errand.h"
#include "refusing_opencl.h"
#include "support.h"

static void each_call_is_refused_in_turn(void **state)
{
    const char *refused;
    int granted = 0;
    do {
        opencl_refuse_after(granted);
        struct outcome outcome = errand_run("opencl", (axle_runtime_options){0}, true);
        refused = opencl_stop_refusing();
        assert_coped(outcome, refused, granted++);
        if (opencl_live_objects())
            fail_msg("with %s refused after %d calls, %d objects are left", refused, granted - 1,
                     opencl_live_objects());
    } while (refused);
    print_message("%d calls\n", granted);
    assert_true(granted > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_call_is_refused_in_turn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

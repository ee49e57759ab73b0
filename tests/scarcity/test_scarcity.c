/* Each of Axle's requests for memory, a file or a thread is refused in turn. An error comes back or
 * the results are right, nothing hangs, and the runtime comes to its end. LeakSanitizer sees to the
 * rest.
 *
 *     test_scarcity DEVICE PLUGIN_FILE
 */
#include "errand.h"
#include "scarcity.h"
#include "support.h"

#include <stdio.h>
#include <string.h>

static const char *device_name;

static void sweep(bool lasts, axle_runtime_options options)
{
    const char *refused;
    int granted = 0;
    do {
        scarcity_begin(granted, lasts);
        struct outcome outcome = errand_run(device_name, options, !lasts);
        refused = scarcity_end();
        assert_coped(outcome, refused, granted++);
    } while (refused);
    print_message("%d requests\n", granted);
    assert_true(granted > 50);
}

static void one_refusal_is_survived(void **state)
{
    sweep(false, (axle_runtime_options){0});
}

static void all_is_released_while_nothing_is_granted(void **state)
{
    sweep(true, (axle_runtime_options){0});
}

static void layers_survive_a_refusal(void **state)
{
    sweep(false, (axle_runtime_options){.flags = AXLE_RUNTIME_CHECK});
}

static void layers_survive_a_refusal_while_tracing(void **state)
{
    sweep(false, (axle_runtime_options){.trace_path = "/dev/null"});
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: test_scarcity DEVICE PLUGIN_FILE\n", stderr);
        return 2;
    }
    device_name = argv[1];
    scarcity_watch("libaxle.so.1");
    scarcity_watch(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_refusal_is_survived),
        cmocka_unit_test(all_is_released_while_nothing_is_granted),
        cmocka_unit_test(layers_survive_a_refusal),
        cmocka_unit_test(layers_survive_a_refusal_while_tracing),
    };
    if (strcmp(device_name, "cpu") != 0) /* the layers are the same on every device */
        cmocka_set_skip_filter("layers_*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}

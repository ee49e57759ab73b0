#include "setup.h"

#include "execute.h"
#include "generate.h"
#include "model.h"
#include "support.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    SECONDS_FOR_A_PROGRAM = 120
};

static const char *command;
static char **names;
static uint32_t first_seed, seed_count, seed;

static bool read_number(const char *text, uint32_t *out)
{
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    *out = (uint32_t)number;
    return end != text && !*end && number <= UINT32_MAX;
}

bool read_arguments(int argc, char **argv)
{
    command = argv[0];
    names = argv + 1;
    if (argc == 5 && read_number(argv[3], &first_seed) && read_number(argv[4], &seed_count) &&
        seed_count)
        return true;
    fprintf(stderr, "usage: %s DEVICE DEVICE FIRST_SEED COUNT\n", command);
    return false;
}

axle_runtime *open_devices(const axle_runtime_options *options, axle_device *devices[DEVICES])
{
    axle_runtime *runtime;
    assert_ok(axle_runtime_create(options, &runtime));
    assert_ok(axle_backend_load(runtime, MOCK_PLUGIN, NULL));
    assert_ok(axle_backend_load(runtime, MINIMAL_PLUGIN, NULL));
    for (int i = 0; i < DEVICES; i++)
        devices[i] = device_named(runtime, names[i]);
    if (devices[0] == devices[1])
        fail_msg("%s and %s are one device, and a program needs two", names[0], names[1]);
    return runtime;
}

static void ask_for_kernels(bool launches[DEVICES])
{
    axle_device *devices[DEVICES];
    axle_runtime *runtime = open_devices(NULL, devices);
    for (int i = 0; i < DEVICES; i++) {
        launches[i] = can_launch(devices[i]);
        if (!launches[i])
            print_message("%s runs none of the images, so it gets no launches\n", names[i]);
    }
    axle_runtime_release(runtime);
}

void for_each_program(void (*check)(const struct program *program))
{
    static struct program program;
    bool launches[DEVICES];
    ask_for_kernels(launches);
    for (seed = first_seed; seed - first_seed < seed_count; seed++) {
        print_message("seed %u\n", seed); /* for a crash or a hang */
        alarm(SECONDS_FOR_A_PROGRAM);
        generate(seed, launches, &program);
        check(&program);
    }
    alarm(0);
}

void fail_at(const struct program *program, int op, const char *what, const char *detail)
{
    print_program(stderr, program, op);
    fail_msg("seed %u, operation %d: %s: %s\nto repeat it: %s %s %s %u 1", seed, op, what, detail,
             command, names[0], names[1], seed);
}

void compare_with_model(const struct program *program, const struct results *actual)
{
    static struct results expected;
    run_model(program, &expected);
    for (int i = 0; i < program->op_count; i++)
        if (program->ops[i].kind == OP_READ && actual->digests[i] != expected.digests[i])
            fail_at(program, i, "a wrong result", "the model reads something else");
}

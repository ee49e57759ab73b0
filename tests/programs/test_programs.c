/* Random programs on two devices give what the serial model gives, and leave no memory behind. */
#include "execute.h"
#include "generate.h"
#include "setup.h"
#include "support.h"

#include <unistd.h>

/* Released pools and graphs give their memory back on a worker. */
static bool gives_back_all_memory(axle_device *device)
{
    axle_memory_info info = {.struct_size = sizeof info, .allocated = 1};
    axle_pool *pool;
    assert_ok(axle_device_get_pool(device, &pool));
    for (int tries = 0; tries < 30000 && info.allocated; tries++) {
        usleep(tries ? 1000 : 0);
        assert_ok(axle_pool_trim(pool, 0));
        assert_ok(axle_memory_get_info(device, &info));
    }
    return info.allocated == 0;
}

static void check_program(const struct program *program)
{
    static struct results results;
    axle_device *devices[DEVICES];
    axle_runtime *runtime = open_devices(NULL, devices);
    int last;
    axle_status status = execute(program, devices, &results, &last);
    if (status != AXLE_OK)
        fail_at(program, last, axle_status_name(status), axle_last_error());
    compare_with_model(program, &results);
    for (int i = 0; i < DEVICES; i++)
        if (!gives_back_all_memory(devices[i]))
            fail_at(program, last, "memory is still held", i ? "on the second" : "on the first");
    axle_runtime_release(runtime);
}

static void programs_give_what_the_model_gives(void **state)
{
    for_each_program(check_program);
}

/* Otherwise a change to the generator could make the test above an idle one. */
static void programs_have_every_kind_of_operation(void **state)
{
    static struct program program;
    int counts[OP_KINDS] = {0};
    for (uint32_t seed = 0; seed < 20; seed++) {
        generate(seed, (bool[DEVICES]){true, false}, &program);
        for (int i = 0; i < program.op_count; i++)
            counts[program.ops[i].kind]++;
    }
    for (int kind = 0; kind < OP_KINDS; kind++)
        if (counts[kind] < 3)
            fail_msg("there are only %d operations of kind %d", counts[kind], kind);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_have_every_kind_of_operation),
        cmocka_unit_test(programs_give_what_the_model_gives),
    };
    return read_arguments(argc, argv) ? cmocka_run_group_tests(tests, NULL, NULL) : 2;
}

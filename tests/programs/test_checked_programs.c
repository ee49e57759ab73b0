/* The checker finds nothing in a random program. With one wait taken out, it stops the program at
 * exactly the operation that races.h names, and if there is none the results stay right. */
#include "execute.h"
#include "races.h"
#include "setup.h"
#include "support.h"

#include <string.h>

static int needed_count, spare_count;

static void count_message(void *count, uint32_t level, const char *message)
{
    ++*(atomic_int *)count;
}

static void run_checked(const struct program *program, int race)
{
    static struct results results;
    atomic_int message_count = 0;
    axle_runtime_options options = {sizeof options, AXLE_RUNTIME_CHECK, .log = count_message,
                                    .log_user = &message_count};
    axle_device *devices[DEVICES];
    axle_runtime *runtime = open_devices(&options, devices);
    message_count = 0; /* plugins without a driver */
    int last;
    axle_status status = execute(program, devices, &results, &last);
    if (race != NONE && (status == AXLE_OK || last > race))
        fail_at(program, race, "no finding", "it races with an earlier operation");
    if (status != AXLE_OK && (status != AXLE_ERROR_INVALID_STATE || last != race))
        fail_at(program, last, axle_status_name(status), axle_last_error());
    if (race != NONE) {
        bool unjoined = program->ops[race].kind == OP_END;
        if (!strstr(axle_last_error(), "use before allocation: "))
            assert_contains(axle_last_error(), unjoined ? "was not joined back" : "race: ");
        assert_int_equal(message_count, !unjoined);
    }
    axle_runtime_release(runtime);
    if (race == NONE) {
        assert_int_equal(message_count, 0);
        compare_with_model(program, &results);
    }
}

static void check_whole(const struct program *program)
{
    assert_int_equal(find_first_race(program), NONE);
    run_checked(program, NONE);
}

static void right_programs_give_no_finding(void **state)
{
    for_each_program(check_whole);
}

/* Without that wait, the stream's commands would run rather than be captured. */
static bool joins_capture(const struct program *program, int index)
{
    const struct op *wait = &program->ops[index];
    for (const struct op *op = wait - 1; wait->graph != NONE; op--)
        if (op->stream == wait->stream && (op->graph == wait->graph || op->kind == OP_BEGIN))
            return false;
        else if (op->kind == OP_BEGIN)
            return true;
    return false;
}

/* A spare wait costs a whole run, so only some of those are tried. */
static void check_without_each_wait(const struct program *program)
{
    static struct program shorter;
    for (int i = 0; i < program->op_count; i++) {
        if (program->ops[i].kind != OP_WAIT || joins_capture(program, i))
            continue;
        shorter = *program;
        memmove(&shorter.ops[i], &shorter.ops[i + 1], (--shorter.op_count - i) * sizeof(struct op));
        int race = find_first_race(&shorter);
        if (race != NONE)
            needed_count++;
        if (race != NONE || spare_count++ % 8 == 0)
            run_checked(&shorter, race);
    }
}

static void each_needed_wait_is_missed(void **state)
{
    for_each_program(check_without_each_wait);
    print_message("%d waits were needed, and %d were not\n", needed_count, spare_count);
    assert_true(needed_count > 0 && spare_count > 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_programs_give_no_finding),
        cmocka_unit_test(each_needed_wait_is_missed),
    };
    return read_arguments(argc, argv) ? cmocka_run_group_tests(tests, NULL, NULL) : 2;
}

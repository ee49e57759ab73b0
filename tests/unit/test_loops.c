/* A helper that always finds the next loop on offer, which no caller of the API can arrange. */
#include "sched/census.h"
#include "sched/loops.h"
#include "support.h"

#include <unistd.h>

enum {
    MOST_LOOPS = 100
};

static atomic_bool task_has_run;

static enum task_result note_run(struct task *task)
{
    atomic_store(&task_has_run, true);
    return TASK_DONE;
}

static axle_status pass_gate(void *gate, uint64_t begin, uint64_t end)
{
    return gate_pass(gate, AXLE_OK);
}

static struct loop_post *offer(struct loop *loop, struct gate *gate)
{
    loop_init(loop, 1, 2, pass_gate, gate);
    struct loop_post *post = loops_post(loop, 1, LANE_NORMAL);
    workers_recruit();
    return post;
}

/* The task is in the low lane, for which a helper leaves no loop. */
static void an_unbroken_run_of_loops_starves_no_task(void **state)
{
    static struct loop loops[2];
    static struct gate gate;
    static struct task task = {.lane = LANE_LOW, .run = note_run};
    gate_init(&gate);
    assert_ok(workers_add_client());
    census_set_size(2, 2);
    workers_enter(LANE_NORMAL);
    struct loop_post *post = offer(&loops[0], &gate);
    gate_await(&gate);
    workers_submit(&task);
    for (int i = 1; i < MOST_LOOPS && !atomic_load(&task_has_run); i++) {
        struct loop_post *next = offer(&loops[i % 2], &gate);
        usleep(10); /* after a shorter loop the helper would pause, and look for tasks meanwhile */
        gate_open(&gate);
        gate_await(&gate);
        loops_retract(post, false);
        post = next;
    }
    assert_true(atomic_load(&task_has_run));
    gate_open(&gate);
    loops_retract(post, false);
    workers_leave();
    workers_remove_client();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_unbroken_run_of_loops_starves_no_task)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Checking a replay: its changed launches, and all that it touches. */
#include "check/history.h"
#include "check/strands.h"
#include "check/visit.h"
#include "graph/graph.h"

#define FOR_EACH_TOUCH(step, touch, plan)                                                      \
    for (struct step *step = (plan)->steps; step && step < (plan)->steps + (plan)->step_count; \
         step++)                                                                               \
        for (struct touch *touch = step->touches.items;                                        \
             touch < step->touches.items + step->touches.count; touch++)

static bool are_the_same(const struct touches *a, const struct touches *b)
{
    if (a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->items[i].at.address != b->items[i].at.address ||
            a->items[i].argument != b->items[i].argument ||
            a->items[i].writes != b->items[i].writes)
            return false;
    return true;
}

static axle_status take_in_launch(struct checker *checker, struct plan *plan, struct step *step,
                                  axle_graph *graph, uint32_t index)
{
    struct touches latest;
    struct command command = {.kind = COMMAND_LAUNCH};
    lock_acquire(&graph->script.lock);
    command.launch = graph->script.nodes[graph->launches[index]].latest->launch;
    axle_status status = touches_of_command(graph->device, &command, &latest);
    lock_release(&graph->script.lock);
    TRY(status);
    if (are_the_same(&latest, &step->touches)) {
        touches_clear(&latest);
        return AXLE_OK;
    }
    touches_clear(&step->touches);
    step->touches = latest;
    plan->changed = true;
    for (uint32_t i = 0; i < latest.count; i++)
        TRY(touch_locate(checker, &latest.items[i]));
    return AXLE_OK;
}

/* A graph's block keeps its address once it is freed, and the pool orders all that use it (G4). */
static bool is_scratch(const struct touch *touch)
{
    return touch->buffer && touch->buffer->freed && touch->buffer->allocated_in;
}

/* So does memory that was freed during the capture. */
static bool is_kept(const struct plan *plan, const struct touch *touch)
{
    return touch->buffer && touch->buffer->freed_in == plan->capture_id;
}

static axle_status catch_up(struct checker *checker, struct plan *plan, axle_graph *graph)
{
    uint32_t launch = 0;
    for (uint32_t i = 0; i < plan->step_count && launch < graph->launch_count; i++)
        if (plan->steps[i].is_launch)
            TRY(take_in_launch(checker, plan, &plan->steps[i], graph, launch++));
    /* A graph borrows addresses, which may be allocated anew. */
    FOR_EACH_TOUCH (step, touch, plan)
        if (touch->buffer && touch->buffer->freed && !is_scratch(touch) && !is_kept(plan, touch))
            TRY(touch_locate(checker, touch));
    return AXLE_OK;
}

static axle_status check_steps(const struct checker *checker, struct plan *plan)
{
    FOR_EACH_TOUCH (step, touch, plan) {
        struct actor actor = {&step->moment, plan->capture_id};
        struct mark mark = touch_mark(touch, step->deed, NULL);
        TRY(history_check(checker, &plan->history, &actor, touch, &mark));
        TRY(history_add(&plan->history, touch, &mark));
    }
    plan->changed = false;
    return AXLE_OK;
}

static axle_status check_replay(const struct visit *visit, struct plan *plan)
{
    const struct checker *checker = visit->checker;
    struct actor actor = visit_actor(visit);
    FOR_EACH_TOUCH (step, touch, plan) {
        struct mark mark = touch_mark(touch, visit->step.deed, step->deed);
        if (is_scratch(touch))
            continue;
        if (!is_kept(plan, touch))
            TRY(touch_check(checker, touch, &mark));
        if (!visit->follows_order)
            continue;
        TRY(touch_check_allocated(checker, &actor, touch, &mark));
        TRY(history_check(checker, &checker->history, &actor, touch, &mark));
    }
    axle_status status = plan->changed ? check_steps(checker, plan) : AXLE_OK;
    history_clear(&plan->history);
    return status;
}

axle_status before_replay(struct visit *visit)
{
    struct checker *checker = visit->checker;
    const struct record *record = records_find(checker, visit->operation->graph);
    struct plan *plan = record ? record->plan : NULL;
    if (!plan)
        return AXLE_OK;
    TRY(catch_up(checker, plan, visit->operation->graph));
    TRY(visit_add_deed(visit, "a replay", ""));
    struct moment *moment = &visit->step.moment;
    TRY(moment_join(moment, &plan->outside));
    TRY(moment_join(moment, &plan->pool->moment));
    if (!visit->in_host_function)
        TRY(visit_judge(visit, check_replay(visit, plan)));

    moment_set(strand_moment(checker, visit->strand, 0), moment);
    moment_set(&plan->pool->moment, moment);
    FOR_EACH_TOUCH (step, touch, plan) {
        struct mark mark = touch_mark(touch, visit->step.deed, step->deed);
        if (visit->follows_order && !is_scratch(touch))
            TRY(history_add(&checker->history, touch, &mark));
    }
    return AXLE_OK;
}

/* Checking a replay: its changed launches, and all that it touches. */
#include "check/history.h"
#include "check/visit.h"
#include "graph/graph.h"

#define FOR_EACH_TOUCH(step, touch, plan)                                                      \
    for (struct step *step = (plan)->steps; step && step < (plan)->steps + (plan)->step_count; \
         step++)                                                                               \
        for (struct touch *touch = step->touches.items;                                        \
             touch < step->touches.items + step->touches.count; touch++)

static struct touch *find_same(const struct touches *touches, const struct touch *wanted)
{
    for (uint32_t i = 0; i < touches->count; i++) {
        struct touch *touch = &touches->items[i];
        if (touch->argument == wanted->argument && touch->at.address == wanted->at.address)
            return touch;
    }
    return NULL;
}

/* An argument that has not changed keeps its buffer, whose address may be another's by now. */
static axle_status take_in_launch(struct plan *plan, struct step *step, axle_graph *graph)
{
    struct touches latest;
    struct command command = {.kind = COMMAND_LAUNCH};
    lock_acquire(&graph->script.lock);
    command.launch = graph->script.nodes[step->node].latest->launch;
    axle_status status = touches_of_command(graph->device, &command, &latest);
    lock_release(&graph->script.lock);
    TRY(status);
    for (struct touch *touch = latest.items; touch < latest.items + latest.count; touch++) {
        const struct touch *old = find_same(&step->touches, touch);
        bool writes = touch->writes;
        plan->changed |= !old || old->writes != writes;
        if (old)
            *touch = *old;
        touch->writes = writes;
        buffer_ref(touch->buffer);
    }
    touches_clear(&step->touches);
    step->touches = latest;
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

/* A graph borrows addresses, which may be allocated anew or marked as parts. Freed memory that no
 * allocation has replaced stays what it was, even if the driver has it back. */
static axle_status locate_again(struct checker *checker, struct plan *plan, struct touch *touch)
{
    struct touch now = *touch;
    now.buffer = NULL;
    TRY(touch_locate(checker, &now));
    if (now.buffer || !touch->buffer || touch->buffer->kind == AXLE_MEMORY_REGISTERED) {
        plan->changed |= now.extent[0] != touch->extent[0];
        buffer_unref(touch->buffer);
        *touch = now;
    }
    return AXLE_OK;
}

/* A launch that raced with the end of its capture has a step, but no node of its own. */
static bool has_launch(const struct script *script, const struct step *step)
{
    return step->is_launch && step->node < script->count &&
           script->nodes[step->node].command.kind == COMMAND_LAUNCH;
}

static axle_status catch_up(struct checker *checker, struct plan *plan, axle_graph *graph)
{
    for (uint32_t i = 0; i < plan->step_count; i++)
        if (has_launch(&graph->script, &plan->steps[i]))
            TRY(take_in_launch(plan, &plan->steps[i], graph));
    FOR_EACH_TOUCH (step, touch, plan)
        if (!is_scratch(touch) && !is_kept(plan, touch))
            TRY(locate_again(checker, plan, touch));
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

static struct plan *plan_to_replay(const struct visit *visit)
{
    const struct record *record = records_find(visit->checker, visit->operation->graph);
    return record ? record->plan : NULL;
}

static axle_status note_replay(struct visit *visit)
{
    struct plan *plan = plan_to_replay(visit);
    visit_advance(visit);
    moment_set(&plan->pool->moment, &visit->step.moment);
    FOR_EACH_TOUCH (step, touch, plan) {
        struct mark mark = touch_mark(touch, visit->step.deed, step->deed);
        if (visit->follows_order && !is_scratch(touch))
            TRY(history_add(&visit->checker->history, touch, &mark));
    }
    return AXLE_OK;
}

axle_status before_replay(struct visit *visit)
{
    struct plan *plan = plan_to_replay(visit);
    if (!plan)
        return AXLE_OK;
    TRY(catch_up(visit->checker, plan, visit->operation->graph));
    TRY(visit_add_deed(visit, "a replay", ""));
    TRY(moment_join(&visit->step.moment, &plan->outside));
    TRY(moment_join(&visit->step.moment, &plan->pool->moment));
    if (!visit->in_host_function)
        TRY(visit_judge(visit, check_replay(visit, plan)));
    return visit_note_later(visit, note_replay);
}

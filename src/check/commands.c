/* Checking commands and marked accesses: queued, captured or blocking. */
#include "check/history.h"
#include "check/visit.h"
#include "graph/capture_commands.h"

static axle_status describe(struct visit *visit)
{
    const struct operation *operation = visit->operation;
    if (operation->kind == OPERATION_MARK_ACCESS) {
        TRY(touches_of_access(operation->access, &visit->step.touches));
        return visit_add_deed(visit, "a marked access", "");
    }
    if (operation->kind == OPERATION_NATIVE)
        return visit_add_deed(visit, "a native command", "");
    const struct command *command = operation->command;
    TRY(touches_of_command(operation->device, command, &visit->step.touches));
    visit->step.is_launch = command->kind == COMMAND_LAUNCH;
    if (!operation->stream)
        return visit_add_deed(visit, "a blocking copy", "");
    if (command->kind == COMMAND_LAUNCH)
        return visit_add_deed(visit, "a launch of ", command->launch.kernel->info.name);
    return visit_add_deed(visit,
                          command->kind == COMMAND_COPY   ? "a copy"
                          : command->kind == COMMAND_FILL ? "a fill"
                                                          : "a host function",
                          "");
}

static axle_status check_touches(const struct visit *visit, const struct history *history)
{
    const struct checker *checker = visit->checker;
    const struct step *step = &visit->step;
    struct actor actor = visit_actor(visit);
    for (uint32_t i = 0; i < step->touches.count; i++) {
        const struct touch *touch = &step->touches.items[i];
        struct mark mark = touch_mark(touch, step->deed, NULL);
        TRY(touch_check(checker, touch, &mark));
        if (!history)
            continue;
        TRY(touch_check_allocated(checker, &actor, touch, &mark));
        TRY(history_check(checker, history, &actor, touch, &mark));
    }
    return AXLE_OK;
}

static struct history *history_if_followed(const struct visit *visit)
{
    return visit->follows_order ? visit_history(visit) : NULL;
}

static axle_status note_command(struct visit *visit)
{
    const struct step *step = &visit->step;
    struct history *history = history_if_followed(visit);
    visit_advance(visit);
    for (uint32_t i = 0; history && i < step->touches.count; i++) {
        const struct touch *touch = &step->touches.items[i];
        struct mark mark = touch_mark(touch, step->deed, NULL);
        TRY(history_add(history, touch, &mark));
    }
    return AXLE_OK;
}

axle_status before_command(struct visit *visit)
{
    struct touches *touches = &visit->step.touches;
    TRY(describe(visit));
    for (uint32_t i = 0; i < touches->count; i++)
        TRY(touch_locate(visit->checker, &touches->items[i]));
    if (!visit->in_host_function)
        TRY(visit_judge(visit, check_touches(visit, history_if_followed(visit))));
    /* A blocking copy is over before any later call. */
    return visit->operation->stream ? visit_note_later(visit, note_command) : AXLE_OK;
}

axle_status after_command(struct visit *visit)
{
    struct plan *plan = plans_find(visit->checker, visit->capture_id);
    if (!plan)
        return AXLE_OK;
    visit->step.node = capture_last_node();
    return plan_add(plan, &visit->step);
}

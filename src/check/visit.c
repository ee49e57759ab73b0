#include "check/visit.h"

#include "check/strands.h"

axle_status visit_judge(struct visit *visit, axle_status status)
{
    if (status == AXLE_OK || status == AXLE_ERROR_OUT_OF_HOST_MEMORY)
        return status;
    visit->finding = status;
    return visit->checker->only_warns ? AXLE_OK : status;
}

axle_status visit_add_deed(struct visit *visit, const char *action, const char *kernel)
{
    struct checker *checker = visit->checker;
    struct strand *strand = visit->operation->stream ? &checker->strands[visit->strand] : NULL;
    struct deed *deed = visit->step.deed = deed_create(action, kernel, strand ? strand->name : "");
    if (!deed)
        return AXLE_ERROR_OUT_OF_HOST_MEMORY;
    if (!strand)
        return AXLE_OK;
    const struct plan *plan = plans_find(checker, visit->capture_id);
    moment_set(&visit->step.moment, strand_moment(checker, visit->strand, visit->capture_id));
    deed->strand = visit->strand;
    deed->tick = visit->step.moment.tick = ++checker->last_tick;
    deed->number = (plan ? plan->deed_count : strand->deed_count) + 1;
    deed->captured = plan != NULL;
    return AXLE_OK;
}

void visit_advance(const struct visit *visit)
{
    struct checker *checker = visit->checker;
    if (!visit->operation->stream)
        return;
    struct plan *plan = plans_find(checker, visit->capture_id);
    *(plan ? &plan->deed_count : &checker->strands[visit->strand].deed_count) += 1;
    moment_set(strand_moment(checker, visit->strand, visit->capture_id), &visit->step.moment);
}

axle_status visit_note_later(struct visit *visit, axle_status (*note)(struct visit *visit))
{
    visit->note = note;
    visit->checker->unnoted = visit;
    return AXLE_OK;
}

axle_status visit_note_last(struct checker *checker)
{
    struct visit *visit = checker->unnoted;
    checker->unnoted = NULL;
    return visit ? visit->note(visit) : AXLE_OK;
}

struct actor visit_actor(const struct visit *visit)
{
    return (struct actor){&visit->step.moment, visit->capture_id};
}

struct history *visit_history(const struct visit *visit)
{
    if (!visit->capture_id)
        return &visit->checker->history;
    struct plan *plan = plans_find(visit->checker, visit->capture_id);
    return plan ? &plan->history : NULL;
}

#include "check/plans.h"

#include "base/array.h"
#include "check/history.h"
#include "graph/graph.h"

axle_status plans_begin_capture(struct checker *checker, uint64_t id, uint32_t origin,
                                const axle_pool *pool)
{
    struct plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return AXLE_ERROR_OUT_OF_HOST_MEMORY;
    plan->capture_id = id;
    plan->origin = origin;
    list_append(&checker->plans, &plan->link);
    return pool ? records_hold(checker, pool, &plan->pool) : AXLE_OK;
}

struct plan *plans_find(const struct checker *checker, uint64_t capture_id)
{
    LIST_FOR_EACH (link, &checker->plans)
        if (plan_of(link)->capture_id == capture_id)
            return plan_of(link);
    return NULL;
}

static struct plan *take_by_origin(struct checker *checker, uint32_t origin)
{
    LIST_FOR_EACH (link, &checker->plans)
        if (plan_of(link)->origin == origin) {
            list_remove(&checker->plans, link);
            return plan_of(link);
        }
    return NULL;
}

axle_status plans_end_capture(struct checker *checker, uint32_t origin, const axle_graph *graph)
{
    struct record *record;
    TRY(records_get(checker, graph, HANDLE_GRAPH, &record));
    record->user_refs = 1;
    struct plan *plan = record->plan = take_by_origin(checker, origin);
    if (!plan)
        return AXLE_OK;
    history_clear(&plan->history);
    return plan->pool ? AXLE_OK : records_hold(checker, graph->pool, &plan->pool);
}

void plans_drop_capture(struct checker *checker, uint32_t origin)
{
    struct plan *plan = take_by_origin(checker, origin);
    if (plan)
        plan_destroy(checker, plan);
}

axle_status plan_add(struct plan *plan, struct step *step)
{
    MAKE_ROOM(plan->steps, plan->step_count, "the checker");
    plan->steps[plan->step_count++] = *step;
    *step = (struct step){0};
    return AXLE_OK;
}

void step_clear(struct step *step)
{
    deed_unref(step->deed);
    moment_clear(&step->moment);
    touches_clear(&step->touches);
}

void plan_destroy(struct checker *checker, struct plan *plan)
{
    for (uint32_t i = 0; i < plan->step_count; i++)
        step_clear(&plan->steps[i]);
    free(plan->steps);
    history_clear(&plan->history);
    moment_clear(&plan->outside);
    if (plan->pool)
        records_let_go(checker, plan->pool);
    free(plan);
}

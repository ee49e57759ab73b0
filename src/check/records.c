#include "check/records.h"

#include "check/plans.h"
#include "check/strands.h"
#include "pool/pool.h"

#include <stdlib.h>

struct record *records_find(const struct checker *checker, const void *handle)
{
    return spans_find(&checker->handles, (uintptr_t)handle, (uintptr_t)handle + 1);
}

axle_status records_get(struct checker *checker, const void *handle, enum handle_type type,
                        struct record **out)
{
    if ((*out = records_find(checker, handle)))
        return AXLE_OK;
    struct record *record = *out = calloc(1, sizeof *record);
    if (!record)
        return AXLE_ERROR_OUT_OF_HOST_MEMORY;
    record->span = (struct span){(uintptr_t)handle, (uintptr_t)handle + 1};
    record->type = type;
    /* The device's pool orders its graphs' replays for as long as the device lasts. */
    record->holds = type == HANDLE_POOL && ((const axle_pool *)handle)->of_device;
    if ((type != HANDLE_STREAM || strands_add(checker, handle, &record->strand) == AXLE_OK) &&
        spans_add(&checker->handles, &record->span) == AXLE_OK)
        return AXLE_OK;
    free(record);
    return AXLE_ERROR_OUT_OF_HOST_MEMORY;
}

static void remove_if_unused(struct checker *checker, struct record *record)
{
    if (record->user_refs || record->holds)
        return;
    spans_remove(&checker->handles, &record->span);
    moment_clear(&record->moment);
    free(record);
}

void records_release(struct checker *checker, struct record *record)
{
    if (--record->user_refs)
        return;
    if (record->type == HANDLE_STREAM) {
        checker->strands[record->strand].released = true;
        plans_drop_capture(checker, record->strand);
    }
    if (record->plan)
        plan_destroy(checker, record->plan);
    remove_if_unused(checker, record);
}

axle_status records_hold(struct checker *checker, const axle_pool *pool, struct record **out)
{
    struct record *record;
    TRY(records_get(checker, pool, HANDLE_POOL, &record));
    record->holds++;
    *out = record;
    return AXLE_OK;
}

void records_let_go(struct checker *checker, struct record *record)
{
    record->holds--;
    remove_if_unused(checker, record);
}

void records_clear(struct checker *checker)
{
    for (struct link *link; (link = list_pop(&checker->plans));) {
        plan_of(link)->pool = NULL;
        plan_destroy(checker, plan_of(link));
    }
    /* Only a checker that gave up has more left than its devices' pools. */
    for (struct record *record; (record = spans_any(&checker->handles));) {
        if (record->plan) {
            record->plan->pool = NULL;
            plan_destroy(checker, record->plan);
        }
        record->user_refs = record->holds = 0;
        remove_if_unused(checker, record);
    }
}

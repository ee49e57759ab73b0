/* Fitting a share into a device's memory. */
#include "member.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    USUAL_TILE = 1024,
    LARGE_TILE = 2048, /* in place, and to fill a large GPU if A has at least four to a side */
    SMALLEST_TILE = 16,
    LEAST_BLOCKS = 3, /* one each of A, B and C */
    AHEAD_BLOCKS = 4, /* more that let copies overlap compute */
    AMPLE_BLOCKS = 16 /* a default tile shrinks until so many fit */
};

/* Some is left for the vendor's library, and for the rest of the program. */
static axle_status find_budget(const struct member *member, uint64_t *out)
{
    axle_memory_info memory = {.struct_size = sizeof memory};
    axle_pool_info pool = {.struct_size = sizeof pool};
    TRY(axle_memory_get_info(member->device, &memory));
    TRY(axle_pool_get_info(member->pool, &pool));
    uint64_t usable = (memory.free + pool.reserved) / 8 * 7;
    *out = pool.limit ? MIN(pool.limit, usable) : usable;
    return AXLE_OK;
}

axle_status plan_choose_tile(const struct member *member, const struct trmm_problem *problem,
                             int64_t *out)
{
    if (member->options->tile || member->library->in_place) {
        *out = member->options->tile ? member->options->tile : LARGE_TILE;
        return AXLE_OK;
    }
    uint64_t budget;
    TRY(find_budget(member, &budget));
    uint64_t elements = budget / AMPLE_BLOCKS / trmm_element_size(problem);
    uint64_t tile = trmm_order(problem) / LARGE_TILE >= 4 ? LARGE_TILE : USUAL_TILE;
    while (tile > SMALLEST_TILE && tile * tile > elements)
        tile /= 2;
    *out = (int64_t)tile;
    return AXLE_OK;
}

axle_status plan_refuse_tile(int64_t tile)
{
    return axle_fail(AXLE_ERROR_OUT_OF_MEMORY, "tile is %" PRId64 ", and three do not fit: %s",
                     tile, axle_last_error());
}

/* Lowers plan->blocks to as many as the pool really gives, which then stay in it. */
static axle_status reserve(struct member *member, struct plan *plan)
{
    axle_stream *stream = member->streams[UPLOAD];
    void **blocks = calloc((size_t)plan->blocks, sizeof(void *));
    if (!blocks)
        return NO_MEMORY();
    int64_t count = 0;
    axle_status status = AXLE_OK;
    while (count < plan->blocks && status == AXLE_OK) {
        status = axle_stream_alloc_from(stream, member->pool, plan->block_size, &blocks[count]);
        count += status == AXLE_OK;
    }
    plan->blocks = count;
    while (count--)
        axle_stream_free(stream, blocks[count]);
    free((void *)blocks);
    if (status != AXLE_ERROR_OUT_OF_MEMORY)
        return status;
    return plan->blocks >= LEAST_BLOCKS ? AXLE_OK : plan_refuse_tile(member->share.tile);
}

/* A tile of A is uploaded once for each panel and serves all of its columns, so a panel is as wide
 * as fits. For each column it holds a tile of C and the kept ones of B; one more of B and one of A
 * pass through. If not even one column fits, the rows that are used least are uploaded again. */
static axle_status fit_in_pool(struct member *member, struct plan *plan)
{
    const struct trmm_problem *problem = &plan->problem;
    uint64_t budget;
    TRY(find_budget(member, &budget));
    plan->width = MIN(member->share.tile, trmm_lines(problem));
    plan->block_size =
        (size_t)(plan->tile * MAX(plan->tile, plan->width)) * trmm_element_size(problem);
    int64_t all_columns = divide_up(trmm_lines(problem), plan->width);
    int64_t widest = MIN(all_columns, MIN(2 * plan->rows, MOST_COLUMNS));
    int64_t ahead = plan->rows * all_columns > 1 ? 2 * widest + AHEAD_BLOCKS : 0;
    int64_t wanted = plan->rows * widest + 2 + ahead;
    plan->blocks = MAX(MIN(wanted, (int64_t)(budget / plan->block_size)), LEAST_BLOCKS);
    if (member->reserved_size != plan->block_size) /* the old blocks may divide badly */
        TRY(axle_pool_trim(member->pool, 0));
    member->reserved_size = plan->block_size;
    TRY(axle_pool_reset_peaks(member->pool));
    TRY(reserve(member, plan));

    int64_t room = MAX(plan->blocks - 2 - AHEAD_BLOCKS, 1);
    plan->columns = MAX(MIN(room / plan->rows, widest), 1);
    plan->kept_rows = MIN(room / plan->columns, plan->rows) - 1;
    return AXLE_OK;
}

static double plan_tasks(const struct plan *plan)
{
    double columns = (double)divide_up(trmm_lines(&plan->problem), plan->width);
    return columns * (double)plan->rows * (double)(plan->rows + 1) / 2;
}

axle_status plan_make(struct member *member, const struct trmm_problem *share)
{
    struct plan *plan = &member->plan;
    TRY(plan_choose_tile(member, share, &member->share.tile));
    int64_t tile = member->share.tile;
    /* In place, a whole row of tiles lies together, and is one task. */
    *plan = (struct plan){.problem = *share,
                          .tile = MIN(tile, trmm_order(share)),
                          .width = member->library->in_place ? trmm_lines(share) : tile,
                          .rows = divide_up(trmm_order(share), tile),
                          .columns = 1};
    if (plan_tasks(plan) > TRMM_MAX_TASKS)
        return axle_fail(AXLE_ERROR_LIMIT,
                         "tile is %" PRId64 ", which makes %.0f tasks; the limit is %d", tile,
                         plan_tasks(plan), TRMM_MAX_TASKS);
    return member->library->in_place ? axle_pool_reset_peaks(member->pool)
                                     : fit_in_pool(member, plan);
}

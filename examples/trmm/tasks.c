/* The task graph, which is the same on every device.
 *
 * A tile of the result is its own tile of B times a triangle on A's diagonal, plus the products of
 * the tiles of B on one side of it. Those must still be the original ones. So the tile rows are
 * numbered in *steps*, from the end that no other row needs: step s then reads steps s and later,
 * and is written after the last read of it. */
#include "tiles.h"

#include <stdlib.h>

struct walk {
    struct mover mover;
    const struct plan *plan;
    int64_t first_line, columns; /* of the present panel */
    struct tile a, c[MOST_COLUMNS];
    struct tile *b; /* a row of the panel that passes through, and then the kept ones */
    double work;    /* queued so far, in elements of A times lines */
    int ticks;
};

/* Rows of B, and rows or columns of A. */
struct span {
    int64_t first, size;
};

static struct span span_of(const struct plan *plan, int64_t step)
{
    bool rises = (plan->problem.side == 'L') == op_a_is_upper(&plan->problem);
    int64_t first = (rises ? step : plan->rows - 1 - step) * plan->tile;
    return (struct span){first, MIN(plan->tile, trmm_order(&plan->problem) - first)};
}

static struct tile tile_of(const struct trmm_problem *problem, const void *matrix, int64_t ld,
                           struct span one, struct span other, bool swapped)
{
    struct span rows = swapped ? other : one;
    struct span columns = swapped ? one : other;
    return (struct tile){.host = element_at(problem, matrix, ld, rows.first, columns.first),
                         .host_ld = ld,
                         .rows = rows.size,
                         .columns = columns.size};
}

/* The one that takes step `from` of B to step `to` of the result. */
static struct tile tile_of_a(const struct plan *plan, int64_t to, int64_t from)
{
    const struct trmm_problem *p = &plan->problem;
    struct tile tile = tile_of(p, p->a, p->lda, span_of(plan, to), span_of(plan, from),
                               (p->side == 'L') != (p->trans == 'N'));
    if (to == from)
        tile.triangle = p->uplo;
    return tile;
}

static struct tile tile_of_b(const struct walk *walk, int64_t step, int64_t column)
{
    const struct plan *plan = walk->plan;
    const struct trmm_problem *p = &plan->problem;
    int64_t first = walk->first_line + column * plan->width;
    struct span lines = {first, MIN(plan->width, trmm_lines(p) - first)};
    return tile_of(p, p->b, p->ldb, span_of(plan, step), lines, p->side == 'R');
}

static axle_status tick(void *user, axle_status stream_status)
{
    const struct member *member = user;
    struct progress *progress = member->progress;
    if (stream_status != AXLE_OK)
        return AXLE_OK;
    pthread_mutex_lock(&progress->lock);
    progress->done += member->share.lines;
    member->options->progress(member->options->user,
                              (double)progress->done / (double)progress->total);
    pthread_mutex_unlock(&progress->lock);
    return AXLE_OK;
}

/* Host functions would hold up the compute stream, so they have one of their own. */
static axle_status queue_ticks(struct walk *walk, int until)
{
    struct member *member = walk->mover.member;
    if (!member->options->progress || walk->ticks >= until)
        return AXLE_OK;
    TRY(member_follow(member, PROGRESS, COMPUTE));
    for (; walk->ticks < until; walk->ticks++)
        TRY(axle_stream_call(member->streams[PROGRESS], tick, member));
    return AXLE_OK;
}

static axle_status multiply(struct walk *walk, const struct tile *b, const struct tile *c)
{
    const struct member *member = walk->mover.member;
    const struct trmm_problem *whole = &walk->plan->problem;
    const struct tile *a = &walk->a;
    struct task task = {*whole, a->triangle, whole->side == 'L' ? b->rows : b->columns, c->at,
                        c->ld};
    task.of.m = c->rows;
    task.of.n = c->columns;
    task.of.a = a->at;
    task.of.lda = a->ld;
    task.of.b = b->at;
    task.of.ldb = b->ld;
    TRY(tiles_await(&walk->mover));
    TRY(member->library->queue(member->state, member->streams[COMPUTE], &task));

    walk->work += (double)(c->rows * c->columns) * (double)task.k * (task.diagonal ? 1 : 2);
    double all = (double)(whole->m * whole->n) * (double)trmm_order(whole);
    return queue_ticks(walk, MIN((int)(walk->work / all * TICKS), TICKS - 1));
}

/* All the tasks of the panel that use one tile of A. */
static axle_status apply(struct walk *walk, int64_t to, int64_t from)
{
    const struct plan *plan = walk->plan;
    struct mover *mover = &walk->mover;
    int64_t kept_row = MAX(from - (plan->rows - 1 - plan->kept_rows), 0);
    walk->a = tile_of_a(plan, to, from);
    TRY(tile_fetch(mover, &walk->a));
    for (int64_t column = 0; column < walk->columns; column++) {
        struct tile *b = &walk->b[kept_row * plan->columns + column];
        struct tile *c = &walk->c[column];
        if (!b->at) {
            *b = tile_of_b(walk, from, column);
            TRY(tile_fetch(mover, b));
        }
        if (from == to) {
            *c = tile_of_b(walk, to, column);
            TRY(tile_place(mover, c));
        }
        TRY(multiply(walk, b, c));
        if (from == to || !kept_row)
            TRY(tile_drop(mover, b));
        if (from == plan->rows - 1)
            TRY(tile_store(mover, c));
    }
    return tile_drop(mover, &walk->a);
}

static axle_status queue_all(struct walk *walk)
{
    const struct plan *plan = walk->plan;
    int64_t lines = trmm_lines(&plan->problem);
    for (; walk->first_line < lines; walk->first_line += plan->columns * plan->width) {
        walk->columns = MIN(plan->columns, divide_up(lines - walk->first_line, plan->width));
        for (int64_t to = 0; to < plan->rows; to++)
            for (int64_t from = to; from < plan->rows; from++)
                TRY(apply(walk, to, from));
    }
    return queue_ticks(walk, TICKS);
}

/* After a failure, when the streams are idle. */
static void free_leftovers(const struct member *member, const struct tile *tiles, int64_t count)
{
    for (int64_t i = 0; i < count && !member->library->in_place; i++)
        axle_memory_free(member->device, tiles[i].at);
}

void tasks_run(struct member *member)
{
    const struct plan *plan = &member->plan;
    int64_t b_count = (plan->kept_rows + 1) * plan->columns;
    struct walk walk = {.mover = {.member = member},
                        .plan = plan,
                        .b = calloc((size_t)b_count, sizeof(struct tile))};
    if (!walk.b) {
        member_note(member, NO_MEMORY());
        return;
    }
    member_note(member, queue_all(&walk));
    for (int role = 0; role < ROLES; role++) /* even so, since they use the caller's memory */
        if (member->streams[role])
            member_note(member, axle_stream_sync(member->streams[role], AXLE_FOREVER));
    free_leftovers(member, &walk.a, 1);
    free_leftovers(member, walk.b, b_count);
    free_leftovers(member, walk.c, plan->columns);
    free(walk.b);
}

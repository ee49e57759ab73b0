#include "check/trail.h"

#include <stdlib.h>

static void hold(const struct mark *mark)
{
    deed_ref(mark->deed);
    deed_ref(mark->step);
}

static void let_go(const struct mark *mark)
{
    deed_unref(mark->deed);
    deed_unref(mark->step);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the tree, whose shape is that of a random one */

static void take_in(struct run *run, const struct run *child)
{
    if (child && child->oldest < run->oldest)
        run->oldest = child->oldest;
    if (child && child->newest > run->newest)
        run->newest = child->newest;
}

static struct run *refresh(struct run *run)
{
    run->oldest = run->newest = run->mark.deed->tick;
    take_in(run, run->left);
    take_in(run, run->right);
    return run;
}

static struct run *merge(struct run *low, struct run *high)
{
    if (!low || !high)
        return low ? low : high;
    if (low->priority > high->priority) {
        low->right = merge(low->right, high);
        return refresh(low);
    }
    high->left = merge(low, high->left);
    return refresh(high);
}

/* By where the runs begin. */
static void split(struct run *run, place_t at, struct run **out_low, struct run **out_high)
{
    if (!run) {
        *out_low = *out_high = NULL;
    } else if (run->begin < at) {
        split(run->right, at, &run->right, out_high);
        *out_low = refresh(run);
    } else {
        split(run->left, at, out_low, &run->left);
        *out_high = refresh(run);
    }
}

const struct run *trail_find(const struct run *trail, place_t begin, place_t end, uint64_t known)
{
    if (!trail_has_news(trail, known))
        return NULL;
    const struct run *found =
        begin < trail->begin ? trail_find(trail->left, begin, end, known) : NULL;
    if (found)
        return found;
    const struct deed *deed = trail->mark.deed;
    if (begin < trail->end && trail->begin < end && deed->tick > known && !deed->refused)
        return trail;
    return trail->end < end ? trail_find(trail->right, begin, end, known) : NULL;
}

void trail_forget(struct run **trail, uint64_t known)
{
    struct run *run = *trail;
    if (!run || run->oldest > known)
        return;
    trail_forget(&run->left, known);
    trail_forget(&run->right, known);
    if (run->mark.deed->tick > known) {
        refresh(run);
        return;
    }
    *trail = merge(run->left, run->right);
    let_go(&run->mark);
    free(run);
}

/* False if no run has exactly those bytes. Most commands touch what an earlier one did. */
static bool mark_again(struct run *run, place_t begin, place_t end, const struct mark *mark)
{
    if (!run || (run->begin == begin && run->end != end))
        return false;
    if (run->begin == begin) {
        hold(mark);
        let_go(&run->mark);
        run->mark = *mark;
    } else if (!mark_again(begin < run->begin ? run->left : run->right, begin, end, mark)) {
        return false;
    }
    refresh(run);
    return true;
}

/* NOLINTEND(misc-no-recursion) */

/* A hash of where a run begins stands in for a random number. */
static uint64_t scramble(uint64_t value)
{
    for (int round = 0; round < 2; round++) {
        value *= UINT64_C(0x9e3779b97f4a7c15);
        value ^= value >> 32;
    }
    return value;
}

static struct run *create(place_t begin, place_t end, const struct mark *mark)
{
    struct run *run = malloc(sizeof *run);
    if (!run)
        return NULL;
    *run = (struct run){begin, end, *mark, .priority = scramble((uint64_t)begin)};
    hold(mark);
    return refresh(run);
}

/* Makes two of the run that lies across this place, if there is one. */
static axle_status cut(struct run **trail, place_t at)
{
    struct run *run = *trail;
    while (run && (at <= run->begin || run->end <= at))
        run = at <= run->begin ? run->left : run->right;
    if (!run)
        return AXLE_OK;
    struct run *rest = create(at, run->end, &run->mark);
    if (!rest)
        return AXLE_ERROR_OUT_OF_HOST_MEMORY;
    run->end = at;
    struct run *low;
    struct run *high;
    split(*trail, at, &low, &high);
    *trail = merge(merge(low, rest), high);
    return AXLE_OK;
}

axle_status trail_write(struct run **trail, place_t begin, place_t end, const struct mark *mark)
{
    if (mark ? mark_again(*trail, begin, end, mark) : !*trail)
        return AXLE_OK;
    struct run *run = NULL;
    if (cut(trail, begin) != AXLE_OK || cut(trail, end) != AXLE_OK ||
        (mark && !(run = create(begin, end, mark))))
        return AXLE_ERROR_OUT_OF_HOST_MEMORY;
    struct run *low;
    struct run *old;
    struct run *high;
    split(*trail, begin, &low, &high);
    split(high, end, &old, &high);
    trail_forget(&old, UINT64_MAX);
    *trail = merge(merge(low, run), high);
    return AXLE_OK;
}

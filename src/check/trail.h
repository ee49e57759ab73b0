/* For each byte, the last of one stream's reads, or of its writes.
 *
 * A trail is a treap of runs that share no byte, and NULL is an empty one. Each run knows the
 * oldest and the newest tick below it, so no call costs more than the tree's height and the runs
 * that it removes, however finely the bytes were cut up before. */
#ifndef CHECK_TRAIL_H
#define CHECK_TRAIL_H

#include "check/deed.h"

#include <axle/base.h>

/* An address, with the number of its address space above it. */
__extension__ typedef unsigned __int128 place_t;

struct run {
    place_t begin, end;
    struct mark mark;
    uint64_t oldest, newest, priority;
    struct run *left, *right;
};

/* Gives those bytes to the mark, or to no one if it is NULL. */
axle_status trail_write(struct run **trail, place_t begin, place_t end, const struct mark *mark);

/* Whether any run's tick is after `known`. */
static inline bool trail_has_news(const struct run *trail, uint64_t known)
{
    return trail && trail->newest > known;
}

/* A run among those bytes whose tick is after `known`, or NULL. */
const struct run *trail_find(const struct run *trail, place_t begin, place_t end, uint64_t known);

/* Drops the runs up to that tick. */
void trail_forget(struct run **trail, uint64_t known);

#endif

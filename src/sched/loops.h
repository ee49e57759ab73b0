/* Parallel loops: how one is shared out, and the board on which running ones offer seats.
 *
 * A loop is cut into one part for each thread, so that a repeated loop finds its data in the same
 * caches. A thread takes small chunks of its own part, and then of the others'. */
#ifndef SCHED_LOOPS_H
#define SCHED_LOOPS_H

#include "os/lock.h"
#include "sched/lane.h"

#include <axle/backend.h>

#define LOOP_MOST_PARTS 64

struct loop_part {
    _Alignas(CACHE_LINE) _Atomic uint64_t next;
    uint64_t end;
};

/* Lives on its owner's stack. */
struct loop {
    axle_range_fn body;
    void *user;
    uint64_t chunk;
    uint32_t part_count;
    _Atomic axle_status status;
    struct loop_part parts[LOOP_MOST_PARTS];
};

/* A place on the board. */
struct loop_post;

struct loop_seat {
    struct loop_post *post;
    struct loop *loop;
    enum lane lane;
    uint32_t part;
};

void loop_init(struct loop *loop, uint64_t count, uint32_t threads, axle_range_fn body, void *user);

/* Works until every chunk is taken (true), or until should_stop, which may be NULL, says so. */
bool loop_work(struct loop *loop, uint32_t part, bool (*should_stop)(void *), void *context);

/* Offers seats. NULL if the board is full: the owner then works alone. */
struct loop_post *loops_post(struct loop *loop, uint32_t seats, enum lane lane);

/* Withdraws the offer and waits until all helpers have left, spinning first if may_spin. */
void loops_retract(struct loop_post *post, bool may_spin);

/* The free seats of loops in lanes before `before`. */
uint32_t loops_free_seats(enum lane before);

/* Takes a seat at the most urgent loop. */
bool loops_join(struct loop_seat *out);
void loops_leave(const struct loop_seat *seat, bool exhausted);

/* For a forked child, where the owners do not exist. */
void loops_forget(void);

#endif

/* Parallel loops: how one is shared out, and the board on which running ones offer seats.
 *
 * A loop is cut into one part for each thread, so that a repeated loop finds its data in the same
 * caches. A thread takes small chunks from the front of its own part, and then from the back of
 * the others'. */
#ifndef SCHED_LOOPS_H
#define SCHED_LOOPS_H

#include "os/lock.h"
#include "sched/lane.h"

#include <axle/backend.h>

#define LOOP_MOST_PARTS 64

struct loop_part {
    _Alignas(CACHE_LINE) _Atomic uint64_t chunks; /* the first and the end, 32 bits each */
};

/* Lives on its owner's stack. */
struct loop {
    axle_range_fn body;
    void *user;
    uint64_t count, chunk;
    uint32_t part_count, fair_share; /* chunks for each thread */
    _Atomic axle_status status;
    struct loop_part parts[LOOP_MOST_PARTS];
};

/* A place on the board. */
struct loop_post;

/* A post as it was seen. */
struct loop_offer {
    struct loop_post *post; /* NULL if there was none */
    unsigned state;
};

struct loop_seat {
    struct loop_post *post;
    struct loop *loop;
    enum lane lane;
    uint32_t part;
};

void loop_init(struct loop *loop, uint64_t count, uint32_t threads, axle_range_fn body, void *user);

enum loop_result {
    LOOP_STOPPED,
    LOOP_FINISHED,
    LOOP_LITTLE_LEFT /* finished, with less than half a part done by this thread */
};

/* Works until every chunk is taken, or until should_stop, which may be NULL, says so. */
enum loop_result loop_work(struct loop *loop, uint32_t part, bool (*should_stop)(void *),
                           void *context);

/* Offers seats. NULL if the board is full: the owner then works alone. */
struct loop_post *loops_post(struct loop *loop, uint32_t seats, enum lane lane);

/* Withdraws the offer and waits until all helpers have left, spinning first if may_spin. */
void loops_retract(struct loop_post *post, bool may_spin);

/* The free seats of loops in lanes before `before`. */
uint32_t loops_free_seats(enum lane before);

/* The most urgent loop that has a free seat. */
struct loop_offer loops_best_offer(void);
bool loops_same_offer(struct loop_offer a, struct loop_offer b);

/* False if it has no seat any more. */
bool loops_join(struct loop_offer offer, struct loop_seat *out);
void loops_leave(const struct loop_seat *seat, bool exhausted);

/* For a forked child, where the owners do not exist. */
void loops_forget(void);

#endif

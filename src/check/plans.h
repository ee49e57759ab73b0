/* What the checker knows of a graph.
 *
 * Its commands are checked against one another as they are captured, and again after a change. To
 * the rest of the program a replay is one command that touches all that they do. */
#ifndef CHECK_PLANS_H
#define CHECK_PLANS_H

#include "check/records.h"
#include "check/touches.h"

struct step {
    struct deed *deed;
    struct moment moment;
    struct touches touches;
    bool is_launch;
    uint32_t node; /* a launch's, in the graph's script */
};

struct plan {
    struct link link; /* in the checker's list, until its capture ends */
    uint64_t capture_id, deed_count;
    uint32_t origin; /* a strand */
    struct step *steps;
    uint32_t step_count;
    bool changed;           /* since its steps were checked against one another */
    struct history history; /* during the capture */
    struct moment outside;  /* the records from outside that every replay waits for */
    struct record *pool;    /* held; NULL until the end if it is a private one */
};

static inline struct plan *plan_of(struct link *link)
{
    return CONTAINER_OF(link, struct plan, link);
}

/* The pool may be NULL. */
axle_status plans_begin_capture(struct checker *checker, uint64_t id, uint32_t origin,
                                const axle_pool *pool);

/* NULL if that capture has ended. */
struct plan *plans_find(const struct checker *checker, uint64_t capture_id);

/* These end the capture that began on the strand, if one did. */
axle_status plans_end_capture(struct checker *checker, uint32_t origin, const axle_graph *graph);
void plans_drop_capture(struct checker *checker, uint32_t origin);

/* Moves the step into the plan. */
axle_status plan_add(struct plan *plan, struct step *step);
void step_clear(struct step *step);
void plan_destroy(struct checker *checker, struct plan *plan);

#endif

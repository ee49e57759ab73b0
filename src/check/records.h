/* The handles that the program holds, and the order that each stands for. */
#ifndef CHECK_RECORDS_H
#define CHECK_RECORDS_H

#include "check/checker.h"
#include "check/spans.h"

struct record {
    struct span span; /* the handle's address */
    enum handle_type type;
    uint32_t user_refs;
    uint32_t holds;       /* on a pool, by plans */
    uint32_t strand;      /* a stream's */
    struct moment moment; /* an event's record; the last replay of a pool's graphs */
    uint64_t capture_id;  /* that the event was recorded in */
    struct plan *plan;    /* a graph's */
};

/* NULL if the program does not hold it. */
struct record *records_find(const struct checker *checker, const void *handle);

/* It is made if there is none, with no reference of the user's. */
axle_status records_get(struct checker *checker, const void *handle, enum handle_type type,
                        struct record **out);

/* Takes away one of the user's references. */
void records_release(struct checker *checker, struct record *record);

/* Keeps a pool's record for a graph, and lets go of it. */
axle_status records_hold(struct checker *checker, const axle_pool *pool, struct record **out);
void records_let_go(struct checker *checker, struct record *record);

void records_clear(struct checker *checker);

#endif

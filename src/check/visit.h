/* One operation's way through the checker, which sees it before it is performed and after.
 *
 * What it does is noted once the call has succeeded, so that a refusal leaves no trace (P7). But
 * another call may come in meanwhile, and must find it there. That one then notes it first, and if
 * the call fails after all, its deed is marked as refused. */
#ifndef CHECK_VISIT_H
#define CHECK_VISIT_H

#include "check/plans.h"
#include "stream/operation.h"

struct visit {
    struct checker *checker;
    const struct operation *operation;
    uint32_t strand;     /* its stream's */
    uint64_t capture_id; /* that its stream is in */
    /* A host function runs at a place in its stream that the checker has long passed, so what it
     * does is noted but not judged. */
    bool in_host_function;
    /* Foreign code may order a shared stream's work in ways that Axle cannot see. */
    bool follows_order;

    axle_status finding;
    struct step step;      /* its deed, and a command's touches */
    struct moment awaited; /* by a wait or a sync */
    uint64_t awaited_in;   /* the capture that this was recorded in */
    struct buffer *buffer; /* a reference to what it frees */
    axle_status (*note)(struct visit *visit);
};

/* Takes the result of a check. AXLE_OK if the call is to go on, as it does in spite of a finding if
 * the checker only warns. Check nothing more after one, which would overwrite its words. */
axle_status visit_judge(struct visit *visit, axle_status status);

/* Makes the visit's deed, with a moment just after its stream's if it has one. */
axle_status visit_add_deed(struct visit *visit, const char *action, const char *kernel);

/* Moves the stream, if there is one, on to that deed. */
void visit_advance(const struct visit *visit);

/* Leaves the function to be called by visit_note_last, and gives AXLE_OK. */
axle_status visit_note_later(struct visit *visit, axle_status (*note)(struct visit *visit));

/* Comes first under the lock, wherever order, history or plans are read or changed. */
axle_status visit_note_last(struct checker *checker);

/* Its stream, or else the host. */
struct actor visit_actor(const struct visit *visit);

/* The capture's, or the runtime's. NULL if the capture has just ended. */
struct history *visit_history(const struct visit *visit);

/* commands.c, replays.c and lives.c. Those for afterwards are called only on success. */
axle_status before_command(struct visit *visit);
axle_status after_command(struct visit *visit);
axle_status before_replay(struct visit *visit);
axle_status after_alloc(struct visit *visit);
axle_status before_free(struct visit *visit);
void after_free(struct visit *visit, bool succeeded); /* but for this one */
axle_status after_use(struct visit *visit);
axle_status before_mark_part(struct visit *visit);

#endif

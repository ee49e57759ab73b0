/* What queued work needs, kept alive until that work is complete.
 *
 * Each stream has a ledger of entries. Now and then it is *marked*: an event is recorded that
 * follows all entries so far. Polling the marks tells which entries can go. An entry is added only
 * after its command is queued, so a mark on any thread follows that command. */
#ifndef NATIVE_LEDGER_H
#define NATIVE_LEDGER_H

#include "memory.h"

struct ledger {
    struct ledger *next;
    struct Queue *queue; /* NULL once that is gone; the ledger stays until it is empty */
    struct entry *entries, **entries_end;
    struct mark *marks, **marks_end;
    /* Serials count up over all ledgers, and a ledger gets a new one with each mark. */
    uint64_t serial;
    uint64_t used, marked, complete; /* the newest serial that is so */
    unsigned fresh;                  /* entries since the last mark */
    bool marking_last;               /* its queue is being destroyed */
};

uint64_t next_serial(void);

/* It may release the GIL and run finalizers. */
struct ledger *ledger_new(struct Queue *queue);

/* Never fails: what it cannot note, it keeps for good. */
void ledger_hold(struct ledger *ledger, PyObject *object);

/* Each of the rest may release the GIL and run finalizers. None raises unless it says so. */

/* Does nothing if there is no work since the last mark, or if the stream is captured. */
void ledger_mark(struct ledger *ledger);
/* Drops the entries whose marks are complete. */
void ledger_collect(struct ledger *ledger);
/* After each command: marks and collects if enough has gathered. */
void ledger_balance(struct ledger *ledger);
/* The queue is about to release its stream. */
void ledger_close(struct ledger *ledger);

/* Marks the device's ledgers, or with NULL all that have entries. */
void ledgers_mark(axle_device *device);
void ledgers_collect(void);
/* Some memory is now held by ledgers alone. */
void ledgers_note_garbage(size_t size);
/* Collects, after marking any garbage. */
void ledgers_tidy(void);

/* A list of Handles of events that follow all work on the memory, or with NULL on garbage. Raises.
 */
PyObject *ledgers_pending(Memory *memory);

/* Visits each queue that exists. The function may release the GIL. */
void ledgers_visit(void (*visit)(struct Queue *queue, void *context), void *context);

#endif

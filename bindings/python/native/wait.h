/* Waits that release the GIL and answer signals. */
#ifndef NATIVE_WAIT_H
#define NATIVE_WAIT_H

#include "ledger.h"

/* It is called without the GIL, again and again, with a part of the timeout. */
typedef axle_status (*wait_fn)(void *subject, uint64_t timeout_ns);

/* Gives the function's status, or STATUS_RAISED. */
axle_status wait_for(wait_fn function, void *subject, uint64_t timeout_ns);
axle_status sync_event(void *event, uint64_t timeout_ns);

/* Waits for an event. A stream's failure is left to its sync, and a host function does not wait for
 * its own stream. */
bool wait_past(const Handle *event);
/* Likewise for a list from ledgers_pending, which may be NULL, and drops it. */
bool wait_for_all(PyObject *events);

/* The start and the end of every sync method. */
bool parse_timeout(PyObject *args, PyObject *kwargs, uint64_t *out_ns);
PyObject *finish_sync(axle_status status);

#define SYNC_DOC(what)                                                                  \
    "sync($self, /, timeout=None)\n--\n\nWaits for " what ". False if the timeout, in " \
    "seconds, runs out; 0 polls."

#endif

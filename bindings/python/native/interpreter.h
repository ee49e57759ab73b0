/* Entering Python from other threads, and what exit and fork do to that. */
#ifndef NATIVE_INTERPRETER_H
#define NATIVE_INTERPRETER_H

#include "errors.h"

bool interpreter_watch(void);

/* Takes the GIL, on any thread. False, with nothing raised, once the interpreter is exiting: it
 * would end the thread, or be gone. */
bool interpreter_enter(PyGILState_STATE *out);
void interpreter_leave(PyGILState_STATE state);

/* True once all atexit functions have run. */
bool interpreter_is_exiting(void);

/* Exit gives the host functions that are running a second to end. One that was shut out waits for
 * that without the GIL, since its failure would raise in daemon threads that still run. */
void interpreter_await_grace(void);

/* Exit has cut off a host function, so its stream will never go on. */
bool interpreter_has_stranded(void);

/* Goes up in a forked child. */
extern unsigned fork_generation;

#endif

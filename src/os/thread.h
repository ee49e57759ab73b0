#ifndef OS_THREAD_H
#define OS_THREAD_H

/* Starts a detached thread with asynchronous signals blocked (P1). Returns 0 or an errno. */
int thread_start(void *(*run)(void *), void *argument);

#endif

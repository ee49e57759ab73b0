/* The pool's accounts: how many threads compute or search, and the tasks that wait for one. They
 * say when a thread is needed, and start or wake none. For this folder alone. */
#ifndef SCHED_CENSUS_H
#define SCHED_CENSUS_H

#include "sched/workers.h"

/* The lane that this thread computes for; LANE_WAITING if it is not counted as computing. */
extern _Thread_local enum lane census_lane __attribute__((visibility("hidden")));

void census_set_size(uint32_t limit, uint32_t cores);
uint32_t census_cores(void);

void census_add_searcher(void);
void census_remove_searcher(void);
bool census_needs_searcher(void);

/* One core is always left to the program's own threads. */
bool census_may_spin(void);

/* Turns a searching worker into a computing one, if there is room; and back. */
bool census_start_computing(void);
void census_resume_searching(void);

/* For a thread that computes, and will now neither do that nor search. */
void census_stop_computing(void);

void census_push(struct task *task);
bool census_has_tasks(void);

/* The most urgent task that there is room for, or NULL. Its taker no longer counts as searching. */
struct task *census_take(void);

/* The tasks that wait in the computing lanes before `before`. */
uint32_t census_ready_before(enum lane before);

/* For a forked child, where the threads do not exist. */
void census_forget(void);

#endif

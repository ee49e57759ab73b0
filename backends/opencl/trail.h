/* The events of a queue's commands that may not be over, oldest first. A driver may fail a command
 * while those before it still run, so a failure proves nothing about them. Any thread may ask. */
#ifndef OPENCL_TRAIL_H
#define OPENCL_TRAIL_H

#include "symbols.h"

#include <pthread.h>

struct trail {
    pthread_mutex_t lock;
    cl_event *events;    /* a ring, by command number */
    uint64_t room;       /* a power of two */
    uint64_t first, end; /* end counts all commands so far */
};

/* Negative for a command that failed, and positive for one that is not over. */
cl_int opencl_state_of(cl_event event);

/* It has room from the start, so that there is always an oldest to wait for. */
axle_status trail_init(struct trail *trail);
void trail_finish(struct trail *trail);

/* Retains the event, and gives the count of commands. With no memory it waits for the oldest. */
uint64_t trail_add(struct trail *trail, cl_event event);

/* Whether the first `count` commands are all over, and a wait for that. */
bool trail_is_past(struct trail *trail, uint64_t count);
void trail_await(struct trail *trail, uint64_t count);

#endif

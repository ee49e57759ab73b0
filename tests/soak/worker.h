/* One thread's part of the soak. */
#ifndef SOAK_WORKER_H
#define SOAK_WORKER_H

#include <axle/axle.h>

struct worker {
    axle_device *device;
    axle_event *own, *neighbours; /* it records the one and waits for the other */
    uint64_t random_state;
    uint64_t command_count; /* queued so far */
    uint64_t goal;
};

/* A thread's function. Until its goal, it sets up, queues mixed commands, checks their result and
 * releases everything, over and over. It ends the process if anything goes wrong. */
void *worker_run(void *worker);

#endif

#ifndef SCHED_LANE_H
#define SCHED_LANE_H

/* How urgent work is. The first lane is for work that mostly waits, on a driver for one: it gets a
 * thread at once. The others compute, and share as many threads as there are cores. */
enum lane {
    LANE_WAITING,
    LANE_HIGH,
    LANE_NORMAL,
    LANE_LOW,
    LANE_COUNT
};

#endif

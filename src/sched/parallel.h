/* Running a loop on the calling thread, with whatever help the workers can give. */
#ifndef SCHED_PARALLEL_H
#define SCHED_PARALLEL_H

#include "os/float_mode.h"

#include <axle/backend.h>

axle_status parallel_for(uint64_t count, axle_range_fn body, void *user);

/* Reading the floating-point mode is most of a small loop's cost. Between these two, loops leave it
 * to the second to put this thread's mode back. */
struct float_mode parallel_begin_series(void);
void parallel_end_series(struct float_mode found);

#endif

/* Runs a program on Axle. */
#ifndef PROGRAMS_EXECUTE_H
#define PROGRAMS_EXECUTE_H

#include "program.h"

#include <axle/axle.h>

/* Whether the device runs the kernel of OP_LAUNCH. */
bool can_launch(axle_device *device);

/* Stops at the first call that fails or waits in vain, and gives its status and its operation's
 * index. Its handles are then released, and its device memory is left to the runtime. */
axle_status execute(const struct program *program, axle_device *const devices[DEVICES],
                    struct results *out, int *out_failed);

#endif

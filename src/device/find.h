/* Finding a runtime's devices by name, by index or by merit. */
#ifndef DEVICE_FIND_H
#define DEVICE_FIND_H

#include <axle/base.h>

/* A NULL name is AXLE_DEVICE, else the best device. */
axle_status find_device(axle_runtime *runtime, const char *name, axle_device **out);

/* The first device if previous is NULL; NULL after the last. Starts the backends on its way. */
axle_device *find_next_device(axle_runtime *runtime, const axle_device *previous);

#endif

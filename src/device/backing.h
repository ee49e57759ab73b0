/* Where an allocation's memory comes from: the backend's function for its kind, or the host. */
#ifndef DEVICE_BACKING_H
#define DEVICE_BACKING_H

#include "device/allocations.h"

/* Sets backing and base. */
axle_status backing_acquire(axle_device *device, struct allocation *allocation);

/* Frees the record too. */
axle_status backing_give_back(axle_device *device, struct allocation *allocation);

/* Whether the driver is told of registered memory. */
bool backing_pins_on_request(const axle_device *device);

#endif

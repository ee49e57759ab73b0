/* While a runtime is checked, memory that the program frees stays with Axle for a while. Otherwise
 * the driver might hand its address to foreign code, and a use after free would pass for that. */
#ifndef DEVICE_QUARANTINE_H
#define DEVICE_QUARANTINE_H

#include "device/allocations.h"

/* False if it must go at once. The allocation is claimed. */
bool quarantine_admit(axle_device *device, struct allocation *allocation);

/* Gives all of it to the driver. False if the device has no quarantine. */
bool quarantine_empty(axle_device *device);

#endif

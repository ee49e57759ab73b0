/* Axle's devices as DLPack knows them. */
#ifndef DLPACK_DEVICES_H
#define DLPACK_DEVICES_H

#include "common/dtypes.h"

/* That of the device's own memory. */
axle_status type_of_device(axle_device *device, DLDeviceType *out);

/* The kind of memory that a type means. *out_host: it belongs to no device. */
axle_status kind_of_type(int32_t type, uint32_t *out_kind, bool *out_host);

/* Whether the device, which may be NULL, is the one that holds such memory. */
axle_status is_device_of(axle_device *device, DLDevice memory, bool *out);

#endif

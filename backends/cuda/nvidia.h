/* What the two backends for NVIDIA's APIs share. */
#ifndef CUDA_NVIDIA_H
#define CUDA_NVIDIA_H

#include "vendor.h"

/* Other vendors ship libraries under NVIDIA's names. Whose this one is, or NULL if NVIDIA's.
 * One company always has one pointer. */
const char *nvidia_imitator(void *library, const char *path);
bool nvidia_device_is_ppu(const struct axle_vendor_device *device);

/* Sets the driver's name, and for a device of NVIDIA's the target and virtual memory. */
void nvidia_describe(struct axle_vendor_device *device, const char *library, bool genuine);

uint32_t nvidia_image_rank(const struct axle_vendor_device *device, const axle_image *image);

#endif

/* Allocation, pointer lookup and blocking copies. */
#ifndef AXLE_MEMORY_H
#define AXLE_MEMORY_H

#include <axle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AXLE_MEMORY_ALIGNMENT 256

enum {
    AXLE_MEMORY_DEVICE = 0,    /* the host reaches it only through copies */
    AXLE_MEMORY_PINNED = 1,    /* host memory that the device copies to and from at full speed */
    AXLE_MEMORY_SHARED = 2,    /* both the host and the device's kernels use it directly */
    AXLE_MEMORY_REGISTERED = 3 /* not allocated, but given to axle_memory_register */
};

/* Size 0 gives NULL (M1). AXLE_ERROR_OUT_OF_MEMORY: it does not fit.
 * AXLE_ERROR_UNSUPPORTED: the device has no memory of that kind. */
AXLE_API axle_status axle_memory_alloc(axle_device *device, size_t size, uint32_t kind, void **out);

/* For memory that no queued work uses any more. May wait for the device (M3).
 * AXLE_ERROR_INVALID_ARGUMENT: pointer is not NULL or the start of a live allocation of device. */
AXLE_API axle_status axle_memory_free(axle_device *device, void *pointer);

/* Makes copies of the program's own host memory as fast as those of pinned memory. Unregister it
 * before you unmap it. A driver may refuse memory that is not writable, and a copy that lies only
 * partly in one registration. Size 0 does nothing.
 * AXLE_ERROR_INVALID_ARGUMENT: a part of it is pinned or registered already. */
AXLE_API axle_status axle_memory_register(axle_device *device, void *pointer, size_t size);

/* For memory that no queued work uses any more. May wait for the device.
 * AXLE_ERROR_INVALID_ARGUMENT: pointer is not NULL or one that was registered with device. */
AXLE_API axle_status axle_memory_unregister(axle_device *device, void *pointer);

typedef struct axle_memory_info {
    uint32_t struct_size, reserved;
    uint64_t free, total;
    uint64_t allocated; /* device and shared memory that this runtime holds */
    uint64_t cached;    /* the part of that which pools hold, and which is not in use */
} axle_memory_info;

AXLE_API axle_status axle_memory_get_info(axle_device *device, axle_memory_info *out);

typedef struct axle_allocation {
    uint32_t struct_size, kind;
    void *base;
    size_t size;
} axle_allocation;

/* Finds the allocation or registration that pointer points into.
 * AXLE_ERROR_NOT_FOUND: this runtime made none on the device. */
AXLE_API axle_status axle_memory_lookup(axle_device *device, const void *pointer,
                                        axle_allocation *out);

/* Blocks, and is ordered with no stream (M4). A NULL device means host memory, pinned or not.
 * AXLE_ERROR_INVALID_ARGUMENT: the two ranges overlap, or one wraps around (M1, M2). */
AXLE_API axle_status axle_memory_copy(axle_device *dst_device, void *dst, axle_device *src_device,
                                      const void *src, size_t size);

/* The shape of a 2-D or 3-D copy. A pitch of 0 means packed. */
typedef struct axle_region {
    uint32_t struct_size, flags;
    size_t extent[3];    /* bytes in a row, rows in a slice, slices (1 for 2-D); any 0 is empty */
    size_t dst_pitch[2]; /* bytes from one row to the next, and from one slice to the next */
    size_t src_pitch[2];
} axle_region;

/* As axle_memory_copy. The two regions may interleave, so long as they share no byte. */
AXLE_API axle_status axle_memory_copy_strided(axle_device *dst_device, void *dst,
                                              axle_device *src_device, const void *src,
                                              const axle_region *region);

#ifdef __cplusplus
}
#endif
#endif

/* A device's memory, and the record of what is allocated. */
#ifndef DEVICE_ALLOCATIONS_H
#define DEVICE_ALLOCATIONS_H

#include "device/device.h"

struct allocation {
    char *base;
    size_t size;
    uint32_t kind;
    bool claimed;            /* by a free or by a pool, so it is not live */
    void *backing;           /* what the backend returned, at or before base */
    struct segment *segment; /* a pool's record of it */
    bool is_pools, is_range;
    size_t mapped; /* of a range; under the device's memory_lock */

    bool is_guarded;  /* the program's own, in a checked runtime */
    bool was_freed;   /* and went into quarantine */
    struct link link; /* in there */
};

/* What it adds to the device's `allocated`. */
static inline uint64_t allocation_counted_size(const struct allocation *allocation)
{
    bool counts = !allocation->was_freed && (allocation->kind == AXLE_MEMORY_DEVICE ||
                                             allocation->kind == AXLE_MEMORY_SHARED);
    return allocation->is_range ? allocation->mapped : counts ? allocation->size : 0;
}

/* The bytes after a guarded allocation that are sure to belong to nothing else. */
static inline size_t allocations_guard_size(const axle_device *device, size_t size)
{
    uint64_t most = device->about.max_allocation;
    return size < most && most - size >= AXLE_MEMORY_ALIGNMENT ? AXLE_MEMORY_ALIGNMENT : 0;
}

axle_status allocations_create(axle_device *device, size_t size, uint32_t kind, void **out);

/* Device memory for a pool. The size is not 0. */
axle_status allocations_create_claimed(axle_device *device, size_t size, struct allocation **out);

/* Likewise a range, with nothing mapped. Sizes and offsets are whole pages. */
axle_status allocations_reserve(axle_device *device, size_t size, struct allocation **out);
axle_status allocations_map(axle_device *device, struct allocation *range, void *address,
                            size_t size);
axle_status allocations_unmap(axle_device *device, struct allocation *range, void *address,
                              size_t size);

void allocations_set_segment(axle_device *device, struct allocation *allocation,
                             struct segment *segment);

/* The segment that pointer points into, or NULL. */
struct segment *allocations_find_segment(axle_device *device, const void *pointer);

axle_status allocations_refuse_size(const axle_device *device, size_t size, uint64_t most)
    __attribute__((cold));

/* Refuses NULL, and a range that wraps around. */
axle_status allocations_check_range(const void *pointer, size_t size);

/* The range is checked, and not empty. It is undone like an allocation. */
axle_status allocations_register(axle_device *device, void *pointer, size_t size);

/* A free has two steps, so that a stream can take the second later. The first can be undone. */
axle_status allocations_claim(axle_device *device, void *pointer, bool registered,
                              struct allocation **out);
void allocations_unclaim(axle_device *device, struct allocation *allocation);
axle_status allocations_destroy(axle_device *device, struct allocation *allocation);

/* Copies the record of the live allocation that pointer points into. */
bool allocations_find(axle_device *device, const void *pointer, struct allocation *out);

/* Whether Axle has that address from the driver, be it live or not. */
bool allocations_hold(axle_device *device, const void *pointer);

axle_status allocations_report(axle_device *device, uint64_t in_use_in_pools,
                               axle_memory_info *out);

void allocations_clear(axle_device *device);

#endif

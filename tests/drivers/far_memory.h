/* Device memory that faults when the host touches it: host memory under an unmappable address. */
#ifndef DRIVERS_FAR_MEMORY_H
#define DRIVERS_FAR_MEMORY_H

#include <axle/backend.h>

#include <stdlib.h>
#include <string.h>

#define FAR_BIT ((uintptr_t)1 << 54)
#define FAR_TOTAL ((uint64_t)1 << 30)

/* A host address that is wrongly given as a device's comes out unmappable too. */
static inline void *far_flip(const void *address)
{
    return (void *)((uintptr_t)address ^ FAR_BIT);
}

/* LeakSanitizer cannot follow such addresses. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((weak, visibility("default"))) void __lsan_ignore_object(void *memory);

static inline axle_status far_allocate(const axle_core *core, size_t size, void **out)
{
    void *memory = malloc(size);
    if (!memory)
        return core->fail(AXLE_ERROR_OUT_OF_MEMORY, "malloc of %zu bytes failed", size);
    if (__lsan_ignore_object)
        __lsan_ignore_object(memory);
    *out = far_flip(memory);
    return AXLE_OK;
}

static inline void far_copy(void *dst, const void *src, size_t size, uint32_t direction)
{
    memcpy(direction == AXLE_COPY_TO_HOST ? dst : far_flip(dst),
           direction == AXLE_COPY_TO_DEVICE ? src : far_flip(src), size);
}

#endif

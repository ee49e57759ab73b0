/* Telling the checker (AXLE_CHECK) what it cannot see. In a runtime that is not checked, these only
 * look at their arguments. With size 0 they do nothing. */
#ifndef AXLE_CHECK_H
#define AXLE_CHECK_H

#include <axle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A kernel's pointer is taken to reach the end of its allocation. From now on, one that points into
 * these bytes reaches only their end. The part replaces any that it overlaps, and lasts until the
 * memory is freed. It does nothing to memory that Axle has neither allocated nor registered. */
AXLE_API axle_status axle_memory_mark_part(axle_device *device, const void *pointer, size_t size);

enum {
    AXLE_ACCESS_READ = 1,
    AXLE_ACCESS_WRITE = 2 /* which counts as a read too */
};

/* The stream's next command touches these bytes: a host function, a native command, or a kernel
 * that follows pointers. A NULL device means host memory. flags has one AXLE_ACCESS_* or both. It
 * is checked as a copy would be, and is captured like one. */
AXLE_API axle_status axle_stream_mark_access(axle_stream *stream, axle_device *device,
                                             const void *pointer, size_t size, uint32_t flags);

#ifdef __cplusplus
}
#endif
#endif

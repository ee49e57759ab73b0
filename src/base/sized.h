/* Structs that start with struct_size, so that programs and libraries of any age can mix.
 * least is the struct's size in the first release. */
#ifndef BASE_SIZED_H
#define BASE_SIZED_H

#include <axle/base.h>

#define SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(__typeof__(((type *)0)->field)))

/* Copies the user's struct into ours. Fields that theirs lacks are zero; fields that ours lacks
 * must be. */
axle_status sized_read(void *ours, size_t size, const void *theirs, size_t least, const char *name);

/* Copies ours into the user's, keeping their struct_size and zeroing what we do not know. */
axle_status sized_write(void *theirs, size_t least, const void *ours, size_t size,
                        const char *name);

#define SIZED_READ(ours, theirs, type, first_release_end) \
    sized_read(ours, sizeof(type), theirs, SIZE_THROUGH(type, first_release_end), #type)
#define SIZED_WRITE(theirs, ours, type, first_release_end) \
    sized_write(theirs, SIZE_THROUGH(type, first_release_end), ours, sizeof(type), #type)

/* AXLE_ERROR_UNSUPPORTED if value has a bit that is not in known. */
axle_status check_flags(uint32_t value, uint32_t known, const char *name);

#endif

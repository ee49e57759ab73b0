/* Structs that start with struct_size, by the same rules as in libaxle. `least` is the struct's
 * size in the first release. */
#ifndef COMMON_SIZED_H
#define COMMON_SIZED_H

#include <axle/base.h>

#define END_OF(type, field) (offsetof(type, field) + sizeof(__typeof__(((type *)0)->field)))

axle_status read_sized(void *ours, size_t size, const void *theirs, size_t least, const char *name);
axle_status write_sized(void *theirs, const void *ours, size_t size, size_t least,
                        const char *name);

#define READ_SIZED(ours, theirs, type, last) \
    read_sized(ours, sizeof(type), theirs, END_OF(type, last), #type)
#define WRITE_SIZED(theirs, ours, type, last) \
    write_sized(theirs, ours, sizeof(type), END_OF(type, last), #type)

#endif

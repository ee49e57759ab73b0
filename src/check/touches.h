/* The memory that a command reads and writes, and whether it may. */
#ifndef CHECK_TOUCHES_H
#define CHECK_TOUCHES_H

#include "check/buffers.h"
#include "stream/operation.h"

/* One end of a copy, a fill, or a kernel's pointer argument. */
struct touch {
    struct copy_end at;
    size_t extent[3];
    uint32_t argument; /* or NO_ARGUMENT */
    bool writes;
    uint32_t space;
    struct buffer *buffer; /* a reference, or NULL */
};

/* All zeros is empty. */
struct touches {
    struct touch *items;
    uint32_t count;
};

/* They are not located yet. */
axle_status touches_of_command(axle_device *device, const struct command *command,
                               struct touches *out);
axle_status touches_of_access(const struct access *access, struct touches *out);
void touches_clear(struct touches *touches);

/* Finds its buffer and its address space, and how far a kernel's pointer reaches. */
axle_status touch_locate(struct checker *checker, struct touch *touch);

/* A write of all of it, which is located. It borrows the buffer. */
struct touch touch_of_buffer(struct buffer *buffer);

/* From its first byte to its last. */
size_t touch_length(const struct touch *touch);

static inline struct mark touch_mark(const struct touch *touch, struct deed *deed,
                                     struct deed *step)
{
    return (struct mark){deed, step, touch->argument, touch->writes};
}

/* Finds use after free, memory of the wrong device, and bytes out of bounds. */
axle_status touch_check(const struct checker *checker, const struct touch *touch,
                        const struct mark *mark);

/* Finds a block that is used before its allocation. */
axle_status touch_check_allocated(const struct checker *checker, const struct actor *actor,
                                  const struct touch *touch, const struct mark *mark);

#endif

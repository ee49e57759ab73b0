/* The program's allocations and registrations, and the last ones that it freed. */
#ifndef CHECK_BUFFERS_H
#define CHECK_BUFFERS_H

#include "check/checker.h"
#include "check/spans.h"

/* A stream that axle_stream_use has named. */
struct user {
    uint32_t strand;
    uint64_t since; /* a tick, which tells it from a later stream of that strand */
};

struct buffer {
    struct span span; /* with the bytes after it that belong to nothing else */
    size_t size;
    struct memory *memory;
    uint64_t number; /* among its device's, from 1 */
    uint32_t refs, kind;
    bool in_pool;
    bool listed, buried;             /* in its device's set; in the list of freed ones too */
    struct link link;                /* in that list */
    struct deed *allocated, *freed;  /* the first only if a stream did it */
    uint64_t allocated_in, freed_in; /* the ids of captures, or 0 */
    struct user *users;
    uint32_t user_count;
    void *parts; /* spans, from axle_memory_mark_part */
};

/* One device's. */
struct memory {
    struct link link;
    axle_device *device;
    uint32_t space; /* of its addresses; 0 is the host's */
    void *buffers;  /* spans */
    uint64_t buffer_total;
    const axle_device **peers;
    uint32_t peer_count;
};

static inline struct memory *memory_of(struct link *link)
{
    return CONTAINER_OF(link, struct memory, link);
}

axle_status buffers_memory(struct checker *checker, axle_device *device, struct memory **out);
axle_status buffers_add_peer(struct checker *checker, axle_device *device, const axle_device *peer);

axle_status buffers_add(struct checker *checker, axle_device *device, void *base, size_t size,
                        uint32_t kind, bool in_pool, struct buffer **out);

/* The one that a pointer means if it is given as this device's, or the host's; live or freed, and
 * of whichever device. NULL if there is none, or if it may just as well be foreign memory. */
struct buffer *buffers_find(const struct checker *checker, const axle_device *device,
                            uintptr_t address);

/* Whether the program may pass the device memory that Axle has not allocated (V1). */
static inline bool takes_foreign_memory(const axle_device *device)
{
    return device_is_host(device) || device_is_native(device, AXLE_CAPABILITY_NATIVE_HANDLES);
}

static inline uint32_t buffer_space(const struct buffer *buffer)
{
    return buffer->kind == AXLE_MEMORY_DEVICE ? buffer->memory->space : 0;
}

axle_status buffer_add_user(struct buffer *buffer, struct user user);

/* The part replaces any that it overlaps. */
axle_status buffer_add_part(struct buffer *buffer, uintptr_t begin, uintptr_t end);

/* It has been freed or unregistered for good. */
void buffers_bury(struct checker *checker, struct buffer *buffer);

/* Both take NULL. */
struct buffer *buffer_ref(struct buffer *buffer);
void buffer_unref(struct buffer *buffer);

void buffers_clear(struct checker *checker);

#endif

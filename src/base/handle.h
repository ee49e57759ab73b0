/* The header that every public handle starts with. */
#ifndef BASE_HANDLE_H
#define BASE_HANDLE_H

#include "base/process.h"

/* Values that other memory is unlikely to start with. */
enum handle_type {
    HANDLE_RELEASED = 0x41786c00,
    HANDLE_RUNTIME,
    HANDLE_DEVICE,
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_MODULE,
    HANDLE_KERNEL,
    HANDLE_POOL,
    HANDLE_GRAPH
};

struct handle {
    atomic_uint type;
    unsigned epoch;
    atomic_uint user_refs;
    uint32_t checker_id; /* its runtime's; 0 if that has none */
};

/* It belongs to the owner's runtime. A runtime has no owner. */
void handle_init(struct handle *handle, enum handle_type type, const struct handle *owner);

/* Frees the memory that starts with a handle. A checked one stays readable for a while, so that its
 * use is refused. */
void handle_free(struct handle *handle);

/* "a stream" */
const char *handle_type_name(unsigned type);

/* The function words the refusal of a checked handle that was released. */
void handle_watch_released(void (*function)(const struct handle *handle, enum handle_type type));

/* Sets the message for a handle that is not usable. */
axle_status handle_refuse(const void *pointer, enum handle_type type, const char *name)
    __attribute__((cold));

static inline bool handle_usable(const void *pointer, enum handle_type type)
{
    const struct handle *handle = pointer;
    return handle && (uintptr_t)pointer % sizeof(void *) == 0 &&
           atomic_load_explicit(&handle->type, memory_order_relaxed) == (unsigned)type &&
           handle->epoch == atomic_load_explicit(&process_epoch, memory_order_relaxed);
}

/* Takes anything that a program may pass for a handle. */
static inline bool handle_is_checked(const void *pointer)
{
    const struct handle *handle = pointer;
    return handle && (uintptr_t)pointer % sizeof(void *) == 0 &&
           __builtin_expect(handle->checker_id != 0, 0) &&
           handle->epoch == atomic_load_explicit(&process_epoch, memory_order_relaxed);
}

#define REQUIRE_HANDLE(pointer, type)                      \
    do {                                                   \
        if (!handle_usable(pointer, type))                 \
            return handle_refuse(pointer, type, #pointer); \
    } while (0)

axle_status handle_retain(void *pointer, enum handle_type type, const char *name);

/* True if this was the user's last reference. Does nothing to a handle that is not usable. */
bool handle_release(void *pointer, enum handle_type type);

static inline void ref_take(atomic_uint *refs)
{
    atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}

/* True if it was the last. */
static inline bool ref_drop(atomic_uint *refs)
{
    return atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}

#endif

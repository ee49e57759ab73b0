/* A set of address ranges that share no byte. It is a tsearch tree, so NULL is an empty one. */
#ifndef CHECK_SPANS_H
#define CHECK_SPANS_H

#include <axle/base.h>

/* The first member of whatever is in the set. */
struct span {
    uintptr_t begin, end;
};

/* Any that shares a byte with the range, or NULL. */
void *spans_find(void *const *set, uintptr_t begin, uintptr_t end);

/* Any at all, or NULL. */
static inline void *spans_any(void *const *set)
{
    return spans_find(set, 0, UINTPTR_MAX);
}

axle_status spans_add(void **set, struct span *span);
void spans_remove(void **set, const struct span *span);

#endif

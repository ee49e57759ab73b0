#include "check/spans.h"

#include <search.h>

static int compare(const void *left, const void *right)
{
    const struct span *a = left;
    const struct span *b = right;
    return a->end <= b->begin ? -1 : b->end <= a->begin;
}

void *spans_find(void *const *set, uintptr_t begin, uintptr_t end)
{
    void **node = tfind(&(struct span){begin, end}, set, compare);
    return node ? *node : NULL;
}

axle_status spans_add(void **set, struct span *span)
{
    return tsearch(span, set, compare) ? AXLE_OK : AXLE_ERROR_OUT_OF_HOST_MEMORY;
}

void spans_remove(void **set, const struct span *span)
{
    tdelete(span, set, compare);
}

#include "device/marker_pool.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static axle_status create(axle_device *device, enum marker_kind kind, struct marker **out)
{
    struct marker *marker = calloc(1, sizeof *marker);
    if (!marker)
        return FAIL_NO_MEMORY("an event's record");
    marker->device = device;
    marker->kind = kind;
    axle_status status = AXLE_OK;
    if (kind != MARKER_PLAIN)
        status = DEVICE_CALL(device, "create an event", event_create,
                             kind == MARKER_TIMING_EVENT ? AXLE_EVENT_TIMING : 0, &marker->event);
    if (status == AXLE_OK)
        *out = marker;
    else
        free(marker);
    return status;
}

static struct marker *take_spare(axle_device *device, enum marker_kind kind)
{
    lock_acquire(&device->spares_lock);
    struct link *spare = device->spare_markers[kind];
    if (!spare)
        spare = atomic_exchange(&device->returned_markers[kind], NULL);
    struct link *next = device->spare_markers[kind] = spare ? spare->next : NULL;
    lock_release(&device->spares_lock);
    if (next) /* another core had it last */
        for (size_t at = 0; at < sizeof(struct marker) + CACHE_LINE; at += CACHE_LINE)
            prefetch_to_write((char *)((uintptr_t)next + at));
    return spare ? CONTAINER_OF(spare, struct marker, link) : NULL;
}

axle_status marker_pool_take(axle_device *device, enum marker_kind kind, struct marker **out)
{
    struct marker *marker = take_spare(device, kind);
    if (!marker)
        TRY(create(device, kind, &marker));
    atomic_store_explicit(&marker->refs, 1, memory_order_relaxed);
    memset(&marker->stream, 0, sizeof *marker - offsetof(struct marker, stream));
    *out = marker;
    return AXLE_OK;
}

static void destroy(struct marker *marker)
{
    if (marker->kind != MARKER_PLAIN)
        marker->device->ops->event_destroy(marker->device->about.handle, marker->event);
    free(marker);
}

void marker_pool_return(struct marker *marker)
{
    axle_device *device = marker->device;
    if (marker->captured) { /* a driver's event may remember that graph in the next capture */
        destroy(marker);
        return;
    }
    _Atomic(struct link *) *top = &device->returned_markers[marker->kind];
    marker->link.next = atomic_load_explicit(top, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(top, &marker->link.next, &marker->link))
        continue;
}

void marker_pool_clear(axle_device *device)
{
    for (enum marker_kind kind = 0; kind < MARKER_KINDS; kind++)
        for (struct marker *marker; (marker = take_spare(device, kind));)
            destroy(marker);
}

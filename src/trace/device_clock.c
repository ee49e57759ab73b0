/* An event is reached after the call that records it has begun, and before it is seen complete. The
 * anchor's time is the latest that the first kind of bound demands. So no command appears to begin
 * before it was queued, nor to end after a sync for it. */
#include "trace/device_clock.h"

#include <stdlib.h>

#define PROBE_INTERVAL (100 * MILLISECOND)
#define PROBE_SPIN (100 * MICROSECOND)

/* The device's clock may be fast by one part in this many, so the time is lowered by as much before
 * a quick probe raises it again. A faster one is held by the probe's upper bound. */
#define DRIFT_PARTS 8192

bool device_clock_elapsed(const struct marker *start, const struct marker *end, int64_t *out_ns)
{
    const axle_device *device = start->device;
    return device->ops->event_elapsed(device->about.handle, start->event, end->event, out_ns) ==
           AXLE_OK;
}

static uint64_t clamp(uint64_t time, uint64_t earliest, uint64_t latest)
{
    return (int64_t)(time - earliest) < 0 ? earliest : time > latest ? latest : time;
}

/* It never blocks. A probe that is slow, as on a device whose cores are all busy, is taken in by a
 * later call. */
static void advance_probe(struct device_clock *clock)
{
    const axle_backend *ops = clock->device->ops;
    void *device = clock->device->about.handle;
    bool is_fresh = !clock->probing;
    if (is_fresh) {
        clock->probed_at = clock_now();
        if (ops->queue_record(device, clock->queue, clock->probe->event) != AXLE_OK)
            return;
    }
    axle_status status;
    do
        status = ops->event_poll(device, clock->probe->event);
    while (status == AXLE_NOT_READY && !deadline_passed(clock->probed_at + PROBE_SPIN));
    clock->probing = status == AXLE_NOT_READY || status == AXLE_ERROR_INVALID_STATE;
    if (status != AXLE_OK)
        return;

    uint64_t now = clock_now();
    uint64_t time = clock->probed_at;
    int64_t elapsed;
    if (clock->anchored && device_clock_elapsed(clock->anchor, clock->probe, &elapsed))
        time = clock->anchor_time + (uint64_t)(elapsed - (is_fresh ? elapsed / DRIFT_PARTS : 0));
    clock->anchor_time = clamp(time, clock->probed_at, now);
    clock->anchored = true;
    struct marker *old = clock->anchor;
    clock->anchor = clock->probe;
    clock->probe = old;
}

uint64_t device_clock_read(struct device_clock *clock, const struct marker *stamp,
                           uint64_t earliest, uint64_t now)
{
    if (clock->probing || now > clock->probed_at + PROBE_INTERVAL)
        advance_probe(clock);
    /* Until the first probe is in, the best guess is that the queue had nothing ahead. */
    int64_t elapsed;
    if (!clock->anchored || !device_clock_elapsed(clock->anchor, stamp, &elapsed))
        return earliest;
    uint64_t time = clock->anchor_time + (uint64_t)elapsed;
    uint64_t possible = clamp(time, earliest, now);
    if (llabs(elapsed) < (int64_t)(2 * PROBE_INTERVAL)) /* or the error may be all drift */
        clock->anchor_time += possible - time;
    return possible;
}

static void destroy(struct device_clock *clock)
{
    axle_device *device = clock->device;
    if (clock->probing)
        device->ops->queue_finish(device->about.handle, clock->queue);
    device_destroy_queue(device, clock->queue);
    if (clock->anchor)
        marker_pool_return(clock->anchor);
    if (clock->probe)
        marker_pool_return(clock->probe);
    free(clock);
}

struct device_clock *device_clock_of(struct list *clocks, axle_device *device)
{
    LIST_FOR_EACH (link, clocks)
        if (((struct device_clock *)link)->device == device)
            return (struct device_clock *)link;
    struct device_clock *clock = calloc(1, sizeof *clock);
    if (!clock || device_create_queue(device, AXLE_PRIORITY_HIGH, &clock->queue) != AXLE_OK) {
        free(clock);
        return NULL;
    }
    clock->device = device;
    if (marker_pool_take(device, MARKER_TIMING_EVENT, &clock->anchor) != AXLE_OK ||
        marker_pool_take(device, MARKER_TIMING_EVENT, &clock->probe) != AXLE_OK) {
        destroy(clock);
        return NULL;
    }
    list_append(clocks, &clock->link);
    advance_probe(clock);
    clock->probed_at -= clock->probing ? 0 : PROBE_INTERVAL; /* a first record is slow */
    return clock;
}

void device_clocks_clear(struct list *clocks)
{
    for (struct link *link; (link = list_pop(clocks));)
        destroy((struct device_clock *)link);
}

/* Turning a device's timing events into the host's time.
 *
 * A driver gives only the time between two events. So the clock keeps an anchor: an event whose
 * host time it knows. It is renewed while the device is in use, since the clocks drift apart and
 * drivers lose digits over long intervals. One thread at a time uses a clock, or the list of them.
 */
#ifndef TRACE_DEVICE_CLOCK_H
#define TRACE_DEVICE_CLOCK_H

#include "device/marker_pool.h"

struct device_clock {
    struct link link;
    axle_device *device;
    void *queue;                   /* private, so nothing is ahead of a probe */
    struct marker *anchor, *probe; /* the probe becomes the next anchor */
    bool anchored, probing;
    uint64_t anchor_time, probed_at;
};

/* For a device with timing of its own. NULL if it cannot be had. */
struct device_clock *device_clock_of(struct list *clocks, axle_device *device);

/* When a complete event was reached, or earlier by about the time that a record takes. It was
 * recorded after `earliest`, which is also the answer if the driver gives none. */
uint64_t device_clock_read(struct device_clock *clock, const struct marker *stamp,
                           uint64_t earliest, uint64_t now);

/* False if the driver gives no answer. */
bool device_clock_elapsed(const struct marker *start, const struct marker *end, int64_t *out_ns);

void device_clocks_clear(struct list *clocks);

#endif

/* Blocking work on any device. On one with queues a channel is a private queue, ordered with no
 * stream (M4). On any other it is nothing, since the backend's own calls block. */
#ifndef DEVICE_CHANNEL_H
#define DEVICE_CHANNEL_H

#include "device/device.h"

struct channel {
    struct link link;
    void *queue, *event; /* NULL on a device without queues */
};

axle_status channel_init(struct channel *channel, axle_device *device, int32_t priority);
void channel_finish(struct channel *channel, axle_device *device);

/* Waits for all that is on the queue. The caller has the queue to itself. */
axle_status channel_drain(const struct channel *channel, axle_device *device);

/* Borrows a spare channel. */
axle_status channel_take(axle_device *device, struct channel **out);

/* Drains it and gives it back. Returns status, which is the work's so far, or else the drain's. */
axle_status channel_return(axle_device *device, struct channel *channel, axle_status status);

void channels_clear(axle_device *device);

#endif

#include "device/channel.h"

#include "base/error.h"

#include <stdlib.h>

static struct channel no_channel;

axle_status channel_init(struct channel *channel, axle_device *device, int32_t priority)
{
    *channel = no_channel;
    TRY(device_open(device));
    if (!device_has_queues(device))
        return AXLE_OK;
    TRY(DEVICE_CALL(device, "create a queue", queue_create, priority, &channel->queue));
    axle_status status = DEVICE_CALL(device, "create an event", event_create, 0, &channel->event);
    if (status != AXLE_OK)
        device->ops->queue_destroy(device->about.handle, channel->queue);
    return status;
}

void channel_finish(struct channel *channel, axle_device *device)
{
    if (device_has_queues(device)) {
        device->ops->event_destroy(device->about.handle, channel->event);
        device->ops->queue_destroy(device->about.handle, channel->queue);
    }
}

axle_status channel_drain(const struct channel *channel, axle_device *device)
{
    TRY(DEVICE_CALL(device, "record an event", queue_record, channel->queue, channel->event));
    return DEVICE_CALL(device, "finish its work", event_wait, channel->event);
}

axle_status channel_take(axle_device *device, struct channel **out)
{
    if (!device_has_queues(device)) {
        *out = &no_channel;
        return device_open(device);
    }
    lock_acquire(&device->spares_lock);
    struct link *spare = list_pop(&device->spare_channels);
    lock_release(&device->spares_lock);
    if (spare) {
        *out = CONTAINER_OF(spare, struct channel, link);
        return AXLE_OK;
    }
    struct channel *channel = malloc(sizeof *channel);
    if (!channel)
        return FAIL_NO_MEMORY("a queue");
    axle_status status = channel_init(channel, device, AXLE_PRIORITY_NORMAL);
    if (status == AXLE_OK)
        *out = channel;
    else
        free(channel);
    return status;
}

static void destroy(axle_device *device, struct channel *channel)
{
    channel_finish(channel, device);
    free(channel);
}

axle_status channel_return(axle_device *device, struct channel *channel, axle_status status)
{
    if (channel == &no_channel)
        return status;
    axle_status drained = channel_drain(channel, device);
    if (drained != AXLE_OK) { /* a queue that has failed may go on failing */
        destroy(device, channel);
        return drained;
    }
    lock_acquire(&device->spares_lock);
    list_insert_after(&device->spare_channels, NULL, &channel->link);
    lock_release(&device->spares_lock);
    return status;
}

void channels_clear(axle_device *device)
{
    for (struct link *link; (link = list_pop(&device->spare_channels));)
        destroy(device, CONTAINER_OF(link, struct channel, link));
}

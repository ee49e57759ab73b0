/* Queues and events. */
#include "state.h"

axle_status mock_queue_create(void *device, int32_t priority, void **out)
{
    axle_status status =
        mock_create(device, MOCK_QUEUE_CREATE, MOCK_QUEUES, sizeof(struct queue), out);
    if (status == AXLE_OK)
        ((struct queue *)*out)->device = device;
    return status;
}

void mock_queue_destroy(void *device, void *handle)
{
    struct queue *queue = handle;
    mock_enter(device, MOCK_DESTROY);
    lock();
    PROMISED(!queue->first && !queue->in_call);
    unlock();
    free(queue);
    mock_count(device, MOCK_QUEUES, -1);
}

static axle_status outcome(axle_status status)
{
    return status <= AXLE_NOT_READY ? status : mock_core->fail(status, "mockResult gave 700");
}

static axle_status ask_queue(struct queue *queue, bool waits)
{
    lock();
    PROMISED(!queue->in_call);
    queue->in_call = true;
    mock.calls[MOCK_FINISH].entered += waits;
    pthread_cond_broadcast(&mock_changed);
    WAIT_UNTIL(!waits || !queue->first);
    queue->in_call = false;
    axle_status status = queue->first ? AXLE_NOT_READY : queue->status;
    unlock();
    return outcome(status);
}

axle_status mock_queue_finish(void *device, void *queue)
{
    return ask_queue(queue, true);
}

axle_status mock_queue_poll(void *device, void *queue)
{
    return ask_queue(queue, false);
}

axle_status mock_queue_record(void *device, void *queue, void *event)
{
    return mock_submit(queue, MOCK_RECORD, (struct work){.action = SIGNAL, .event = event});
}

axle_status mock_queue_wait(void *device, void *queue, void *event)
{
    return mock_submit(queue, MOCK_WAIT, (struct work){.action = AWAIT, .event = event});
}

axle_status mock_event_create(void *device, uint32_t flags, void **out)
{
    PROMISED(flags == 0);
    return mock_create(device, MOCK_EVENT_CREATE, MOCK_EVENTS, sizeof(struct event), out);
}

void mock_event_destroy(void *device, void *handle)
{
    const struct event *event = handle;
    lock();
    PROMISED((!event->recorded || event->complete) && !event->users);
    unlock();
    free(handle);
    mock_count(device, MOCK_EVENTS, -1);
}

axle_status mock_event_poll(void *device, void *handle)
{
    const struct event *event = handle;
    pthread_mutex_lock(&mock_mutex);
    PROMISED(event->recorded);
    axle_status status = event->complete ? event->status : AXLE_NOT_READY;
    pthread_mutex_unlock(&mock_mutex);
    return outcome(status);
}

axle_status mock_event_wait(void *device, void *handle)
{
    struct event *event = handle;
    lock();
    PROMISED(event->recorded);
    mock.calls[MOCK_EVENT_WAIT].entered++;
    event->users++;
    pthread_cond_broadcast(&mock_changed);
    WAIT_UNTIL(event->complete);
    event->users--;
    unlock();
    return mock_event_poll(device, handle);
}

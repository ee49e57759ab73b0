/* Queued work, and the device's thread that runs it. */
#include "state.h"

#include "../far_memory.h"

static void run(struct queue *queue, const struct work *work)
{
    if (work->action == FAULT && queue->status == AXLE_OK)
        queue->status = AXLE_ERROR_BACKEND;
    queue->device->lost |= work->action == LOSE;
    if (queue->device->lost)
        queue->status = AXLE_ERROR_DEVICE_LOST;
    if (work->module)
        work->module->users--;

    if (work->action == COPY && queue->status == AXLE_OK) {
        mock_copy_fn on_copy = mock.on_copy;
        axle_status status = AXLE_OK;
        unlock();
        if (on_copy)
            status = on_copy(work->dst, work->src, work->size, work->direction);
        else
            far_copy(work->dst, work->src, work->size, work->direction);
        lock();
        queue->status = status;
    } else if (work->action == SIGNAL) {
        work->event->status = queue->status;
        work->event->complete = true;
    } else if (work->action == AWAIT) {
        if (queue->status == AXLE_OK)
            queue->status = work->event->status;
        work->event->users--;
    }
}

static void line_up(struct queue *queue)
{
    struct queue **end = &queue->device->waiting;
    while (*end)
        end = &(*end)->next_waiting;
    *end = queue;
    queue->next_waiting = NULL;
}

static struct queue *take_turn(struct device *device)
{
    struct queue **at = &device->waiting;
    while (*at && (*at)->first->action == AWAIT && !(*at)->first->event->complete)
        at = &(*at)->next_waiting;
    struct queue *queue = mock.paused ? NULL : *at;
    if (queue)
        *at = queue->next_waiting;
    return queue;
}

void *mock_serve(void *argument)
{
    struct device *device = argument;
    lock();
    for (;;) {
        struct queue *queue;
        WAIT_UNTIL((queue = take_turn(device)) || !device->opened);
        if (!queue)
            break;
        struct work *work = queue->first;
        run(queue, work);
        queue->first = work->next;
        if (queue->first)
            line_up(queue);
        free(work);
        mock.queued--;
        pthread_cond_broadcast(&mock_changed);
    }
    unlock();
    return NULL;
}

axle_status mock_submit(struct queue *queue, enum mock_call call, struct work work)
{
    lock();
    PROMISED(!queue->in_call);
    queue->in_call = true;
    unlock();
    axle_status status = mock_enter(queue->device, call);
    lock();
    queue->in_call = false;
    if (status == AXLE_OK) {
        if (work.event && work.action == SIGNAL) {
            PROMISED((!work.event->recorded || work.event->complete) && !work.event->users);
            *work.event = (struct event){.recorded = true};
        } else if (work.event) {
            PROMISED(work.event->recorded);
            work.event->users++;
        } else if (work.module) {
            work.module->users++;
        }
        struct work *queued = mock_zeroed(sizeof *queued);
        *queued = work;
        if (!queue->first)
            line_up(queue);
        *(queue->first ? &queue->last->next : &queue->first) = queued;
        queue->last = queued;
        mock.queued++;
    }
    unlock();
    return status;
}

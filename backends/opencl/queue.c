/* Queues and events. OpenCL makes a new event for each command, so ours is a box for one. */
#include "opencl.h"

#include <stdlib.h>

struct event {
    cl_event handle; /* NULL until it is recorded */
    bool timed;
};

static void replace(cl_event *slot, cl_event event)
{
    if (*slot)
        cl.ReleaseEvent(*slot);
    *slot = event;
}

static axle_status await_event(cl_event event)
{
    return CL_CALL(WaitForEvents, 1, &event);
}

static axle_status poll_event(cl_event event)
{
    cl_int state = CL_QUEUED; /* stays so if the driver will not say */
    cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    /* Only a wait makes the writes visible, and only a wait reports a failure on every driver. */
    return state > CL_COMPLETE ? AXLE_NOT_READY : await_event(event);
}

axle_status opencl_queue_create(void *handle, int32_t priority, void **out)
{
    const struct device *device = handle;
    /* Any stream may record a timing event, and profiling cannot be turned on later. */
    cl_queue_properties properties[5] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    if (priority && (device->about.flags & AXLE_BACKEND_DEVICE_PRIORITIES)) {
        properties[2] = CL_QUEUE_PRIORITY_KHR;
        properties[3] = priority > 0 ? CL_QUEUE_PRIORITY_HIGH_KHR : CL_QUEUE_PRIORITY_LOW_KHR;
    }
    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return opencl_no_memory();
    cl_int code = CL_SUCCESS;
    queue->handle =
        cl.CreateCommandQueueWithProperties(device->context, device->id, properties, &code);
    if (code == CL_SUCCESS)
        *out = queue;
    else
        free(queue);
    return opencl_result(code, "clCreateCommandQueueWithProperties");
}

void opencl_queue_destroy(void *device, void *handle)
{
    struct queue *queue = handle;
    opencl_set_new_shape(queue, NULL);
    replace(&queue->last, NULL);
    cl.ReleaseCommandQueue(queue->handle);
    free(queue);
}

axle_status opencl_queue_finish(void *device, void *handle)
{
    const struct queue *queue = handle;
    TRY(CL_CALL(Finish, queue->handle));
    return queue->last ? await_event(queue->last) : AXLE_OK;
}

axle_status opencl_queue_poll(void *device, void *handle)
{
    const struct queue *queue = handle;
    if (queue->unflushed)
        cl.Flush(queue->handle);
    return queue->last ? poll_event(queue->last) : AXLE_OK;
}

axle_status opencl_enqueued(struct queue *queue, cl_event event)
{
    replace(&queue->last, event);
    /* The command cannot be taken back, so a failure is left for the next record to report. */
    queue->unflushed = cl.Flush(queue->handle) != CL_SUCCESS;
    return AXLE_OK;
}

axle_status opencl_queue_record(void *device, void *queue_handle, void *event_handle)
{
    struct queue *queue = queue_handle;
    struct event *event = event_handle;
    if (event->timed || !queue->last) {
        cl_event marker = NULL;
        TRY(CL_CALL(EnqueueMarkerWithWaitList, queue->handle, AFTER_LAST(queue), &marker));
        opencl_enqueued(queue, marker);
    }
    if (queue->unflushed)
        TRY(CL_CALL(Flush, queue->handle));
    TRY(CL_CALL(RetainEvent, queue->last));
    replace(&event->handle, queue->last);
    return AXLE_OK;
}

axle_status opencl_queue_wait(void *device, void *queue_handle, void *event_handle)
{
    struct queue *queue = queue_handle;
    const struct event *event = event_handle;
    cl_event barrier = NULL;
    cl_event both[] = {event->handle, queue->last};
    TRY(CL_CALL(EnqueueBarrierWithWaitList, queue->handle, queue->last ? 2 : 1, both, &barrier));
    return opencl_enqueued(queue, barrier);
}

axle_status opencl_event_create(void *device, uint32_t flags, void **out)
{
    struct event *event = calloc(1, sizeof *event);
    if (!event)
        return opencl_no_memory();
    event->timed = flags & AXLE_EVENT_TIMING;
    *out = event;
    return AXLE_OK;
}

void opencl_event_destroy(void *device, void *handle)
{
    struct event *event = handle;
    replace(&event->handle, NULL);
    free(event);
}

axle_status opencl_event_poll(void *device, void *handle)
{
    return poll_event(((const struct event *)handle)->handle);
}

axle_status opencl_event_wait(void *device, void *handle)
{
    return await_event(((const struct event *)handle)->handle);
}

static axle_status read_time(const struct event *event, cl_ulong *out)
{
    return CL_CALL(GetEventProfilingInfo, event->handle, CL_PROFILING_COMMAND_END, sizeof *out, out,
                   NULL);
}

axle_status opencl_event_elapsed(void *device, void *start, void *end, int64_t *out_ns)
{
    cl_ulong from = 0;
    cl_ulong to = 0;
    TRY(read_time(start, &from));
    TRY(read_time(end, &to));
    *out_ns = (int64_t)(to - from);
    return AXLE_OK;
}

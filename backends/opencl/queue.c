/* Queues. Each command has an event, since only that tells of its failure (S6), and is flushed,
 * since only that is sure to start it (S1). */
#include "queue.h"

#include <fenv.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum {
    LEAST_PATIENCE_NS = 50000,
    MOST_PATIENCE_NS = 3200000
};

static axle_status wait_for_event(struct point point)
{
    if (point.event)
        TRY(CL_CALL(WaitForEvents, 1, &point.event));
    if (!point.failure)
        return AXLE_OK;
    return opencl_core->fail(AXLE_ERROR_BACKEND, "an earlier command ended with the status %d",
                             point.failure);
}

axle_status opencl_await(struct point point)
{
    axle_status status = wait_for_event(point);
    if (status != AXLE_OK)
        trail_await(point.trail, point.count);
    return status;
}

axle_status opencl_poll(struct point point)
{
    if (point.event && opencl_state_of(point.event) > CL_COMPLETE)
        return AXLE_NOT_READY;
    /* Only a wait makes the writes visible, and only a wait reports a failure on every driver. */
    axle_status status = wait_for_event(point);
    return status == AXLE_OK || trail_is_past(point.trail, point.count) ? status : AXLE_NOT_READY;
}

axle_status opencl_create_handle(const struct context *context, int32_t priority,
                                 cl_command_queue_properties properties, cl_command_queue *out)
{
    cl_int code = CL_SUCCESS;
    if (!priority) {
        *out = cl.CreateCommandQueue(context->handle, context->id, properties, &code);
        return opencl_result(code, "clCreateCommandQueue");
    }
    cl_queue_properties list[] = {
        CL_QUEUE_PROPERTIES, properties, CL_QUEUE_PRIORITY_KHR,
        priority > 0 ? CL_QUEUE_PRIORITY_HIGH_KHR : CL_QUEUE_PRIORITY_LOW_KHR, 0};
    *out = cl.CreateCommandQueueWithProperties(context->handle, context->id, list, &code);
    return opencl_result(code, "clCreateCommandQueueWithProperties");
}

axle_status opencl_queue_wrap(const struct device *device, cl_command_queue handle,
                              struct queue **out)
{
    struct queue *queue = malloc(sizeof *queue);
    if (!queue)
        return opencl_no_memory();
    /* PoCL hands a failure on by itself, and never runs a command that names a failed one. */
    *queue = (struct queue){.handle = handle,
                            .names_last = !device->is_pocl,
                            .blocks = device->is_serial,
                            .patience_ns = LEAST_PATIENCE_NS};
    if (trail_init(&queue->trail) != AXLE_OK) {
        free(queue);
        return AXLE_ERROR_OUT_OF_HOST_MEMORY;
    }
    queue->last.trail = &queue->trail;
    *out = queue;
    return AXLE_OK;
}

axle_status opencl_queue_create(void *handle, int32_t priority, void **out)
{
    const struct device *device = handle;
    struct queue *queue;
    TRY(opencl_queue_wrap(device, NULL, &queue));
    if (device->about.flags & AXLE_BACKEND_DEVICE_PRIORITIES)
        queue->priority = priority;
    axle_status status = opencl_create_handle(device->context, queue->priority, 0, &queue->handle);
    if (status != AXLE_OK) {
        trail_finish(&queue->trail);
        free(queue);
        return status;
    }
    *out = queue;
    return AXLE_OK;
}

void opencl_queue_destroy(void *device, void *handle)
{
    struct queue *queue = handle;
    opencl_set_new_shape(queue, NULL);
    if (queue->last.event)
        cl.ReleaseEvent(queue->last.event);
    trail_finish(&queue->trail);
    if (queue->clock)
        cl.ReleaseCommandQueue(queue->clock);
    if (!queue->adopted)
        cl.ReleaseCommandQueue(queue->handle);
    free(queue);
}

/* A serial driver computes on this thread, which may be the program's own (K2). */
static axle_status run_here(cl_event command)
{
    fenv_t found;
    fegetenv(&found);
    fesetenv(FE_DFL_ENV);
    axle_status status = wait_for_event((struct point){.event = command});
    fesetenv(&found);
    cl.ReleaseEvent(command);
    return status;
}

axle_status opencl_enqueued(struct queue *queue)
{
    if (queue->blocks)
        return run_here(queue->next);
    /* The command cannot be taken back, so a failure is left for the next record to report. */
    queue->unflushed = cl.Flush(queue->handle) != CL_SUCCESS;
    struct point *last = &queue->last;
    if (last->event) {
        cl_int state = opencl_state_of(last->event);
        if (state < 0 && !last->failure)
            last->failure = state;
        cl.ReleaseEvent(last->event);
    }
    last->event = queue->next;
    last->count = trail_add(&queue->trail, queue->next);
    return AXLE_OK;
}

axle_status opencl_mark(struct queue *queue)
{
    TRY(CL_CALL(EnqueueMarkerWithWaitList, queue->handle, IN_ORDER(queue)));
    return opencl_enqueued(queue);
}

axle_status opencl_queue_finish(void *device, void *handle)
{
    struct queue *queue = handle;
    if (queue->shared) /* rusticl's clFinish overlooks what has been flushed */
        opencl_mark(queue);
    axle_status status = CL_CALL(Finish, queue->handle);
    if (status == AXLE_OK)
        return opencl_await(queue->last);
    trail_await(&queue->trail, queue->last.count);
    return status;
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* OpenCL cannot say whether a queue is empty. Only a marker made in this very call covers all
 * foreign work, so that gets a moment to complete, and a longer one if the last did not do. */
static axle_status poll_foreign_work(struct queue *queue)
{
    if (opencl_mark(queue) != AXLE_OK)
        return AXLE_ERROR_UNSUPPORTED;
    int64_t deadline = now_ns() + queue->patience_ns;
    axle_status status;
    while ((status = opencl_poll(queue->last)) == AXLE_NOT_READY && now_ns() < deadline)
        sched_yield();
    if (status != AXLE_NOT_READY)
        queue->patience_ns = LEAST_PATIENCE_NS;
    else if (queue->patience_ns < MOST_PATIENCE_NS)
        queue->patience_ns *= 2;
    return status;
}

axle_status opencl_queue_poll(void *device, void *handle)
{
    struct queue *queue = handle;
    if (queue->unflushed)
        cl.Flush(queue->handle);
    axle_status status = opencl_poll(queue->last);
    return status != AXLE_NOT_READY && queue->shared ? poll_foreign_work(queue) : status;
}

#include "stream/release.h"

#include "stream/flight.h"
#include "stream/observer.h"
#include "stream/place.h"
#include "stream/shared.h"
#include "stream/submit.h"

enum {
    MOST_STREAMS_TO_CHECK = 64
};

/* Under the stream's lock. */
static bool is_finished(axle_stream *stream)
{
    return !stream_is_busy(stream) && stream_holds_nothing(stream) && !stream_is_shared(stream) &&
           flight_is_empty(stream);
}

bool release_may_call_driver(axle_device *device)
{
    if (device->about.flags & AXLE_BACKEND_DEVICE_IS_HOST)
        return true;
    bool quiet = !atomic_load(&device->slow_calls);
    int checked = 0;
    lock_acquire(&device->streams_lock);
    for (struct link *link = device->streams.first; link && quiet; link = link->next) {
        const axle_stream *stream = CONTAINER_OF(link, axle_stream, link);
        quiet = ++checked <= MOST_STREAMS_TO_CHECK && !stream_is_busy(stream) &&
                !stream_is_shared(stream) && atomic_load(&stream->lock.state) == LOCK_FREE;
    }
    lock_release(&device->streams_lock);
    return quiet;
}

/* Nothing can be queued on a finished, released stream: a sync that is under way finds it idle. */
static void retire(axle_stream *stream)
{
    if (!process_delay_exit())
        return;
    axle_device *device = stream->device;
    lock_acquire(&device->streams_lock);
    list_remove(&device->streams, &stream->link);
    lock_release(&device->streams_lock);
    if (stream_is_observed(stream))
        stream->observer->retired(stream);
    marker_clear_spares(stream);
    device_destroy_queue(device, stream->queue);
    process_allow_exit();
    workers_unreserve();
    stream_unref(stream);
    runtime_unref(device->runtime);
}

static void on_executed(struct progress_waiter *waiter)
{
    workers_submit(&CONTAINER_OF(waiter, axle_stream, retirement)->retire_task);
}

/* False if it holds nothing any more. */
static bool retire_when_executed(axle_stream *stream)
{
    stream->retirement =
        (struct progress_waiter){.target = stream_queued(stream), .reached = on_executed};
    return progress_subscribe(&stream->executed, &stream->retirement);
}

/* Under the stream's lock. Syncs then leave the queue alone, and wait for us. */
static bool claim_drain(axle_stream *stream)
{
    bool drains = !is_finished(stream);
    if (drains)
        atomic_store(&stream->covered, stream_queued(stream));
    return drains;
}

static enum task_result run_retirement(struct task *task)
{
    axle_stream *stream = CONTAINER_OF(task, axle_stream, retire_task);
    if (!process_delay_exit())
        return TASK_DONE;
    /* The lock also waits out the call that queued the last command. */
    lock_acquire(&stream->lock);
    bool holds = !stream_holds_nothing(stream);
    bool captured = !holds && stream_is_captured(stream);
    if (!holds && !captured && stream_is_shared(stream)) {
        submit_foreign_work(stream);
        atomic_store(&stream->sharing, 0);
    }
    bool drains = !holds && !captured && claim_drain(stream);
    uint64_t queued = stream_queued(stream);
    lock_release(&stream->lock);
    process_allow_exit();
    if (holds) /* a sync has recorded an event since */
        return retire_when_executed(stream) ? TASK_DONE : TASK_AGAIN;
    if (captured) {
        flight_pause_for_capture();
        return TASK_AGAIN;
    }
    if (drains)
        flight_drain(stream, queued);
    askers_close(&stream->askers);
    retire(stream);
    return TASK_DONE;
}

/* Does here and now all that needs an adopted handle. */
static void disown(axle_stream *stream)
{
    lock_acquire(&stream->lock);
    bool exiting = shared_await_empty(stream, NO_DEADLINE) != AXLE_OK;
    if (!exiting && (atomic_load(&stream->promised_places) || place_is_next(stream)))
        submit_foreign_work(stream);
    /* With nothing left it asks nothing: a host function may have made the release earlier. */
    bool captured = !exiting && (stream_is_busy(stream) || !flight_is_empty(stream)) &&
                    stream_is_captured(stream);
    uint64_t queued = stream_queued(stream);
    if (captured && !flight_abandon(stream, queued)) {
        atomic_fetch_add(&stream->device->blind_spots, 1);
        runtime_ref(stream->device->runtime); /* for good, and its memory with it */
    }
    atomic_store(&stream->sharing, 0);
    bool drains = !exiting && claim_drain(stream);
    lock_release(&stream->lock);
    if (drains)
        flight_drain(stream, queued);
    if (!exiting)
        askers_close(&stream->askers);
}

void release_stream(axle_stream *stream)
{
    atomic_fetch_sub(&stream->device->streams_held, 1);
    if (atomic_load(&stream->capture))
        atomic_load (&stream->leave_capture)(stream);
    if (stream->adopted)
        disown(stream);
    bool finished = false;
    if (lock_try(&stream->lock)) {
        finished = is_finished(stream);
        lock_release(&stream->lock);
    }
    if (finished && release_may_call_driver(stream->device) && askers_try_close(&stream->askers)) {
        retire(stream);
        return;
    }
    stream->retire_task = (struct task){.lane = LANE_WAITING, .run = run_retirement};
    if (!retire_when_executed(stream))
        workers_submit(&stream->retire_task);
}

/* A reference to the newest busy stream that the module has not waited for yet, or NULL. */
static axle_stream *next_busy_stream(axle_module *module)
{
    axle_device *device = module->device;
    axle_stream *found = NULL;
    lock_acquire(&device->streams_lock);
    for (struct link *link = device->streams.last; link && !found; link = link->previous) {
        axle_stream *stream = CONTAINER_OF(link, axle_stream, link);
        if (stream->id < module->streams_left && stream_is_busy(stream)) {
            stream_ref(stream);
            module->streams_left = stream->id;
            found = stream;
        }
    }
    lock_release(&device->streams_lock);
    return found;
}

static void on_stream_passed(struct progress_waiter *waiter)
{
    workers_submit(&CONTAINER_OF(waiter, axle_module, waiter)->task);
}

static void unload_or_wait(axle_module *module)
{
    for (;;) {
        if (module->waiting_for)
            stream_unref(module->waiting_for);
        axle_stream *stream = module->waiting_for = next_busy_stream(module);
        if (!stream) {
            module_destroy(module);
            return;
        }
        module->waiter =
            (struct progress_waiter){.target = stream_queued(stream), .reached = on_stream_passed};
        if (progress_subscribe(stream->completed, &module->waiter))
            return;
    }
}

static bool any_stream_is_captured(axle_device *device)
{
    bool captured = atomic_load(&device->native_captures);
    if (!process_delay_exit())
        return false;
    lock_acquire(&device->streams_lock);
    for (struct link *link = device->streams.first; link && !captured; link = link->next)
        captured = stream_ask_if_captured(CONTAINER_OF(link, axle_stream, link));
    lock_release(&device->streams_lock);
    process_allow_exit();
    return captured;
}

static enum task_result run_unload(struct task *task)
{
    axle_module *module = CONTAINER_OF(task, axle_module, task);
    /* No driver promises that an unload leaves a capture alone (V4). */
    if (any_stream_is_captured(module->device)) {
        flight_pause_for_capture();
        return TASK_AGAIN;
    }
    unload_or_wait(module);
    return TASK_DONE;
}

void release_module(axle_module *module)
{
    module_disown_kernels(module);
    module->streams_left = UINT64_MAX;
    module->task = (struct task){.lane = LANE_WAITING, .run = run_unload};
    if (release_may_call_driver(module->device))
        unload_or_wait(module);
    else
        workers_submit(&module->task);
}

#include "trail.h"

#include <stdlib.h>
#include <time.h>

enum {
    LEAST_ROOM = 32,
    PRUNING_INTERVAL = 16
};

cl_int opencl_state_of(cl_event event)
{
    cl_int state = CL_QUEUED;
    cl_int code =
        cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    /* After a kernel's fault, some drivers refuse every call. */
    return code == CL_SUCCESS || code == CL_OUT_OF_HOST_MEMORY ? state : code;
}

axle_status trail_init(struct trail *trail)
{
    *trail = (struct trail){PTHREAD_MUTEX_INITIALIZER, malloc(LEAST_ROOM * sizeof(cl_event)),
                            .room = LEAST_ROOM};
    return trail->events ? AXLE_OK : opencl_no_memory();
}

static cl_event *slot_of(const struct trail *trail, uint64_t number)
{
    return &trail->events[number & (trail->room - 1)];
}

void trail_finish(struct trail *trail)
{
    for (; trail->first < trail->end; trail->first++)
        cl.ReleaseEvent(*slot_of(trail, trail->first));
    pthread_mutex_destroy(&trail->lock);
    free(trail->events);
}

/* These two run under the lock. */

static void prune(struct trail *trail)
{
    for (; trail->first < trail->end; trail->first++) {
        cl_event event = *slot_of(trail, trail->first);
        if (opencl_state_of(event) > CL_COMPLETE)
            return;
        cl.ReleaseEvent(event);
    }
}

static bool make_room(struct trail *trail)
{
    if (trail->end - trail->first < trail->room)
        return true;
    uint64_t room = 2 * trail->room;
    cl_event *events = malloc(room * sizeof(cl_event));
    if (!events)
        return false;
    for (uint64_t i = trail->first; i < trail->end; i++)
        events[i & (room - 1)] = *slot_of(trail, i);
    free(trail->events);
    trail->events = events;
    trail->room = room;
    return true;
}

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

uint64_t trail_add(struct trail *trail, cl_event event)
{
    cl.RetainEvent(event);
    pthread_mutex_lock(&trail->lock);
    if (trail->end % PRUNING_INTERVAL == 0)
        prune(trail);
    while (!make_room(trail)) {
        pthread_mutex_unlock(&trail->lock);
        pause_briefly();
        pthread_mutex_lock(&trail->lock);
        prune(trail);
    }
    *slot_of(trail, trail->end) = event;
    uint64_t count = ++trail->end;
    pthread_mutex_unlock(&trail->lock);
    return count;
}

bool trail_is_past(struct trail *trail, uint64_t count)
{
    pthread_mutex_lock(&trail->lock);
    prune(trail);
    bool past = trail->first >= count;
    pthread_mutex_unlock(&trail->lock);
    return past;
}

/* Only after a failure, when the driver's own waits cannot be trusted. */
void trail_await(struct trail *trail, uint64_t count)
{
    while (!trail_is_past(trail, count))
        pause_briefly();
}

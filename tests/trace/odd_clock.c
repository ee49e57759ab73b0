#include "odd_clock.h"

#include "recorder.h"

#include <pthread.h>
#include <stdlib.h>

struct event {
    struct event *next; /* among those that are held */
    uint64_t time;      /* while held, of the copies before it */
    bool visible;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t shift, copying;
static struct event *held;
static char queues[2];

void odd_clock_shift(int64_t nanoseconds)
{
    pthread_mutex_lock(&mutex);
    shift += (uint64_t)nanoseconds;
    pthread_mutex_unlock(&mutex);
}

void odd_clock_run(void)
{
    pthread_mutex_lock(&mutex);
    uint64_t now = host_time() + shift;
    for (struct event *event = held; event; event = event->next)
        event->time += now;
    pthread_mutex_unlock(&mutex);
}

void odd_clock_reveal(void)
{
    pthread_mutex_lock(&mutex);
    for (; held; held = held->next)
        held->visible = true;
    copying = 0;
    pthread_mutex_unlock(&mutex);
}

static axle_status enumerate(axle_log *log, void **out_state, uint32_t *out_count)
{
    *out_count = 1;
    return AXLE_OK;
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    out->description = "a device with an odd clock";
    out->total_memory = 1;
    return AXLE_OK;
}

static axle_status allocate(void *device, size_t size, void **out)
{
    return AXLE_ERROR_OUT_OF_MEMORY;
}

static axle_status copy(void *device, void *queue, void *dst, const void *src, size_t size,
                        uint32_t direction)
{
    pthread_mutex_lock(&mutex);
    copying += size;
    pthread_mutex_unlock(&mutex);
    return AXLE_OK;
}

static axle_status queue_create(void *device, int32_t priority, void **out)
{
    *out = &queues[priority == AXLE_PRIORITY_HIGH];
    return AXLE_OK;
}

static axle_status queue_record(void *device, void *queue, void *handle)
{
    struct event *event = handle;
    pthread_mutex_lock(&mutex);
    if (queue == &queues[1]) {
        *event = (struct event){.time = host_time() + shift, .visible = true};
    } else {
        *event = (struct event){.next = held, .time = copying};
        held = event;
    }
    pthread_mutex_unlock(&mutex);
    return AXLE_OK;
}

static axle_status event_create(void *device, uint32_t flags, void **out)
{
    return (*out = calloc(1, sizeof(struct event))) ? AXLE_OK : AXLE_ERROR_OUT_OF_HOST_MEMORY;
}

static void event_destroy(void *device, void *event)
{
    free(event);
}

static axle_status event_poll(void *device, void *event)
{
    pthread_mutex_lock(&mutex);
    bool visible = ((struct event *)event)->visible;
    pthread_mutex_unlock(&mutex);
    return visible ? AXLE_OK : AXLE_NOT_READY;
}

static axle_status event_elapsed(void *device, void *start, void *end, int64_t *out_ns)
{
    if (event_poll(device, start) != AXLE_OK || event_poll(device, end) != AXLE_OK)
        abort();
    *out_ns = (int64_t)(((struct event *)end)->time - ((struct event *)start)->time);
    return AXLE_OK;
}

static axle_status succeed(void *device, void *object)
{
    return AXLE_OK;
}

static axle_status queue_wait(void *device, void *queue, void *event)
{
    return AXLE_OK;
}

static void queue_destroy(void *device, void *queue)
{
}

static void close_backend(void *state)
{
}

const axle_backend *odd_clock_entry(const axle_core *core)
{
    static const axle_backend table = {
        .struct_size = sizeof table,
        .abi = AXLE_BACKEND_ABI,
        .name = "odd",
        .enumerate = enumerate,
        .describe = describe,
        .allocate = allocate,
        .free = succeed,
        .copy = copy,
        .close = close_backend,
        .queue_create = queue_create,
        .queue_destroy = queue_destroy,
        .queue_finish = succeed,
        .queue_record = queue_record,
        .queue_wait = queue_wait,
        .event_create = event_create,
        .event_destroy = event_destroy,
        .event_poll = event_poll,
        .event_wait = succeed,
        .event_elapsed = event_elapsed,
    };
    return &table;
}

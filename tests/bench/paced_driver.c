/* A model of two cards that have a copy engine each. A copy moves no data and needs no core: it
 * only takes the time that a bus would. So two legs can overlap on any machine, and all the time
 * beyond the slower one's is Axle's and the scheduler's. A wait sleeps, as for an interrupt. */
#include "sides.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

#define SECOND 1000000000

/* A device, a queue and an event are each just the time at which their work ends. */
typedef _Atomic uint64_t end_time;

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static axle_status create(void **out)
{
    *out = calloc(2, sizeof(end_time));
    return *out ? AXLE_OK : AXLE_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy(void *device, void *object)
{
    free(object);
}

static axle_status enumerate(axle_log *log, void **out_state, uint32_t *out_count)
{
    *out_count = 2;
    return create(out_state);
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    out->handle = (end_time *)state + index;
    out->description = "a model of a card";
    out->total_memory = LARGE_BYTES;
    return AXLE_OK;
}

/* Addresses only, and all of one size. */
static axle_status allocate(void *device, size_t size, void **out)
{
    *out = mmap(NULL, LARGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return *out == MAP_FAILED ? AXLE_ERROR_OUT_OF_MEMORY : AXLE_OK;
}

static axle_status free_memory(void *device, void *pointer)
{
    munmap(pointer, LARGE_BYTES);
    return AXLE_OK;
}

static axle_status copy(void *device, void *queue, void *dst, const void *src, size_t size,
                        uint32_t direction)
{
    uint64_t earliest = now();
    uint64_t busy_until = *(end_time *)device;
    uint64_t end;
    do
        end = (busy_until > earliest ? busy_until : earliest) + size / PACED_GB_PER_SECOND;
    while (!atomic_compare_exchange_weak((end_time *)device, &busy_until, end));
    *(end_time *)queue = end;
    return AXLE_OK;
}

static axle_status queue_create(void *device, int32_t priority, void **out)
{
    return create(out);
}

static axle_status event_create(void *device, uint32_t flags, void **out)
{
    return create(out);
}

static axle_status queue_record(void *device, void *queue, void *event)
{
    *(end_time *)event = *(end_time *)queue;
    return AXLE_OK;
}

/* The device's one engine keeps the order of all copies. */
static axle_status queue_wait(void *device, void *queue, void *event)
{
    if (*(end_time *)queue < *(end_time *)event)
        *(end_time *)queue = *(end_time *)event;
    return AXLE_OK;
}

static axle_status poll_for(void *device, void *object)
{
    return now() >= *(end_time *)object ? AXLE_OK : AXLE_NOT_READY;
}

static axle_status wait_for(void *device, void *object)
{
    uint64_t end = *(end_time *)object;
    struct timespec time = {(time_t)(end / SECOND), (long)(end % SECOND)};
    prctl(PR_SET_TIMERSLACK, 1UL);
    while (now() < end)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
    prctl(PR_SET_TIMERSLACK, 0UL); /* the thread's default */
    return AXLE_OK;
}

const axle_backend *paced_entry(const axle_core *core)
{
    static const axle_backend table = {
        .struct_size = sizeof table,
        .abi = AXLE_BACKEND_ABI,
        .name = "paced",
        .enumerate = enumerate,
        .describe = describe,
        .allocate = allocate,
        .free = free_memory,
        .copy = copy,
        .close = free,
        .queue_create = queue_create,
        .queue_destroy = destroy,
        .queue_finish = wait_for,
        .queue_record = queue_record,
        .queue_wait = queue_wait,
        .event_create = event_create,
        .event_destroy = destroy,
        .event_poll = poll_for,
        .event_wait = wait_for,
    };
    return &table;
}

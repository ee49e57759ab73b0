/* The way into every call, the clock, and the table that steers them. */
#include "driver.h"

#include <time.h>

static const struct mode modes[] = {
    {"1.1", ZE_MAKE_VERSION(1, 1), 4, GIB, 2 * GIB},
    {"1.4", ZE_MAKE_VERSION(1, 4), 16, 8 * GIB, 16 * GIB},
    {"1.7", ZE_MAKE_VERSION(1, 7), MAX_PATTERN, 8 * GIB, 16 * GIB},
};

pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
const struct mode *mode;
struct device devices[ZE_SIM_DEVICES];
uint32_t device_count = ZE_SIM_DEVICES;
bool paused, sparing;
int in_order_lists;
uint64_t bytes_written;

static uint64_t started_at, stopped_ticks;
static bool clock_stopped;

void *duplicate(const void *data, size_t size)
{
    void *copy = resize(NULL, size);
    return data ? memcpy(copy, data, size) : memset(copy, 0, size);
}

uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 * MILLISECOND + (uint64_t)time.tv_nsec;
}

uint64_t timestamp(void)
{
    double seconds = (double)(now() - started_at) / 1e9;
    uint64_t ticks = (uint64_t)(seconds * ZE_SIM_TICKS_PER_SECOND) - ZE_SIM_TICKS_PER_SECOND / 20;
    uint64_t valid = ((uint64_t)1 << ZE_SIM_TIMESTAMP_BITS) - 1;
    uint64_t garbage = (uint64_t)random_below(INT32_MAX) << ZE_SIM_TIMESTAMP_BITS;
    return garbage | ((clock_stopped ? stopped_ticks : ticks) & valid);
}

uint64_t deadline_after(uint64_t timeout)
{
    uint64_t start = now();
    return timeout > FOREVER - start ? FOREVER : start + timeout;
}

bool wait_until(pthread_cond_t *condition, uint64_t deadline)
{
    uint64_t start = now();
    if (start >= deadline)
        return false;
    if (deadline == FOREVER)
        return pthread_cond_wait(condition, &lock) == 0;
    /* Not pthread_cond_clockwait, which some ThreadSanitizers do not know. */
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    uint64_t ns = (uint64_t)end.tv_nsec + MIN(deadline - start, 1000 * MILLISECOND);
    end.tv_sec += (time_t)(ns / (1000 * MILLISECOND));
    end.tv_nsec = (long)(ns % (1000 * MILLISECOND));
    pthread_cond_timedwait(condition, &lock, &end);
    return true;
}

ze_result_t enter(const char *function)
{
    pthread_mutex_lock(&lock);
    this_call = function;
    return (ze_result_t)calls_note(function);
}

void leave(const ze_result_t *entered)
{
    pthread_mutex_unlock(&lock);
}

ze_result_t zeInit(ze_init_flags_t flags)
{
    ENTER();
    REQUIRE(!flags || flags & ZE_INIT_FLAG_GPU_ONLY, UNINITIALIZED);
    if (!started_at)
        started_at = now();
    return ZE_RESULT_SUCCESS;
}

static void fail_call(const char *name, uint32_t successes, uint32_t times, ze_result_t code)
{
    calls_fail(name, successes, times, (int)code);
}

static void pause_lists(void)
{
    LOCKED(paused = true);
}

static void resume_lists(void)
{
    LOCKED(paused = false; engine_wake_all());
}

static void lose_device(int device)
{
    LOCKED(devices[device].lost = true; engine_wake_all());
}

static int get_live(enum ze_sim_kind kind)
{
    int count;
    LOCKED(count = live[kind]);
    return count;
}

static int get_in_order_lists(void)
{
    int count;
    LOCKED(count = in_order_lists);
    return count;
}

static void set_clock(uint64_t ticks)
{
    LOCKED(clock_stopped = true; stopped_ticks = ticks);
}

static void spare_memory(void)
{
    LOCKED(sparing = true);
}

static uint64_t get_bytes_written(void)
{
    uint64_t count;
    LOCKED(count = bytes_written);
    return count;
}

static void set_api(const char *version)
{
    size_t i = 0;
    while (strcmp(modes[i].name, version) != 0)
        forbid(++i == COUNT(modes), "the simulator has no such API version");
    LOCKED(mode = &modes[i]);
}

static void set_device_count(uint32_t count)
{
    LOCKED(device_count = MIN(count, ZE_SIM_DEVICES));
}

const struct ze_sim_control ze_sim_control = {
    .fail_call = fail_call,
    .calls = calls_count,
    .called = calls_name_at,
    .pause = pause_lists,
    .resume = resume_lists,
    .lose_device = lose_device,
    .live = get_live,
    .in_order_lists = get_in_order_lists,
    .set_clock = set_clock,
    .spare_memory = spare_memory,
    .bytes_written = get_bytes_written,
    .set_api = set_api,
    .set_device_count = set_device_count,
};

__attribute__((constructor)) static void load(void)
{
    const char *api = getenv("AXLE_SIM_ZE_API");
    random_restart();
    set_api(api && *api ? api : "1.4");
    for (size_t i = 0; i < COUNT(devices); i++)
        pthread_cond_init(&devices[i].work, NULL);
}

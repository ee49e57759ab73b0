/* The way into every call, the checks of handles, and the table that steers them. */
#include "driver.h"

#include <stdio.h>

struct settings settings;
int live[SIM_KINDS];
struct sim_launch last_launch;
struct sim_graph last_graph;

static struct object *newest;
static bool forked;

void old_abi(void)
{
    this_call = "a call without _v2";
    violation("it takes 32-bit addresses and sizes");
}

void *zeroed(size_t size)
{
    return memset(resize(NULL, size), 0, size);
}

void *object_new(enum sim_kind kind, size_t size)
{
    struct object *object = zeroed(size);
    *object = (struct object){newest, &vendor, kind, false, current, current->epoch};
    live[kind]++;
    return newest = object;
}

void object_destroy(struct object *object)
{
    object->destroyed = true;
    live[object->kind]--;
}

CUresult object_check(const void *handle, enum sim_kind kind)
{
    const struct object *object = handle;
    REQUIRE((uintptr_t)handle >= 4096, INVALID_HANDLE);
    if (object->vendor != &vendor || object->kind != kind)
        violation("the handle is of another kind, or another library's");
    if (object->destroyed)
        violation("the handle was destroyed");
    if (object->epoch != object->context->epoch)
        violation("the handle's context was released");
    return CUDA_SUCCESS;
}

CUresult object_check_current(const void *handle, enum sim_kind kind)
{
    TRY(object_check(handle, kind));
    REQUIRE(((const struct object *)handle)->context == current, INVALID_HANDLE);
    return CUDA_SUCCESS;
}

struct name {
    char text[64];
};

/* A call is counted without a suffix such as _v2. */
static struct name plain_name(const char *prefix, const char *rest)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s%.*s", prefix, (int)strcspn(rest, "_"), rest);
    return name;
}

CUresult enter(const char *function, enum need need)
{
    pthread_mutex_lock(&lock);
    this_call = function;
    TRY((CUresult)calls_note(plain_name(vendor.prefix, function + strlen("cu")).text));
    if (need == NEED_NOTHING)
        return CUDA_SUCCESS;
    REQUIRE(initialised && !forked, NOT_INITIALIZED);
    if (need == NEED_DRIVER)
        return CUDA_SUCCESS;
    TRY(context_check(current));
    return need == NEED_DEVICE ? current->lost : CUDA_SUCCESS;
}

void leave(const CUresult *entered)
{
    pthread_mutex_unlock(&lock);
}

CUresult cuInit(unsigned flags)
{
    ENTER(NEED_NOTHING);
    REQUIRE(!forked, NOT_INITIALIZED);
    REQUIRE(!flags, INVALID_VALUE);
    REQUIRE(settings.device_count, NO_DEVICE);
    initialised = true;
    return CUDA_SUCCESS;
}

static void fail_call(const char *name, uint32_t successes, uint32_t times, int code)
{
    calls_fail(plain_name("", name).text, successes, times, code);
}

static uint64_t get_calls(const char *name)
{
    return calls_count(plain_name("", name).text);
}

static void pause_streams(void)
{
    LOCKED(settings.paused = true);
}

static void resume_streams(void)
{
    LOCKED(settings.paused = false; wake_workers());
}

static void lose_device(int device)
{
    LOCKED(contexts[device].lost = CUDA_ERROR_ILLEGAL_ADDRESS; wake_workers());
}

static int get_live(enum sim_kind kind)
{
    int count;
    LOCKED(count = live[kind]);
    return count;
}

static void get_last_launch(struct sim_launch *out)
{
    LOCKED(*out = last_launch);
}

static struct sim_graph get_last_graph(void)
{
    struct sim_graph graph;
    LOCKED(graph = last_graph);
    return graph;
}

static void set_attribute(int id, int value)
{
    LOCKED(attribute_set(id, value));
}

static void set_name(const char *name)
{
    LOCKED(snprintf(settings.name, sizeof settings.name, "%s", name));
}

static void set_device_count(int count)
{
    LOCKED(settings.device_count = MIN(count, SIM_MAX_DEVICES));
}

static void set_peer_access(bool possible)
{
    LOCKED(settings.peer_access = possible);
}

static void set_granularity(size_t least)
{
    LOCKED(settings.granularity = least);
}

static void set_version(int version)
{
    LOCKED(settings.version = version);
}

static void reset(void)
{
    static const char *const names[] = {[NVIDIA] = "NVIDIA Simulated H100",
                                        [AMD] = "AMD Simulated MI210",
                                        [PPU] = "PPU-ZW810E",
                                        [PPU_LAYER] = "PPU-ZW810E",
                                        [MOORE] = "MTT Simulated S4000"};
    pthread_mutex_lock(&lock);
    random_restart();
    settings = (struct settings){
        .device_count = 2, .version = vendor.version, .granularity = 2 << 20, .peer_access = true};
    snprintf(settings.name, sizeof settings.name, "%s", names[vendor.family]);
    calls_forget();
    memset(&last_launch, 0, sizeof last_launch);
    last_graph = (struct sim_graph){0};
    attributes_reset();
    for (int i = 0; i < SIM_MAX_DEVICES; i++)
        contexts[i].lost = CUDA_SUCCESS;
    wake_workers();
    pthread_mutex_unlock(&lock);
}

static int intercept(const char *name)
{
    int code;
    LOCKED(code = calls_note(plain_name("", name).text));
    return code;
}

static int get_version(void)
{
    int version;
    LOCKED(version = settings.version);
    return version;
}

const struct sim_control sim_control = {
    .fail_call = fail_call,
    .calls = get_calls,
    .called = calls_name_at,
    .pause = pause_streams,
    .resume = resume_streams,
    .lose_device = lose_device,
    .live = get_live,
    .last_launch = get_last_launch,
    .last_graph = get_last_graph,
    .set_attribute = set_attribute,
    .set_name = set_name,
    .set_device_count = set_device_count,
    .set_peer_access = set_peer_access,
    .set_granularity = set_granularity,
    .set_version = set_version,
    .reset = reset,
    .intercept = intercept,
    .version = get_version,
};

/* To take the lock before a fork would order it against the caller's own fork handlers. */
static void in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    forked = initialised;
}

__attribute__((constructor)) static void load(void)
{
    reset();
    pthread_atfork(NULL, NULL, in_child);
}

#include "simulator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
_Thread_local const char *this_call = "queued work";

static struct call {
    char name[64];
    uint64_t count;
    uint32_t successes, failures;
    int code;
} calls[1024];

static uint64_t random_state;

void violation(const char *what)
{
    fprintf(stderr, "simulated driver: undefined behaviour in %s: %s\n", this_call, what);
    abort();
}

void *resize(void *memory, size_t size)
{
    memory = realloc(memory, size ? size : 1);
    if (!memory)
        violation("the simulator is out of memory");
    return memory;
}

void random_restart(void)
{
    const char *seed = getenv("AXLE_SIM_SEED");
    random_state = seed ? strtoull(seed, NULL, 0) : 1;
}

uint32_t random_below(uint32_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 33) % limit;
}

static struct call *call_named(const char *name)
{
    size_t at = 0;
    for (const char *letter = name; *letter; letter++)
        at = (at * 31 + (unsigned char)*letter) % COUNT(calls);
    while (calls[at].name[0] && strcmp(calls[at].name, name) != 0)
        at = (at + 1) % COUNT(calls);
    if (!calls[at].name[0])
        snprintf(calls[at].name, sizeof calls->name, "%s", name);
    return &calls[at];
}

int calls_note(const char *name)
{
    struct call *call = call_named(name);
    call->count++;
    if (call->successes) {
        call->successes--;
        return 0;
    }
    if (!call->failures)
        return 0;
    call->failures -= call->failures != UINT32_MAX;
    return call->code;
}

void calls_forget(void)
{
    memset(calls, 0, sizeof calls);
}

void calls_fail(const char *name, uint32_t successes, uint32_t times, int code)
{
    pthread_mutex_lock(&lock);
    struct call *call = call_named(name);
    call->successes = successes;
    call->failures = times;
    call->code = code;
    pthread_mutex_unlock(&lock);
}

uint64_t calls_count(const char *name)
{
    uint64_t count;
    LOCKED(count = call_named(name)->count);
    return count;
}

const char *calls_name_at(size_t index)
{
    const char *name = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < COUNT(calls) && !name; i++)
        if (calls[i].count && !index--)
            name = calls[i].name;
    pthread_mutex_unlock(&lock);
    return name;
}

#include "base/process.h"

#include "base/error.h"
#include "base/list.h"
#include "os/lock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A stuck driver must not keep the process from ending. And in a fork, the thread that we wait for
 * may be waiting for a lock of the C library's that we hold. */
#define PATIENCE (2 * SECOND)
#define RESTLESS_SLEEP (10 * MILLISECOND)

_Alignas(CACHE_LINE) atomic_uint process_epoch = 1;

struct sleeper {
    struct link link;
    atomic_uint *word;
};

static struct {
    _Alignas(CACHE_LINE) atomic_uint delays;
    _Alignas(CACHE_LINE) atomic_bool restless;
    _Alignas(CACHE_LINE) struct lock lock;
    struct list sleepers;
    atomic_uint forking, loading; /* threads; each side counts itself and then reads the other */
} process;

/* Looks again now and then, which costs nothing for something so rare. */
static void await_zero(atomic_uint *count, uint64_t deadline)
{
    for (unsigned seen; (seen = atomic_load(count)) && !deadline_passed(deadline);)
        futex_wait(count, seen, deadline_after(100 * MICROSECOND));
}

void process_delay_fork(void)
{
    uint64_t deadline = deadline_after(PATIENCE);
    atomic_fetch_add(&process.loading, 1);
    while (atomic_load(&process.forking) && !deadline_passed(deadline)) {
        process_allow_fork();
        await_zero(&process.forking, deadline);
        atomic_fetch_add(&process.loading, 1);
    }
}

void process_allow_fork(void)
{
    atomic_fetch_sub(&process.loading, 1);
}

static void before_fork(void)
{
    atomic_fetch_add(&process.forking, 1);
    await_zero(&process.loading, deadline_after(PATIENCE));
}

static void after_fork_in_parent(void)
{
    atomic_fetch_sub(&process.forking, 1);
}

static void after_fork_in_child(void)
{
    memset(&process, 0, sizeof process);
    if (!process_exiting())
        atomic_fetch_add(&process_epoch, 1);
}

__attribute__((constructor)) static void watch_fork(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void wake_sleepers(void)
{
    lock_acquire(&process.lock);
    LIST_FOR_EACH (link, &process.sleepers) {
        atomic_uint *word = CONTAINER_OF(link, struct sleeper, link)->word;
        atomic_store(word, 1);
        futex_wake(word);
    }
    lock_release(&process.lock);
}

static void on_exit_reached(void)
{
    if (atomic_exchange(&process_epoch, EPOCH_EXITING) == EPOCH_EXITING)
        return;
    wake_sleepers(); /* what they wait for will never run, and a later handler may join them */
    await_zero(&process.delays, deadline_after(PATIENCE));
}

void process_watch_exit(void)
{
    atexit(on_exit_reached);
}

axle_status process_fail_exiting(void)
{
    return FAIL(AXLE_ERROR_INVALID_STATE, "the process is exiting");
}

bool process_delay_exit(void)
{
    atomic_fetch_add(&process.delays, 1);
    if (atomic_load(&process_epoch) != EPOCH_EXITING)
        return true;
    process_allow_exit();
    return false;
}

void process_allow_exit(void)
{
    atomic_fetch_sub(&process.delays, 1);
}

bool process_is_restless(void)
{
    return atomic_load(&process.restless);
}

void process_set_restless(bool restless)
{
    if (process_is_restless() != restless && !atomic_exchange(&process.restless, restless))
        wake_sleepers();
}

void process_sleep(atomic_uint *word, uint64_t deadline)
{
    struct sleeper sleeper = {.word = word};
    lock_acquire(&process.lock);
    list_append(&process.sleepers, &sleeper.link);
    lock_release(&process.lock);

    if (process_is_restless() && deadline_after(RESTLESS_SLEEP) < deadline)
        deadline = deadline_after(RESTLESS_SLEEP);
    if (!process_exiting())
        futex_wait(word, 0, deadline);

    lock_acquire(&process.lock);
    list_remove(&process.sleepers, &sleeper.link);
    lock_release(&process.lock);
}

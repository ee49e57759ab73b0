#include "base/process.h"

#include "base/error.h"
#include "base/list.h"
#include "os/lock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A driver that is stuck must not keep the process from ending. */
#define EXIT_PATIENCE (2 * SECOND)

_Alignas(CACHE_LINE) atomic_uint process_epoch = 1;

struct sleeper {
    struct link link;
    atomic_uint *word;
};

static struct {
    _Alignas(CACHE_LINE) atomic_uint delays;
    struct lock lock, handler_lock;
    struct list sleepers;
} process;

static void on_fork_in_child(void)
{
    memset(&process, 0, sizeof process);
    if (!process_exiting())
        atomic_fetch_add(&process_epoch, 1);
}

__attribute__((constructor)) static void watch_fork(void)
{
    pthread_atfork(NULL, NULL, on_fork_in_child);
}

/* The C++ ABI's form of atexit, which can be taken back: finalising runs and drops the handlers
 * that were registered under a token. NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */
int __cxa_atexit(void (*handler)(void *), void *argument, void *token);
void __cxa_finalize(void *token);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

static _Thread_local bool dropping_handler;

static void on_exit_reached(void *unused)
{
    (void)unused;
    if (dropping_handler || atomic_exchange(&process_epoch, EPOCH_EXITING) == EPOCH_EXITING)
        return;

    /* What they wait for will never run, and a later exit handler may join them. */
    lock_acquire(&process.lock);
    LIST_FOR_EACH (link, &process.sleepers) {
        atomic_uint *word = CONTAINER_OF(link, struct sleeper, link)->word;
        atomic_store(word, 1);
        futex_wake(word);
    }
    lock_release(&process.lock);

    uint64_t deadline = deadline_after(EXIT_PATIENCE);
    for (unsigned delays; (delays = atomic_load(&process.delays)) && !deadline_passed(deadline);)
        futex_wait(&process.delays, delays, deadline);
}

void process_watch_exit(void)
{
    /* Two tokens take turns, so that one handler is always there and the list does not grow. */
    static char tokens[2];
    static unsigned turn;
    if (process_exiting())
        return;
    lock_acquire(&process.handler_lock);
    if (__cxa_atexit(on_exit_reached, NULL, &tokens[!turn]) == 0) {
        dropping_handler = true;
        __cxa_finalize(&tokens[turn]);
        dropping_handler = false;
        turn = !turn;
    }
    lock_release(&process.handler_lock);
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
    if (atomic_fetch_sub(&process.delays, 1) == 1 && atomic_load(&process_epoch) == EPOCH_EXITING)
        futex_wake(&process.delays);
}

void process_sleep(atomic_uint *word, uint64_t deadline)
{
    struct sleeper sleeper = {.word = word};
    lock_acquire(&process.lock);
    list_append(&process.sleepers, &sleeper.link);
    lock_release(&process.lock);

    while (!atomic_load(word) && !process_exiting() && !deadline_passed(deadline))
        futex_wait(word, 0, deadline);

    lock_acquire(&process.lock);
    list_remove(&process.sleepers, &sleeper.link);
    lock_release(&process.lock);
}

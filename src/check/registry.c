#include "check/registry.h"

#include "base/text.h"
#include "check/buffers.h"
#include "check/check.h"
#include "check/handles.h"
#include "check/history.h"
#include "check/records.h"
#include "check/strands.h"

#include <pthread.h>
#include <stdlib.h>

static struct {
    struct lock lock;
    struct list checkers;
    atomic_uint last_id;
} registry;

static void forget_the_parents(void)
{
    atomic_store(&registry.lock.state, LOCK_FREE);
    registry.checkers = (struct list){0};
}

static void set_up(void)
{
    pthread_atfork(NULL, NULL, forget_the_parents);
    handle_watch_released(handles_report_released);
}

static axle_status read_setting(uint32_t *flags)
{
    struct text setting = text_of_setting("AXLE_CHECK");
    bool on = false;
    if (text_equals(setting, "warn"))
        *flags |= AXLE_RUNTIME_CHECK_WARN;
    else if (setting.length && !text_to_switch(setting, &on))
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "AXLE_CHECK is \"%.*s\"; it must be 1, 0 or warn",
                    TEXT_ARGS(setting));
    *flags |= on ? AXLE_RUNTIME_CHECK : 0;
    return AXLE_OK;
}

axle_status check_start(axle_runtime *runtime, uint32_t flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    TRY(read_setting(&flags));
    if (!(flags & (AXLE_RUNTIME_CHECK | AXLE_RUNTIME_CHECK_WARN)))
        return AXLE_OK;
    pthread_once(&once, set_up);
    struct checker *checker = calloc(1, sizeof *checker);
    if (!checker)
        return FAIL_NO_MEMORY("the checker");
    checker->runtime = runtime;
    checker->only_warns = flags & AXLE_RUNTIME_CHECK_WARN;

    lock_acquire(&registry.lock);
    runtime->checker = checker;
    runtime->handle.checker_id = ++registry.last_id;
    list_append(&registry.checkers, &checker->link);
    lock_release(&registry.lock);
    return AXLE_OK;
}

void check_finish(struct checker *checker)
{
    lock_acquire(&registry.lock);
    list_remove(&registry.checkers, &checker->link);
    lock_release(&registry.lock);
    records_clear(checker);
    history_clear(&checker->history);
    buffers_clear(checker);
    strands_clear(checker);
    free(checker);
}

static bool ref_unless_dying(axle_runtime *runtime)
{
    unsigned refs = atomic_load(&runtime->refs);
    while (refs && !atomic_compare_exchange_weak(&runtime->refs, &refs, refs + 1))
        continue;
    return refs != 0;
}

static struct checker *find_between(uint32_t first_id, uint32_t last_id)
{
    if (first_id > atomic_load(&registry.last_id))
        return NULL;
    struct checker *found = NULL;
    lock_acquire(&registry.lock);
    for (struct link *link = registry.checkers.first; link && !found; link = link->next) {
        struct checker *checker = CONTAINER_OF(link, struct checker, link);
        uint32_t id = checker->runtime->handle.checker_id;
        if (first_id <= id && id <= last_id && ref_unless_dying(checker->runtime))
            found = checker;
    }
    lock_release(&registry.lock);
    return found;
}

struct checker *registry_find(const struct handle *handle)
{
    return find_between(handle->checker_id, handle->checker_id);
}

struct checker *registry_find_from(uint32_t id)
{
    return find_between(id, UINT32_MAX);
}

void registry_unlock(struct checker *checker, axle_status status)
{
    bool gives_up = status == AXLE_ERROR_OUT_OF_HOST_MEMORY;
    checker->gave_up |= gives_up;
    if (gives_up) /* the program needs that memory more */
        history_clear(&checker->history);
    lock_release(&checker->lock);
    if (gives_up)
        log_insist(&checker->runtime->log, AXLE_LOG_ERROR,
                   "the checker has run out of host memory, and checks nothing from now on");
}

void registry_report(struct checker *checker, uint32_t level)
{
    log_insist(&checker->runtime->log, level, axle_last_error());
}

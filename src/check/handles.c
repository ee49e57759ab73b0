#include "check/handles.h"

#include "check/check.h"
#include "check/records.h"
#include "check/registry.h"
#include "check/visit.h"
#include "pool/pool.h"

/* Under the lock. */
static const char *name_of(const struct checker *checker, const void *handle, enum handle_type type)
{
    for (uint32_t i = 0; checker && type == HANDLE_STREAM && i < checker->strand_count; i++)
        if (checker->strands[i].stream == handle)
            return checker->strands[i].name;
    return handle_type_name(type);
}

static void word_released(const struct checker *checker, const void *handle, enum handle_type type,
                          const char *verb)
{
    error_set("released handle: %s (%p) is %s after %s last release. Release it once, after its "
              "last use, or retain it for each owner",
              name_of(checker, handle, type), handle, verb,
              type == HANDLE_KERNEL   ? "its module's"
              : type == HANDLE_DEVICE ? "its runtime's"
                                      : "its");
}

/* The runtime's log has gone with it. Like one that has lost its callback, this goes to stderr. */
static void report_orphan(const void *handle, enum handle_type type, const char *verb)
{
    axle_log log;
    bool has_log = log_init(&log, &(axle_runtime_options){0}) == AXLE_OK;
    word_released(NULL, handle, type, verb);
    if (has_log)
        log_insist(&log, AXLE_LOG_ERROR, axle_last_error());
}

void handles_report_released(const struct handle *handle, enum handle_type type)
{
    struct checker *checker = registry_find(handle);
    if (!checker) {
        report_orphan(handle, type, "used");
        return;
    }
    lock_acquire(&checker->lock);
    word_released(checker, handle, type, "used");
    lock_release(&checker->lock);
    registry_report(checker, AXLE_LOG_ERROR);
    runtime_unref(checker->runtime);
}

static bool is_counted(const void *handle, enum handle_type type)
{
    return type != HANDLE_RUNTIME && (type != HANDLE_POOL || !((axle_pool *)handle)->of_device);
}

void check_count_reference(const void *handle, enum handle_type type)
{
    struct checker *checker = is_counted(handle, type) ? registry_find(handle) : NULL;
    if (!checker)
        return;
    struct record *record;
    lock_acquire(&checker->lock);
    axle_status status = checker->gave_up ? AXLE_OK : records_get(checker, handle, type, &record);
    if (!checker->gave_up && status == AXLE_OK)
        record->user_refs++;
    registry_unlock(checker, status);
    runtime_unref(checker->runtime);
}

bool check_count_release(const void *handle, enum handle_type type)
{
    unsigned found = atomic_load(&((const struct handle *)handle)->type);
    bool held = found == (unsigned)type;
    if (held ? !is_counted(handle, type) : found != HANDLE_RELEASED)
        return true;
    struct checker *checker = registry_find(handle);
    if (!checker) {
        if (!held)
            report_orphan(handle, type, "released again");
        return held;
    }

    lock_acquire(&checker->lock);
    axle_status noted = checker->gave_up ? AXLE_OK : visit_note_last(checker);
    /* A graph keeps its modules and its pool usable after the user's last release. */
    struct record *record = records_find(checker, handle);
    bool allowed = held && (checker->gave_up || (record && record->user_refs));
    if (!allowed)
        word_released(checker, handle, type, "released again");
    else if (!checker->gave_up)
        records_release(checker, record);
    registry_unlock(checker, noted);
    if (!allowed)
        registry_report(checker, AXLE_LOG_ERROR);
    runtime_unref(checker->runtime);
    return allowed;
}

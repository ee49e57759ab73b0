/* The writer is a task of the workers'. It begins with the first record after a lull, delivers at
 * short intervals, and ends when there is nothing new, so an idle runtime has none (P2, P6). */
#include "trace/tracer.h"

#include "base/error.h"
#include "base/text.h"
#include "trace/json.h"
#include "trace/tracks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WRITE_INTERVAL (10 * MILLISECOND)
#define EXIT_PATIENCE (5 * SECOND)

/* Syncs may spend this part of the time on writing, and save up for that for this long. */
#define SYNC_SHARE 64
#define SYNC_SAVINGS SECOND
#define SYNC_PATIENCE (100 * MILLISECOND) /* with a writer that is at work */

static struct {
    struct lock lock;
    struct list tracers;
} process;

static void deliver(void *user, const axle_trace_record *record, enum phase phase)
{
    struct tracer *tracer = user;
    if (tracer->json && !tracer->json->file.error)
        json_write(tracer->json, record, phase);
    if (tracer->callback && phase != PHASE_BEGUN && !process_exiting())
        tracer->callback(tracer->user, record);
    if (record->kind == AXLE_TRACE_DROPPED && !tracer->logged_drops) {
        tracer->logged_drops = true;
        log_write(&tracer->runtime->log, AXLE_LOG_WARNING, "the trace is dropping records");
    }
}

static axle_status file_status(const struct tracer *tracer, axle_status failure)
{
    char words[FILE_WORDS];
    if (tracer->json && file_has_failed(&tracer->json->file, words))
        return FAIL(failure, "%s", words);
    return AXLE_OK;
}

/* The next four run under the tracer's lock. */

/* It keeps the last error, which a program may read after it has released the runtime. */
static void log_failure(struct tracer *tracer)
{
    char words[FILE_WORDS];
    if (tracer->logged_failure || !tracer->json || !file_has_failed(&tracer->json->file, words))
        return;
    tracer->logged_failure = true;
    log_insist(&tracer->runtime->log, AXLE_LOG_ERROR, words);
}

/* False if nothing is left to do. */
static bool drain(struct tracer *tracer, uint64_t announce_before)
{
    if (tracer->finished)
        return false;
    bool active = buffer_drain(&tracer->buffer, announce_before, deliver, tracer);
    if (tracer->json)
        file_flush(&tracer->json->file);
    log_failure(tracer);
    return active;
}

/* Likewise, with what the devices have finished by now. */
static bool catch_up(struct tracer *tracer)
{
    bool in_flight = !tracer->finished && moments_read_all(tracer, true);
    return drain(tracer, clock_now() - ANNOUNCE_AFTER) || in_flight;
}

static void conclude(struct tracer *tracer)
{
    atomic_fetch_add(&tracer->buffer.dropped, atomic_load(&tracer->timekeeper.unread));
    drain(tracer, NO_DEADLINE);
    if (tracer->json && !tracer->finished) {
        json_end(tracer->json);
        file_close(&tracer->json->file);
        log_failure(tracer);
    }
    tracer->finished = true;
}

static void unref(struct tracer *tracer)
{
    if (!ref_drop(&tracer->refs))
        return;
    buffer_finish(&tracer->buffer);
    free(tracer->json);
    free(tracer);
}

static enum task_result run_writer(struct task *task)
{
    struct tracer *tracer = CONTAINER_OF(task, struct tracer, writer);
    struct buffer *buffer = &tracer->buffer;
    for (bool goes_on = true; goes_on && !process_exiting();) {
        futex_wait(&buffer->hurry, 0, deadline_after(WRITE_INTERVAL));
        atomic_store(&buffer->hurry, 0);
        lock_acquire(&tracer->lock);
        if (!catch_up(tracer)) {
            buffer_free_spares(buffer);
            /* Whoever adds something after the second look sees this, and starts another. */
            atomic_store(&buffer->attending, false);
            goes_on = catch_up(tracer) && !atomic_exchange(&buffer->attending, true);
        }
        lock_release(&tracer->lock);
    }
    unref(tracer);
    return TASK_DONE;
}

static void wake_writer(struct buffer *buffer)
{
    struct tracer *tracer = CONTAINER_OF(buffer, struct tracer, buffer);
    if (atomic_exchange(&buffer->attending, true))
        return;
    ref_take(&tracer->refs);
    workers_submit(&tracer->writer);
}

/* While it has the lock or waits for it, a pipe that no one reads is given up (P4, S4). */
static bool lock_to_close(struct tracer *tracer, uint64_t deadline)
{
    if (tracer->json)
        atomic_fetch_add(&tracer->json->file.closing, 1);
    return lock_acquire_until(&tracer->lock, deadline);
}

axle_status tracer_flush(struct tracer *tracer)
{
    lock_acquire(&tracer->lock);
    catch_up(tracer);
    axle_status status = file_status(tracer, AXLE_ERROR_INVALID_STATE);
    lock_release(&tracer->lock);
    return status;
}

/* A program that dies just after a sync should leave all before it in the file. So a sync writes,
 * but not so often that the program is slowed: each write moves the debt on, and must wait for the
 * clock to pass it. */
__attribute__((cold)) void tracer_follow_sync(struct tracer *tracer, axle_status status,
                                              bool writes)
{
    if (process_exiting())
        return;
    char words[MESSAGE_SIZE];
    if (status != AXLE_OK)
        snprintf(words, sizeof words, "%s", axle_last_error());
    /* Exit may tear the driver down before the writer has come round. */
    moments_read_all(tracer, false);
    uint64_t began = clock_now();
    if (writes && lock_acquire_until(&tracer->lock, began + SYNC_PATIENCE)) {
        drain(tracer, began - ANNOUNCE_AFTER);
        lock_release(&tracer->lock);
    }
    if (writes) {
        uint64_t debt = atomic_load(&tracer->sync_debt);
        if (debt + SYNC_SAVINGS < began)
            debt = began - SYNC_SAVINGS;
        atomic_store(&tracer->sync_debt, debt + (clock_now() - began) * SYNC_SHARE);
    }
    if (status != AXLE_OK)
        error_set("%s", words);
}

void tracer_note_release(struct tracer *tracer)
{
    lock_to_close(tracer, NO_DEADLINE);
    catch_up(tracer);
    tracer->callback = NULL;
    if (tracer->json)
        atomic_fetch_sub(&tracer->json->file.closing, 1);
    lock_release(&tracer->lock);
}

void tracer_finish(struct tracer *tracer)
{
    lock_acquire(&process.lock);
    list_remove(&process.tracers, &tracer->link);
    lock_release(&process.lock);
    lock_to_close(tracer, NO_DEADLINE);
    conclude(tracer);
    lock_release(&tracer->lock);
    device_clocks_clear(&tracer->timekeeper.clocks);
    unref(tracer);
}

/* This runs after the program's exit handlers, and asks no driver. */
__attribute__((destructor)) static void conclude_at_exit(void)
{
    if (!lock_acquire_until(&process.lock, deadline_after(SECOND)))
        return;
    LIST_FOR_EACH (link, &process.tracers) {
        struct tracer *tracer = CONTAINER_OF(link, struct tracer, link);
        if (tracer->json && lock_to_close(tracer, deadline_after(EXIT_PATIENCE))) {
            conclude(tracer);
            lock_release(&tracer->lock);
        }
    }
    lock_release(&process.lock);
}

static void forget_in_child(void)
{
    memset(&process, 0, sizeof process);
}

__attribute__((constructor)) static void watch_fork(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static axle_status open_file(struct tracer *tracer, struct text setting)
{
    char *path = strndup(setting.start, setting.length);
    struct json *json = tracer->json = calloc(1, sizeof *json);
    if (!path || !json) {
        free(path);
        return FAIL_NO_MEMORY("a trace");
    }
    if (file_open(&json->file, path)) {
        json_begin(json);
        atomic_store(&json->file.closing, 1);
        file_flush(&json->file);
        atomic_store(&json->file.closing, 0);
        if (json->file.error)
            file_close(&json->file);
    }
    free(path);
    TRY(file_status(tracer, AXLE_ERROR_INVALID_ARGUMENT));
    tracer->writes_at_syncs = json->file.claim.is_regular && !tracer->callback;
    log_write(&tracer->runtime->log, AXLE_LOG_INFO, "tracing to %s", json->file.claim.path);
    return AXLE_OK;
}

static struct text choose_path(const char *option)
{
    if (option)
        return (struct text){option, strlen(option)};
    struct text setting = text_of_setting("AXLE_TRACE");
    bool on;
    return text_to_switch(setting, &on) ? text_of(on ? DEFAULT_FILE_NAME : NULL) : setting;
}

axle_status tracer_start(axle_runtime *runtime, const axle_runtime_options *options)
{
    static atomic_uint started;
    struct text path = choose_path(options->trace_path);
    if (!path.length && !options->trace)
        return AXLE_OK;
    struct tracer *tracer = aligned_alloc(_Alignof(struct tracer), sizeof *tracer);
    if (!tracer)
        return FAIL_NO_MEMORY("a trace");
    memset(tracer, 0, sizeof *tracer);
    tracer->buffer.wake = wake_writer;
    tracer->buffer.merges = !options->trace;
    tracer->runtime = runtime;
    tracer->id = atomic_fetch_add(&started, 1) + 1;
    tracer->epoch = runtime->handle.epoch;
    tracer->writer = (struct task){.lane = LANE_WAITING, .run = run_writer};
    tracer->callback = options->trace;
    tracer->user = options->trace_user;
    atomic_init(&tracer->refs, 1);
    axle_status status = path.length ? open_file(tracer, path) : AXLE_OK;
    if (status != AXLE_OK) {
        unref(tracer);
        return status;
    }
    lock_acquire(&process.lock);
    list_append(&process.tracers, &tracer->link);
    lock_release(&process.lock);
    runtime->tracer = tracer;
    runtime->observer = &tracks_observer;
    return AXLE_OK;
}

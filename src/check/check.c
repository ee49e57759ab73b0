/* An operation's way through the checker, and what waits, syncs and captures tell it. */
#include "check/check.h"

#include "check/registry.h"
#include "check/strands.h"
#include "check/visit.h"
#include "graph/capture.h"
#include "stream/execute.h"

static axle_status await_event(struct visit *visit, const axle_event *event)
{
    const struct record *record = records_find(visit->checker, event);
    if (!record)
        return AXLE_OK;
    visit->awaited_in |= record->capture_id;
    if (visit->operation->kind == OPERATION_ELAPSED) /* which has two */
        return moment_join(&visit->awaited, &record->moment);
    moment_set(&visit->awaited, &record->moment);
    return AXLE_OK;
}

static axle_status before(struct visit *visit)
{
    struct checker *checker = visit->checker;
    const struct operation *operation = visit->operation;
    TRY(visit_note_last(checker));
    if (operation->stream) {
        struct record *record;
        TRY(records_get(checker, operation->stream, HANDLE_STREAM, &record));
        visit->strand = record->strand;
    }
    switch (operation->kind) {
    case OPERATION_COMMAND:
    case OPERATION_MARK_ACCESS:
    case OPERATION_NATIVE:
    case OPERATION_BLOCKING_COPY:
        return before_command(visit);
    case OPERATION_REPLAY:
        return before_replay(visit);
    case OPERATION_FREE:
    case OPERATION_UNREGISTER:
        return before_free(visit);
    case OPERATION_MARK_PART:
        return before_mark_part(visit);
    case OPERATION_ELAPSED:
        TRY(await_event(visit, operation->start));
        return await_event(visit, operation->event);
    case OPERATION_WAIT:
    case OPERATION_SYNC_EVENT:
        return await_event(visit, operation->event);
    case OPERATION_SYNC_STREAM:
        moment_set(&visit->awaited, strand_moment(checker, visit->strand, 0));
        visit->awaited_in = visit->capture_id;
        return AXLE_OK;
    case OPERATION_SYNC_DEVICE:
        return strands_of_device(checker, operation->device, &visit->awaited);
    default:
        return AXLE_OK;
    }
}

static void after_record(struct visit *visit)
{
    struct record *record = records_find(visit->checker, visit->operation->event);
    if (!record)
        return;
    moment_set(&record->moment, strand_moment(visit->checker, visit->strand, visit->capture_id));
    record->capture_id = visit->capture_id;
}

static axle_status after_wait(struct visit *visit)
{
    struct checker *checker = visit->checker;
    struct plan *plan = plans_find(checker, visit->capture_id);
    if (plan && !visit->awaited_in)
        return moment_join(&plan->outside, &visit->awaited);
    return strand_follow(checker, strand_moment(checker, visit->strand, visit->awaited_in),
                         &visit->awaited);
}

static axle_status after_success(struct visit *visit)
{
    struct checker *checker = visit->checker;
    const struct operation *operation = visit->operation;
    switch (operation->kind) {
    case OPERATION_COMMAND:
    case OPERATION_MARK_ACCESS:
        return after_command(visit);
    case OPERATION_RECORD:
        after_record(visit);
        return AXLE_OK;
    case OPERATION_WAIT:
        return after_wait(visit);
    case OPERATION_ELAPSED:
        return strands_note_complete(checker, &visit->awaited);
    case OPERATION_BEGIN_CAPTURE:
        return plans_begin_capture(checker, visit->capture_id, visit->strand, operation->pool);
    case OPERATION_END_CAPTURE:
        return plans_end_capture(checker, visit->strand, *(axle_graph **)operation->out);
    case OPERATION_ALLOC:
    case OPERATION_REGISTER:
        return after_alloc(visit);
    case OPERATION_USE:
        return after_use(visit);
    case OPERATION_OPEN_PEER:
        return buffers_add_peer(checker, operation->device, operation->peer);
    default:
        return AXLE_OK;
    }
}

/* A sync that gives its stream's failure has still waited. */
static bool has_waited(const struct visit *visit, axle_status status)
{
    enum operation_kind kind = visit->operation->kind;
    if (kind == OPERATION_SYNC_DEVICE)
        return status == AXLE_OK || status == AXLE_ERROR_DEVICE_LOST;
    return (kind == OPERATION_SYNC_STREAM || kind == OPERATION_SYNC_EVENT) && !visit->awaited_in &&
           status != AXLE_NOT_READY &&
           (status != AXLE_ERROR_WOULD_DEADLOCK || !execute_calling_stream());
}

/* The core gives memory up even if the driver then fails to free it. */
static bool has_freed_anyway(const struct visit *visit, axle_status status)
{
    return visit->buffer && !visit->operation->stream &&
           (status == AXLE_ERROR_DEVICE_LOST || status == AXLE_ERROR_BACKEND);
}

static axle_status after(struct visit *visit, axle_status status)
{
    struct checker *checker = visit->checker;
    if (has_freed_anyway(visit, status))
        status = AXLE_OK;
    if (status != AXLE_OK && checker->unnoted == visit)
        checker->unnoted = NULL;
    TRY(visit_note_last(checker));
    after_free(visit, status == AXLE_OK);
    if (has_waited(visit, status))
        return strands_note_complete(checker, &visit->awaited);
    if (status == AXLE_OK)
        return after_success(visit);
    if (visit->step.deed)
        visit->step.deed->refused = true;
    if (visit->operation->kind == OPERATION_END_CAPTURE && !visit->capture_id)
        plans_drop_capture(checker, visit->strand);
    return AXLE_OK;
}

static uint64_t capture_of(axle_stream *stream)
{
    axle_capture_info info = {0};
    if (stream && stream_is_capturing(stream))
        capture_get_info(stream, &info);
    return info.id;
}

axle_status check_run(struct checker *checker, layer_fn next, perform_fn perform,
                      const struct operation *operation)
{
    axle_stream *stream = operation->stream;
    struct visit visit = {checker, operation, .capture_id = capture_of(stream)};
    visit.in_host_function = execute_calling_stream() && !visit.capture_id;
    visit.follows_order =
        visit.capture_id || (!visit.in_host_function && !(stream && stream_is_shared(stream)));

    lock_acquire(&checker->lock);
    registry_unlock(checker, checker->gave_up ? AXLE_OK : before(&visit));
    if (visit.finding)
        registry_report(checker, AXLE_LOG_ERROR);
    axle_status status =
        visit.finding && !checker->only_warns ? visit.finding : next(perform, operation);
    /* A function of the user's may have forked, and another thread held the lock. */
    if (checker->runtime->handle.epoch != atomic_load(&process_epoch) && !process_exiting())
        return status;
    if (operation->kind == OPERATION_BEGIN_CAPTURE || operation->kind == OPERATION_END_CAPTURE)
        visit.capture_id = capture_of(stream);

    lock_acquire(&checker->lock);
    axle_status noted = checker->gave_up ? AXLE_OK : after(&visit, status);
    step_clear(&visit.step);
    moment_clear(&visit.awaited);
    buffer_unref(visit.buffer);
    registry_unlock(checker, noted);
    return status;
}

static axle_status go_no_further(perform_fn perform, const struct operation *operation)
{
    (void)perform;
    (void)operation;
    return AXLE_OK;
}

axle_status check_host_copy(const struct command *command)
{
    struct operation operation = {OPERATION_BLOCKING_COPY, .command = command};
    axle_status status = AXLE_OK;
    struct checker *checker;
    for (uint32_t id = 1; status == AXLE_OK && (checker = registry_find_from(id));) {
        id = checker->runtime->handle.checker_id + 1;
        status = check_run(checker, go_no_further, NULL, &operation);
        runtime_unref(checker->runtime);
    }
    return status;
}

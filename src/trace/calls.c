#include "trace/calls.h"

#include "pool/pool.h"
#include "stream/submit.h"
#include "trace/tracks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_OPEN_RANGES = 4096,
    TRACERS_REMEMBERED = 4
};

/* This thread, as one tracer knows it. A forked child makes only new tracers, so its thread finds
 * its new number. */
struct caller {
    unsigned tracer_id;
    uint32_t thread;
    unsigned lost_ranges; /* the innermost ones, which were dropped */
    bool has_opened;      /* a span, since its last call that was not one */
    struct quick_clock clock;
};

static _Thread_local struct caller callers[TRACERS_REMEMBERED];

__attribute__((cold, noinline)) static void introduce(struct tracer *tracer, struct caller *caller)
{
    *caller = (struct caller){tracer->id, (uint32_t)syscall(SYS_gettid), .has_opened = true};
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    uint64_t now = clock_now();
    buffer_put(&tracer->buffer, &(axle_trace_record){.kind = AXLE_TRACE_THREAD,
                                                     .begin_ns = now,
                                                     .end_ns = now,
                                                     .name = name,
                                                     .thread = caller->thread});
}

/* Not inline, or compilers would look the thread's variables up again for each use. */
__attribute__((noinline)) static struct caller *caller_of(struct tracer *tracer)
{
    struct caller *caller = &callers[tracer->id % TRACERS_REMEMBERED];
    if (caller->tracer_id != tracer->id)
        introduce(tracer, caller);
    return caller;
}

enum {
    NUMBERED = 1, /* it queues a command */
    MAY_HANG = 2,
    SYNCS = 4,
    SIZED = 8,
    MOVES_POOLS = 16
};

/* Those with no name are not traced. */
static const struct {
    char name[15];
    uint8_t traits;
} operations[] = {
    [OPERATION_COMMAND] = {"launch", NUMBERED},
    [OPERATION_BLOCKING_COPY] = {"copy", MAY_HANG},
    [OPERATION_NATIVE] = {"native command", NUMBERED | MAY_HANG},
    [OPERATION_RECORD] = {"record", NUMBERED},
    [OPERATION_WAIT] = {"wait", NUMBERED},
    [OPERATION_BEGIN_CAPTURE] = {"begin capture", 0},
    [OPERATION_END_CAPTURE] = {"end capture", 0},
    [OPERATION_REPLAY] = {"replay", NUMBERED},
    [OPERATION_SYNC_STREAM] = {"stream sync", MAY_HANG | SYNCS},
    [OPERATION_SYNC_EVENT] = {"event sync", MAY_HANG | SYNCS},
    [OPERATION_SYNC_DEVICE] = {"device sync", MAY_HANG | SYNCS},
    [OPERATION_ALLOC] = {"alloc", MAY_HANG | SIZED | MOVES_POOLS},
    [OPERATION_FREE] = {"free", MAY_HANG | MOVES_POOLS},
    [OPERATION_REGISTER] = {"register", SIZED},
    [OPERATION_UNREGISTER] = {"unregister", MAY_HANG},
    [OPERATION_TRIM] = {"trim", MAY_HANG | MOVES_POOLS},
    [OPERATION_OPEN_PEER] = {"open peer", 0},
    [OPERATION_LOAD_MODULE] = {"load module", MAY_HANG},
};

static void describe(const struct operation *operation, unsigned traits, axle_trace_record *record)
{
    const axle_stream *stream = operation->stream;
    record->device = operation->device->name;
    if (stream)
        record->stream = stream->track_number;
    if (stream && (traits & NUMBERED) && !stream_is_capturing(stream))
        record->number = atomic_load_explicit(&stream->queued, memory_order_relaxed) + 1;
    if (traits & SIZED)
        record->bytes = operation->size;
    if (operation->kind == OPERATION_BLOCKING_COPY)
        tracks_describe_copy(&operation->command->copy, record);
    else if (operation->kind == OPERATION_COMMAND && operation->command->kind != COMMAND_LAUNCH)
        record->name = operation->command->kind == COMMAND_COPY   ? "copy"
                       : operation->command->kind == COMMAND_FILL ? "fill"
                                                                  : "host function";
}

__attribute__((cold, noinline)) static void count_pools(struct tracer *tracer, axle_device *device)
{
    struct pools *pools = pools_if_any(device);
    if (!pools)
        return;
    axle_trace_record record = {.kind = AXLE_TRACE_POOLS, .name = "pools", .device = device->name};
    lock_acquire(&pools->lock);
    LIST_FOR_EACH (link, &pools->all) {
        record.bytes += pool_of(link)->in_use;
        record.reserved_bytes += pool_of(link)->reserved;
    }
    record.begin_ns = record.end_ns = clock_now();
    lock_release(&pools->lock);
    buffer_put(&tracer->buffer, &record);
}

axle_status trace_call(struct tracer *tracer, perform_fn perform, const struct operation *operation)
{
    size_t kind = operation->kind;
    if (kind >= sizeof operations / sizeof operations[0] || !*operations[kind].name)
        return perform(operation);
    unsigned traits = operations[kind].traits;
    bool polls = (traits & SYNCS) && operation->timeout == 0;
    struct span span;
    span_init(&span, traits & SYNCS ? AXLE_TRACE_SYNC : AXLE_TRACE_CALL, operations[kind].name);
    struct caller *caller = caller_of(tracer);
    span.record.thread = caller->thread;
    describe(operation, traits, &span.record);
    span.record.begin_ns = quick_clock_now(&caller->clock);
    bool opens = (traits & MAY_HANG) && !polls;
    if (opens)
        buffer_open(&tracer->buffer, &span);
    span.follows = !opens && !caller->has_opened;
    caller->has_opened = opens;

    axle_status status = perform(operation);

    if (polls && status == AXLE_NOT_READY) /* a loop of those would fill the file */
        return status;
    if (opens && tracer_is_inherited(tracer))
        return status;
    uint64_t now = quick_clock_now(&caller->clock);
    buffer_close(&tracer->buffer, &span, now, status);
    if (traits & MOVES_POOLS)
        count_pools(tracer, operation->device);
    if (traits & SYNCS)
        tracer_note_sync(tracer, status, operation->timeout == AXLE_FOREVER, now);
    return status;
}

__attribute__((cold)) void trace_begin_range(struct tracer *tracer, const char *name)
{
    size_t length = strnlen(name, AXLE_TRACE_MAX_NAME);
    struct caller *caller = caller_of(tracer);
    bool has_room = !caller->lost_ranges && atomic_load(&tracer->open_ranges) < MOST_OPEN_RANGES;
    struct span *span = has_room ? calloc(1, sizeof *span + length + 1) : NULL;
    if (!span) {
        caller->lost_ranges++;
        atomic_fetch_add(&tracer->buffer.dropped, 1);
        return;
    }
    atomic_fetch_add(&tracer->open_ranges, 1);
    span_init(span, AXLE_TRACE_RANGE, memcpy(span + 1, name, length));
    span->record.thread = caller->thread;
    span->record.begin_ns = quick_clock_now(&caller->clock);
    buffer_open(&tracer->buffer, span);
    caller->has_opened = true;
}

__attribute__((cold)) void trace_end_range(struct tracer *tracer)
{
    struct caller *caller = caller_of(tracer);
    if (caller->lost_ranges) {
        caller->lost_ranges--;
        return;
    }
    struct span *span = buffer_find_range(&tracer->buffer, caller->thread);
    if (!span)
        return;
    buffer_close(&tracer->buffer, span, quick_clock_now(&caller->clock), AXLE_OK);
    free(span);
    atomic_fetch_sub(&tracer->open_ranges, 1);
}

__attribute__((cold)) void trace_queue_range(axle_stream *stream, const char *name)
{
    if (stream_is_capturing(stream))
        return;
    struct command command = {.kind = COMMAND_RANGE,
                              .range = name ? strndup(name, AXLE_TRACE_MAX_NAME) : NULL};
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the stream has the name now */
    if ((!name || command.range) && stream_submit(stream, &command) != AXLE_OK)
        free(command.range);
}

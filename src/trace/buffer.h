/* Records on their way from the threads that make them to the one that delivers them.
 *
 * Each thread and stream has one of a few shards, whose lock is seldom contended. So its records
 * stay in order, and nothing has to be done when it ends. The memory is bounded; what does not fit
 * is counted. */
#ifndef TRACE_BUFFER_H
#define TRACE_BUFFER_H

#include "base/list.h"
#include "os/lock.h"

#include <axle/trace.h>

#include <string.h>

#define SHARD_COUNT 32

/* A span that is still open after this long is announced, so that a hang shows in the file. */
#define ANNOUNCE_AFTER (250 * MILLISECOND)

enum phase {
    PHASE_WHOLE,
    PHASE_BEGUN, /* the announcement */
    PHASE_ENDED  /* whole too, but it was announced */
};

/* In pieces, since compilers clear this much with a string instruction that is slow to start. */
static inline void record_clear(axle_trace_record *record)
{
    memset(record, 0, 64);
    memset((char *)record + 64, 0, 64);
    memset((char *)record + 128, 0, sizeof *record - 128);
}

/* A record that has begun. Its name is borrowed until it ends. */
struct span {
    struct link link;
    bool listed;
    bool follows;     /* it is a call, and its thread has opened nothing since the one before */
    enum phase phase; /* that it will end with */
    axle_trace_record record;
};

static inline void span_init(struct span *span, uint32_t kind, const char *name)
{
    span->listed = span->follows = false;
    span->phase = PHASE_WHOLE;
    record_clear(&span->record);
    span->record.kind = kind;
    span->record.name = name;
}

/* Calls that queue more than a command each microsecond may become one record, whose `bytes` counts
 * them. */
static inline bool is_merged(const axle_trace_record *record)
{
    return record->kind == AXLE_TRACE_CALL && record->number && record->bytes;
}

struct shard {
    _Alignas(CACHE_LINE) struct lock lock;
    struct list chunks, open;
    axle_trace_record *last_call; /* the front of its last item, if others may be merged into it */
};

/* All zeros but `wake` and `merges` is empty. */
struct buffer {
    struct shard shards[1 + SHARD_COUNT]; /* the first is for names */

    /* `wake` follows any change while no one is `attending`. The reader sleeps on `hurry`. */
    _Alignas(CACHE_LINE) atomic_bool attending;
    void (*wake)(struct buffer *buffer);
    bool merges;

    _Alignas(CACHE_LINE) atomic_uint hurry, chunks_in_use;
    atomic_bool overrun; /* the reader is too slow to be waited for */
    _Atomic uint64_t dropped;
    struct lock spares_lock;
    struct list spares;
};

static inline void buffer_attract(struct buffer *buffer)
{
    if (!atomic_load_explicit(&buffer->attending, memory_order_relaxed))
        buffer->wake(buffer);
}

void buffer_put(struct buffer *buffer, const axle_trace_record *record);

/* A span that is never opened can be closed all the same, but is never announced. */
void buffer_open(struct buffer *buffer, struct span *span);
void buffer_close(struct buffer *buffer, struct span *span, uint64_t end, axle_status status);

/* The reader may read an open span's record, so this comes before any change to it. */
void buffer_withdraw(struct buffer *buffer, struct span *span);

/* That thread's innermost open range, or NULL. */
struct span *buffer_find_range(struct buffer *buffer, uint32_t thread);

/* The rest is for one reader at a time. */

typedef void (*deliver_fn)(void *user, const axle_trace_record *record, enum phase phase);

/* Delivers all that was put, and announces the spans that began before that time. False if there
 * was no record, and no span is left to announce. */
bool buffer_drain(struct buffer *buffer, uint64_t announce_before, deliver_fn deliver, void *user);

void buffer_free_spares(struct buffer *buffer);

/* Nothing is open any more but threads' ranges, which it frees. */
void buffer_finish(struct buffer *buffer);

#endif

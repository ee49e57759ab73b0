#include "trace/buffer.h"

#include "base/process.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 65536,
    MOST_CHUNKS = 512,
    RESERVE_CHUNKS = 64, /* beyond those, for records that others make no sense without */
    HURRY_CHUNKS = 4,
    PREFETCH_DISTANCE = 8 * CACHE_LINE
};

/* A reader that only lacks a core frees an eighth of the chunks well within this. */
#define LONGEST_PAUSE (100 * MILLISECOND)

struct chunk {
    struct link link;
    size_t used;
    char bytes[];
};

/* A chunk holds items. Each is the front of a record, as far as that is not zero, and then its name
 * if that had to be copied. This takes the place of its struct_size. */
struct item {
    uint16_t size;
    uint8_t front, phase;
};

#define CALL_FRONT offsetof(axle_trace_record, grid)
#define KERNEL_FRONT offsetof(axle_trace_record, reserved_bytes)

/* In pieces of fixed sizes, which need no call. */
static inline void copy_front(char *to, const char *from, size_t front)
{
    memcpy(to, from, CALL_FRONT);
    if (front >= KERNEL_FRONT)
        memcpy(to + CALL_FRONT, from + CALL_FRONT, KERNEL_FRONT - CALL_FRONT);
    if (front > KERNEL_FRONT)
        memcpy(to + KERNEL_FRONT, from + KERNEL_FRONT, sizeof(axle_trace_record) - KERNEL_FRONT);
}

static size_t front_of(const axle_trace_record *record)
{
    if (record->source || record->awaited_device || record->reserved_bytes)
        return sizeof *record;
    return record->kind == AXLE_TRACE_KERNEL ? KERNEL_FRONT : CALL_FRONT;
}

/* Threads have half of the shards, and streams the other half. */
static struct shard *shard_of(struct buffer *buffer, uint32_t thread, uint32_t stream)
{
    const uint32_t half = SHARD_COUNT / 2;
    return &buffer->shards[1 + (thread ? thread % half : half + stream % half)];
}

static bool is_name(const axle_trace_record *record)
{
    return record->kind == AXLE_TRACE_STREAM || record->kind == AXLE_TRACE_THREAD;
}

static bool name_is_borrowed(const axle_trace_record *record)
{
    return record->kind == AXLE_TRACE_KERNEL || record->kind == AXLE_TRACE_RANGE || is_name(record);
}

static bool may_merge(const axle_trace_record *record)
{
    return record->kind == AXLE_TRACE_CALL && record->number && record->status == AXLE_OK &&
           record->end_ns - record->begin_ns < MICROSECOND;
}

/* Under the shard's lock. */
static bool merge(axle_trace_record *calls, const axle_trace_record *call)
{
    uint64_t count = calls->bytes ? calls->bytes : 1;
    if (call->name != calls->name || call->thread != calls->thread ||
        call->stream != calls->stream || call->number != calls->number + count ||
        call->end_ns - calls->end_ns >= MICROSECOND || call->status != AXLE_OK)
        return false;
    calls->bytes = count + 1;
    calls->end_ns = call->end_ns;
    return true;
}

__attribute__((cold)) static struct chunk *add_chunk(struct buffer *buffer, struct shard *shard,
                                                     bool is_vital)
{
    if (atomic_load(&buffer->chunks_in_use) >= MOST_CHUNKS + (is_vital ? RESERVE_CHUNKS : 0))
        return NULL;
    lock_acquire(&buffer->spares_lock);
    struct chunk *chunk = (struct chunk *)list_pop(&buffer->spares);
    lock_release(&buffer->spares_lock);
    if (!chunk && !(chunk = malloc(sizeof *chunk + CHUNK_BYTES)))
        return NULL;
    if (atomic_fetch_add(&buffer->chunks_in_use, 1) >= HURRY_CHUNKS &&
        !atomic_exchange(&buffer->hurry, 1))
        futex_wake(&buffer->hurry);
    chunk->used = 0;
    list_append(&shard->chunks, &chunk->link);
    return chunk;
}

/* Under the shard's lock. False if there is no room. */
__attribute__((noinline)) static bool append(struct buffer *buffer, struct shard *shard,
                                             const axle_trace_record *record, enum phase phase)
{
    bool copies = name_is_borrowed(record);
    size_t length = copies ? strnlen(record->name, AXLE_TRACE_MAX_NAME) : 0;
    size_t front = front_of(record);
    size_t size = front + (copies ? (length + 8) & ~(size_t)7 : 0);
    struct chunk *chunk = (struct chunk *)shard->chunks.last;
    if ((!chunk || size > CHUNK_BYTES - chunk->used) &&
        !(chunk = add_chunk(buffer, shard, is_name(record) || phase == PHASE_ENDED)))
        return false;
    char *at = chunk->bytes + chunk->used;
    chunk->used += size;
    if (chunk->used + PREFETCH_DISTANCE <
        CHUNK_BYTES) { /* the reader's core had this memory last */
        prefetch_to_write(at + PREFETCH_DISTANCE);
        prefetch_to_write(at + PREFETCH_DISTANCE + CACHE_LINE);
    }
    copy_front(at, (const char *)record, front);
    memcpy(at, &(struct item){(uint16_t)size, (uint8_t)front, (uint8_t)phase}, sizeof(struct item));
    shard->last_call =
        phase == PHASE_WHOLE && may_merge(record) ? (axle_trace_record *)(void *)at : NULL;
    if (copies)
        *(char *)mempcpy(at + front, record->name, length) = '\0';
    return true;
}

/* On a full machine the reader may just not get a core, and then it is better to give it one than
 * to lose records. One that is truly slow is waited for once, and not again until it has caught up.
 */
__attribute__((cold)) static void append_late(struct buffer *buffer, struct shard *shard,
                                              const axle_trace_record *record, enum phase phase)
{
    bool appended = false;
    if (!atomic_load(&buffer->overrun)) {
        uint64_t deadline = deadline_after(LONGEST_PAUSE);
        while (atomic_load(&buffer->chunks_in_use) > MOST_CHUNKS / 8 * 7 &&
               !deadline_passed(deadline))
            nanosleep(&(struct timespec){.tv_nsec = 500 * MICROSECOND}, NULL);
        if (deadline_passed(deadline))
            atomic_store(&buffer->overrun, true);
        lock_acquire(&shard->lock);
        appended = append(buffer, shard, record, phase);
        lock_release(&shard->lock);
    }
    if (!appended)
        atomic_fetch_add(&buffer->dropped, 1);
}

/* Takes over the shard's lock. */
static void put_locked(struct buffer *buffer, struct shard *shard, const axle_trace_record *record,
                       enum phase phase)
{
    bool appended = append(buffer, shard, record, phase);
    lock_release(&shard->lock);
    if (!appended)
        append_late(buffer, shard, record, phase);
    buffer_attract(buffer);
}

__attribute__((noinline)) void buffer_put(struct buffer *buffer, const axle_trace_record *record)
{
    struct shard *shard =
        is_name(record) ? buffer->shards : shard_of(buffer, record->thread, record->stream);
    lock_acquire(&shard->lock);
    put_locked(buffer, shard, record, PHASE_WHOLE);
}

__attribute__((noinline)) void buffer_open(struct buffer *buffer, struct span *span)
{
    struct shard *shard = shard_of(buffer, span->record.thread, span->record.stream);
    span->listed = true;
    lock_acquire(&shard->lock);
    list_append(&shard->open, &span->link);
    lock_release(&shard->lock);
    buffer_attract(buffer);
}

__attribute__((noinline)) void buffer_close(struct buffer *buffer, struct span *span, uint64_t end,
                                            axle_status status)
{
    struct shard *shard = shard_of(buffer, span->record.thread, span->record.stream);
    lock_acquire(&shard->lock);
    if (span->listed)
        list_remove(&shard->open, &span->link);
    span->record.end_ns = end;
    span->record.status = status;
    if (span->follows && buffer->merges && shard->last_call &&
        merge(shard->last_call, &span->record))
        lock_release(&shard->lock);
    else
        put_locked(buffer, shard, &span->record, span->phase);
}

void buffer_withdraw(struct buffer *buffer, struct span *span)
{
    if (!span->listed)
        return;
    struct shard *shard = shard_of(buffer, span->record.thread, span->record.stream);
    lock_acquire(&shard->lock);
    list_remove(&shard->open, &span->link);
    span->listed = false;
    lock_release(&shard->lock);
}

static struct span *span_of(struct link *link)
{
    return CONTAINER_OF(link, struct span, link);
}

struct span *buffer_find_range(struct buffer *buffer, uint32_t thread)
{
    struct shard *shard = shard_of(buffer, thread, 0);
    lock_acquire(&shard->lock);
    struct link *link = shard->open.last;
    while (link && (span_of(link)->record.kind != AXLE_TRACE_RANGE ||
                    span_of(link)->record.thread != thread))
        link = link->previous;
    lock_release(&shard->lock);
    return link ? span_of(link) : NULL;
}

/* True if a span is left to announce. */
static bool collect(struct buffer *buffer, struct shard *shard, uint64_t announce_before,
                    struct list *out)
{
    /* A signal handler may have called exit while its thread had the lock. */
    if (!lock_acquire_until(&shard->lock,
                            process_exiting() ? deadline_after(LONGEST_PAUSE) : NO_DEADLINE))
        return false;
    bool left = false;
    LIST_FOR_EACH (link, &shard->open) {
        struct span *span = span_of(link);
        if (span->phase != PHASE_ENDED && span->record.begin_ns < announce_before &&
            append(buffer, shard, &span->record, PHASE_BEGUN))
            span->phase = PHASE_ENDED;
        left |= span->phase != PHASE_ENDED;
    }
    *out = shard->chunks;
    shard->chunks = (struct list){0};
    shard->last_call = NULL;
    lock_release(&shard->lock);
    return left;
}

__attribute__((hot, noinline)) static void deliver_chunk(struct buffer *buffer, struct chunk *chunk,
                                                         deliver_fn deliver, void *user)
{
    for (size_t at = 0; at < chunk->used;) {
        struct item item;
        axle_trace_record record;
        __builtin_prefetch(chunk->bytes + at + PREFETCH_DISTANCE);
        memcpy(&item, chunk->bytes + at, sizeof item);
        record_clear(&record);
        copy_front((char *)&record, chunk->bytes + at, item.front);
        record.struct_size = sizeof record;
        if (item.size > item.front)
            record.name = chunk->bytes + at + item.front;
        deliver(user, &record, item.phase);
        at += item.size;
    }
    lock_acquire(&buffer->spares_lock);
    list_insert_after(&buffer->spares, NULL, &chunk->link);
    lock_release(&buffer->spares_lock);
    if (atomic_fetch_sub(&buffer->chunks_in_use, 1) <= MOST_CHUNKS / 8)
        atomic_store(&buffer->overrun, false);
}

__attribute__((cold)) bool buffer_drain(struct buffer *buffer, uint64_t announce_before,
                                        deliver_fn deliver, void *user)
{
    struct list taken[1 + SHARD_COUNT] = {0};
    bool active = false;
    /* The names are taken last and given first, so none comes after a record that needs it. */
    for (int i = SHARD_COUNT; i >= 0; i--)
        active |= collect(buffer, &buffer->shards[i], announce_before, &taken[i]) || taken[i].first;
    for (int i = 0; i <= SHARD_COUNT; i++)
        for (struct link *link; (link = list_pop(&taken[i]));)
            deliver_chunk(buffer, (struct chunk *)link, deliver, user);
    axle_trace_record lost = {sizeof lost, AXLE_TRACE_DROPPED, .name = "dropped",
                              .number = atomic_exchange(&buffer->dropped, 0)};
    if (lost.number) {
        lost.begin_ns = lost.end_ns = clock_now();
        deliver(user, &lost, PHASE_WHOLE);
    }
    return active;
}

static void free_all(struct list *list)
{
    for (struct link *link; (link = list_pop(list));)
        free(link);
}

void buffer_free_spares(struct buffer *buffer)
{
    lock_acquire(&buffer->spares_lock);
    struct list spares = buffer->spares;
    buffer->spares = (struct list){0};
    lock_release(&buffer->spares_lock);
    free_all(&spares);
}

__attribute__((cold)) void buffer_finish(struct buffer *buffer)
{
    for (int i = 0; i <= SHARD_COUNT; i++) {
        free_all(&buffer->shards[i].open);
        free_all(&buffer->shards[i].chunks);
    }
    free_all(&buffer->spares);
}

#include "stream/place.h"

#include "stream/execute.h"
#include "stream/flight.h"
#include "stream/host_queue.h"
#include "stream/shared.h"
#include "stream/submit.h"

/* How soon it is noticed that a native command has taken a lock that is being waited for. */
#define LOOK_INTERVAL (200 * MICROSECOND)

/* Without the lock, so another thread may have fixed a later place. */
static uint64_t raise_last_place(axle_stream *stream, uint64_t position)
{
    uint64_t last = atomic_load(&stream->last_place);
    while (last < position && !atomic_compare_exchange_weak(&stream->last_place, &last, position))
        continue;
    return position;
}

/* Foreign work has no position, but the next one that the stream gets lies behind it. */
static uint64_t fix_after_foreign_work(axle_stream *stream, uint64_t queued)
{
    return raise_last_place(stream, queued + (atomic_load(&stream->sharing) & SHARING_HANDLE));
}

/* The lock keeps out a command that the driver has, but that has no position yet. A native command
 * has the lock and may be waiting for this thread, but gets its position only when it returns. */
uint64_t place_fix_shared(axle_stream *stream)
{
    for (uint64_t deadline = 0; !lock_acquire_until(&stream->lock, deadline);
         deadline = deadline_after(LOOK_INTERVAL)) {
        uint64_t queued = stream_queued(stream);
        if (atomic_load(&stream->lent_to) && stream_queued(stream) == queued)
            return fix_after_foreign_work(stream, queued);
    }
    uint64_t position = fix_after_foreign_work(stream, stream_queued(stream));
    lock_release(&stream->lock);
    return position;
}

/* A native command gets its position when it returns, unless it has a turn. */
uint64_t place_fix_from_outside(axle_stream *stream)
{
    pthread_t lent_to = atomic_load(&stream->lent_to);
    if (!lent_to || !pthread_equal(lent_to, pthread_self()))
        return place_fix(stream);
    return raise_last_place(stream, stream_queued(stream) + stream_holds_nothing(stream));
}

/* A place needs a record after it, and a stream takes none during a native command. */
static bool lacks_record_while_lent(const axle_stream *stream, uint64_t position)
{
    return atomic_load(&stream->lent_to) && !progress_reached(stream->completed, position) &&
           (atomic_load(&stream->covered) < position || !stream_holds_nothing(stream));
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is that of a chain of parked streams */
bool place_is_held_by(const axle_stream *stream, uint64_t position, axle_stream *holder)
{
    struct progress *executed = &holder->executed;
    if (stream == holder)
        return !progress_reached(executed, position) || lacks_record_while_lent(stream, position);
    bool held = false;
    lock_acquire(&executed->lock);
    for (struct link *link = executed->waiters.first; link && !held; link = link->next) {
        struct progress_waiter *waiter = CONTAINER_OF(link, struct progress_waiter, link);
        axle_stream *parked = host_queue_parked_by(waiter);
        held = parked && !progress_reached(executed, waiter->target) &&
               place_is_held_by(stream, position, parked);
    }
    lock_release(&executed->lock);
    return held;
}

bool place_look(axle_stream *stream, uint64_t position)
{
    if (progress_reached(stream->completed, position))
        return true;
    if (stream == execute_calling_stream() || stream_ask_if_captured(stream))
        return false;
    if (!stream->has_queue)
        return true;
    flight_poll_records(stream);
    if (progress_reached(stream->completed, position) || atomic_load(&stream->covered) >= position)
        return true;

    /* A poll of a shared stream's queue would spoil a foreign capture that has just begun. */
    uint64_t cover;
    axle_status status = AXLE_NOT_READY;
    if (stream_queued(stream) < position)
        shared_catch_up(stream, 0);
    if (!stream_is_shared(stream))
        status = stream_cover(stream, 0, 0, &cover);
    if (status == AXLE_NOT_READY)
        status = stream_cover(stream, 0, NO_DEADLINE, &cover);
    return status == AXLE_OK || status == AXLE_NOT_READY;
}

void place_prepare_wait(axle_stream *stream, const struct marker *marker)
{
    uint64_t cover;
    if (stream->has_queue && !stream_is_shared(stream) && place_is_ahead(stream) &&
        atomic_load(&stream->covered) < atomic_load(&stream->last_place) && !marker->captured &&
        !marker_is_complete(marker) && !execute_can_join(stream, marker))
        stream_cover(stream, NO_DEADLINE, NO_DEADLINE, &cover);
}

void place_note_wait(axle_stream *stream, const struct marker *marker)
{
    const axle_stream *source = marker->stream;
    lock_acquire(&stream->awaited_lock);
    /* The latest first. The one that drops out only makes its blocks wait until they are idle. */
    struct awaited entry = {source->id, marker->position};
    for (int i = 0; i < MOST_AWAITED; i++) {
        struct awaited older = stream->awaited[i];
        stream->awaited[i] = entry;
        entry = older;
        if (older.stream_id == source->id)
            break;
    }
    if (entry.stream_id == source->id && entry.position > marker->position)
        stream->awaited[0] = entry;
    lock_release(&stream->awaited_lock);
}

uint64_t place_awaited(axle_stream *stream, const axle_stream *other)
{
    uint64_t position = 0;
    lock_acquire(&stream->awaited_lock);
    for (int i = 0; i < MOST_AWAITED && !position; i++)
        if (stream->awaited[i].stream_id == other->id)
            position = stream->awaited[i].position;
    lock_release(&stream->awaited_lock);
    return position;
}

#include "pool/pending.h"

#include "base/array.h"
#include "stream/afterwards.h"
#include "stream/place.h"

#include <stdlib.h>

/* No one wait covers several streams, and a driver's cannot be left early. */
#define LOOK_INTERVAL (200 * MICROSECOND)

/* A stream may be listed more than once, since a search for each would cost the square of their
 * number. But blocks in limbo mostly wait for the same few. */
enum {
    MOST_TO_SEARCH = 16
};

static axle_status add(struct pending *pending, axle_stream *stream, uint64_t position)
{
    for (size_t back = 1; back <= pending->count && back <= MOST_TO_SEARCH; back++) {
        struct pending_stream *entry = &pending->streams[pending->count - back];
        if (entry->stream == stream) {
            entry->position = entry->position < position ? position : entry->position;
            return AXLE_OK;
        }
    }
    MAKE_ROOM(pending->streams, pending->count, "a list of streams");
    stream_ref(stream);
    pending->streams[pending->count++] = (struct pending_stream){stream, position, 0};
    return AXLE_OK;
}

static void drop(struct pending *pending, struct pending_stream *entry)
{
    stream_unref(entry->stream);
    *entry = pending->streams[--pending->count];
}

axle_status pending_add_pool(struct pending *pending, const axle_pool *pool)
{
    LIST_FOR_EACH (link, &pool->shelves)
        TRY(add(pending, shelf_of(link)->stream, shelf_of(link)->last_position));
    LIST_FOR_EACH (link, &pool->limbo)
        for (const struct fence *fence = block_of(link)->fences; fence; fence = fence->next)
            TRY(add(pending, fence->stream, fence->position));
    return AXLE_OK;
}

static axle_status add_record(void *pending, const struct marker *marker)
{
    return add(pending, marker->stream, marker->position);
}

axle_status pending_add_device(struct pending *pending, struct pools *pools)
{
    LIST_FOR_EACH (link, &pools->all)
        TRY(pending_add_pool(pending, pool_of(link)));
    return afterwards_visit(pools->device, add_record, pending);
}

void pending_drop_held(struct pending *pending, axle_stream *holder)
{
    for (size_t i = pending->count; i--;)
        if (place_is_held_by(pending->streams[i].stream, pending->streams[i].position, holder))
            drop(pending, &pending->streams[i]);
}

void pending_clear(struct pending *pending)
{
    for (size_t i = 0; i < pending->count; i++)
        stream_unref(pending->streams[i].stream);
    free(pending->streams);
    *pending = (struct pending){0};
}

bool pending_look(struct pending *pending)
{
    bool advanced = false;
    for (size_t i = pending->count; i--;) {
        struct pending_stream *entry = &pending->streams[i];
        bool will_be_seen = place_look(entry->stream, entry->position);
        uint64_t seen = progress_value(entry->stream->completed);
        advanced |= seen > entry->seen;
        entry->seen = seen;
        if (!will_be_seen || seen >= entry->position)
            drop(pending, entry);
    }
    return advanced;
}

axle_status pending_wait(struct pending *pending)
{
    const struct pending_stream *first = &pending->streams[0];
    axle_status status =
        progress_wait(first->stream->completed, first->position, deadline_after(LOOK_INTERVAL));
    if (status != AXLE_NOT_READY)
        TRY(status);
    return pending_look(pending) ? AXLE_OK : AXLE_NOT_READY;
}

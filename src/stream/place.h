/* Places in a stream that memory waits for. A place is a position with no record of its own, so
 * fixing one costs no call of the driver's. That it is passed is learnt later, on request. */
#ifndef STREAM_PLACE_H
#define STREAM_PLACE_H

#include "stream/stream.h"

uint64_t place_fix_shared(axle_stream *stream);

/* The place after all that Axle has queued. */
static inline uint64_t place_note(axle_stream *stream)
{
    uint64_t position = stream_queued(stream);
    if (atomic_load_explicit(&stream->last_place, memory_order_relaxed) < position)
        atomic_store_explicit(&stream->last_place, position, memory_order_relaxed);
    return position;
}

/* The place after foreign code's work too. It may take the stream's lock, but never waits for a
 * native command. */
static inline uint64_t place_fix(axle_stream *stream)
{
    return __builtin_expect(stream_is_shared(stream), 0) ? place_fix_shared(stream)
                                                         : place_note(stream);
}

/* Likewise for a stream that the call is not made on, so it may be lent to a native command. */
uint64_t place_fix_from_outside(axle_stream *stream);

/* Whether a place waits for foreign work that has no position yet. That position must not go to a
 * command which can end without the driver. */
static inline bool place_is_next(const axle_stream *stream)
{
    return atomic_load(&stream->last_place) > stream_queued(stream);
}

/* As far as is known without asking the driver. */
static inline bool place_is_passed(const axle_stream *stream, uint64_t position)
{
    return progress_reached(stream->completed, position) && !atomic_load(&stream->abandoned);
}

/* Whether the stream has a place that is not known to be passed. */
static inline bool place_is_ahead(const axle_stream *stream)
{
    return !progress_reached(stream->completed,
                             atomic_load_explicit(&stream->last_place, memory_order_relaxed));
}

/* Asks the driver, and records an event if a later look will need one. Waits for nothing. False if
 * waiting for the place on this thread might never end. The caller keeps the runtime alive. */
bool place_look(axle_stream *stream, uint64_t position);

/* Whether the place cannot be reached while the holder is in the host function or native command
 * that it is in now. The caller sees to it that this does not return meanwhile. */
bool place_is_held_by(const axle_stream *stream, uint64_t position, axle_stream *holder);

/* Before the stream is given a wait for the marker. A wait that is held may last until the program
 * acts, so the places before it get their record now. */
void place_prepare_wait(axle_stream *stream, const struct marker *marker);

/* Whether that wait may put the stream behind a place of another's. If so, it is noted once the
 * stream has it. */
static inline bool place_lies_behind(const axle_stream *stream, const struct marker *marker)
{
    return place_is_ahead(marker->stream) && marker->device == stream->device && !marker->captured;
}

void place_note_wait(axle_stream *stream, const struct marker *marker);

/* How far the stream is known to follow another of its device; 0 if it is not. */
uint64_t place_awaited(axle_stream *stream, const axle_stream *other);

#endif

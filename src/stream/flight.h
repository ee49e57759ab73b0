/* Following the work in a driver's queue. A driver says only whether an event is complete, so the
 * stream keeps its markers in flight, in order, and seeing one complete settles all before it. */
#ifndef STREAM_FLIGHT_H
#define STREAM_FLIGHT_H

#include "stream/marker.h"

/* For whoever owns the driver's queue. position is that of the command at hand. */
axle_status flight_record(axle_stream *stream, struct marker *marker);
axle_status flight_wait(axle_stream *stream, struct marker *awaited, uint64_t position);

/* Likewise. Blocks until the queue is empty; all up to position is then complete. */
void flight_drain(axle_stream *stream, uint64_t position);

/* Likewise, if the backend has queue_poll. True if the queue is empty. */
bool flight_poll_queue(axle_stream *stream, uint64_t position);

/* The rest is for any thread that keeps the runtime alive. */

bool flight_is_empty(axle_stream *stream);

/* A reference to the record at that position, or NULL if none is in flight. */
struct marker *flight_find(axle_stream *stream, uint64_t position);

/* Whether the marker, of any stream, is complete. Asks the driver, but never blocks. */
bool flight_poll(struct marker *marker);

/* For a marker that is with the driver: wait for it here, or have a worker do so. A stream has at
 * most one such watcher. */
void flight_block_on(struct marker *marker);
void flight_watch(const struct marker *marker);

#endif

/* The one road that every command takes: to the driver's queue, or into the host queue. */
#ifndef STREAM_SUBMIT_H
#define STREAM_SUBMIT_H

#include "stream/stream.h"

/* A record's marker gets its position here. */
axle_status stream_submit(axle_stream *stream, const struct command *command);

/* Finds a position that includes all queued so far and whose completion will be learnt of. A
 * driver tells only of events, so this may record one. The caller keeps the runtime alive.
 * AXLE_NOT_READY: the stream's lock was not to be had by lock_deadline, or deadline has passed. */
axle_status stream_cover(axle_stream *stream, uint64_t lock_deadline, uint64_t deadline,
                         uint64_t *out_position);

#endif

/* Taking in a driver's answer: what is complete now, and where a failure lies. The caller owns the
 * driver's queue or is among its askers. */
#ifndef STREAM_SETTLE_H
#define STREAM_SETTLE_H

#include "stream/marker.h"

/* Foreign code may begin a capture at any moment, and the driver then refuses to tell. */
static inline bool settle_is_answer(const axle_stream *stream, axle_status status)
{
    return status != AXLE_NOT_READY &&
           (status != AXLE_ERROR_INVALID_STATE || !stream_is_shared(stream));
}

/* The answer is about a record, and so about all before it. False if it was none. The queue's owner
 * may have the stream keep the markers that this frees. */
bool settle_record(struct marker *marker, axle_status answer, bool keep_markers);
bool settle_by_polling(struct marker *marker, bool keep_markers);

/* For any thread that keeps the runtime alive. Asks the driver if need be, but never blocks. */
bool settle_if_complete(struct marker *marker);

/* Likewise for a record from the stream's list, and says whether it has left that. It is asked
 * about even if it counts as complete, as a checkpoint does once a record just before it is. */
bool settle_listed(struct marker *marker);

/* The answer is about the whole queue, whose last command is at position. */
void settle_queue(axle_stream *stream, uint64_t position, axle_status answer);

/* The answer is about the commands up to position; others may have followed. */
void settle_up_to(axle_stream *stream, uint64_t position, axle_status answer);

#endif

/* When the commands in a driver's queue began and ended.
 *
 * Each beginning and end is a moment. Where the driver has the command, a moment has a stamp: an
 * event that is recorded at that point. A stream's moments are read in order, once their stamps are
 * complete. A device without timing has plain events, and a watcher that notes when it sees each.
 */
#ifndef TRACE_MOMENTS_H
#define TRACE_MOMENTS_H

#include "stream/stream.h"
#include "trace/buffer.h"
#include "trace/device_clock.h"
#include "trace/quick_clock.h"

#define MOST_DEPTH 64

struct tracer;

struct moment {
    struct link link;
    struct slice *slice;
    uint64_t position;
    uint64_t time;        /* the host's, before any stamp was recorded */
    struct marker *stamp; /* or NULL */
};

/* What one command or range becomes. A record has an end alone. */
struct slice {
    struct span span;
    struct moment begin, end;
    struct marker *marker; /* a reference to the one that it records or waits for, or NULL */
    axle_status status;
};

struct track {
    struct tracer *tracer;
    axle_stream *stream;
    struct device_clock *clock; /* or NULL */

    /* For whoever owns the queue. A slice that is dropped, or too deep, is NULL. */
    uint32_t depth;
    struct quick_clock host_clock; /* for a stream without a queue */
    struct slice *open[MOST_DEPTH];
    struct slice leaf; /* the only one that a stream without a queue needs for those */

    /* Under the timekeeper's lock. */
    struct link link; /* among those with moments */
    struct list moments;
    uint64_t latest; /* no later moment lies before it */
    uint32_t since_reading;
    bool watched;
    struct task watcher;
};

/* All zeros to begin with. The lock is held in drivers, but only in calls that do not block. */
struct timekeeper {
    struct lock lock;
    struct list tracks;
    atomic_uint unread;      /* slices of streams with queues */
    struct lock clocks_lock; /* for the list alone; making a clock may block */
    struct list clocks;
};

/* Whether no other slice lies within one of that kind. */
static inline bool is_leaf(uint32_t kind)
{
    return kind != AXLE_TRACE_REPLAY && kind != AXLE_TRACE_RANGE;
}

/* moment is one of the slice's, which is freed once its end is read. Only the queue's owner may ask
 * for a stamp. */
void moments_add(struct track *track, struct slice *slice, struct moment *moment, bool stamped);

/* For a slice of a stream without a queue, which needs none of that. Gives its end. */
uint64_t moments_end_at(struct track *track, struct slice *slice, uint64_t time);

/* Reads what is complete, on all streams. Without `asks` that is only what is known to be. True if
 * asking again may find more. */
bool moments_read_all(struct tracer *tracer, bool asks);

/* For a stream that has retired. Frees the track. */
void moments_finish(struct track *track);

#endif

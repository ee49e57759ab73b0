/* A timeline of what ran. AXLE_TRACE=FILE turns it on, as do trace_path and trace in
 * axle_runtime_options. Without those, the functions here check their arguments and do nothing. */
#ifndef AXLE_TRACE_H
#define AXLE_TRACE_H

#include <axle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Longer names are cut to this many bytes. */
#define AXLE_TRACE_MAX_NAME 2048

/* A record's kind, with the fields that it uses. Later releases add kinds: skip those. */
enum {
    /* A name, which comes before the records that need it. */
    AXLE_TRACE_STREAM = 1, /* device, stream; name is its label, or "" */
    AXLE_TRACE_THREAD = 2, /* thread */

    /* What a thread did. It has device, and stream and number if it was about a stream. */
    AXLE_TRACE_CALL = 3, /* bytes; source and destination for a copy */
    AXLE_TRACE_SYNC = 4,

    /* What a stream did, with device, stream and number. */
    AXLE_TRACE_KERNEL = 5, /* grid, block */
    AXLE_TRACE_COPY = 6,   /* bytes, source, destination */
    AXLE_TRACE_FILL = 7,   /* bytes */
    AXLE_TRACE_FREE = 8,   /* of memory that is in no pool */
    AXLE_TRACE_HOST_FUNCTION = 9,
    AXLE_TRACE_NATIVE = 10,
    AXLE_TRACE_REPLAY = 11, /* around the records of its commands, which have its number */
    AXLE_TRACE_RECORD = 12,
    AXLE_TRACE_WAIT = 13, /* awaited_*: where and when the record was, if that is known */

    AXLE_TRACE_RANGE = 14,  /* of a thread, or of a stream */
    AXLE_TRACE_POOLS = 15,  /* device; bytes in use and reserved_bytes, over all of its pools */
    AXLE_TRACE_DROPPED = 16 /* number: how many more records were lost for lack of room */
};

enum {
    /* The device has no clock, so the end is when the host saw it. */
    AXLE_TRACE_ESTIMATED = 1,
    /* The copy went through the host's memory. */
    AXLE_TRACE_STAGED = 2
};

/* Fields that a kind does not use are zero. Times are those of CLOCK_MONOTONIC, on every device. */
typedef struct axle_trace_record {
    uint32_t struct_size, kind, flags;
    axle_status status;
    uint64_t begin_ns, end_ns;
    const char *name;   /* never NULL; the bytes that the program gave, in any encoding */
    const char *device; /* as "cuda:0" */
    uint32_t stream;    /* the runtime's streams are numbered from 1 */
    uint32_t thread;    /* as gettid() gives it; 0 for what a stream did */
    /* Of the command in its stream. A call has the one that was next when it began, so the two
     * match unless threads queue on the stream at once. */
    uint64_t number;
    uint64_t bytes;
    uint32_t grid[3], block[3];
    uint64_t reserved_bytes;
    const char *source, *destination; /* a device's name, or "host" */
    const char *awaited_device;
    uint64_t awaited_ns;
    uint32_t awaited_stream, reserved;
} axle_trace_record;

/* Gets each record once it has ended, soon after, and in no strict order. The record and its
 * strings last until it returns. It is called from any thread, one record at a time, and never
 * after the runtime's last release has returned, which first gives it all that has ended. It must
 * not call Axle. If it is too slow, records are dropped. */
typedef void (*axle_trace_fn)(void *user, const axle_trace_record *record);

/* Names a stretch of the calling thread's time. Ranges nest, and the name is copied. An end with no
 * range open does nothing. */
AXLE_API axle_status axle_trace_begin_range(axle_runtime *runtime, const char *name);
AXLE_API axle_status axle_trace_end_range(axle_runtime *runtime);

/* Likewise for the commands that are queued between the two, at the times that they run. Both do
 * nothing during a capture, or in the stream's own native command. */
AXLE_API axle_status axle_stream_begin_range(axle_stream *stream, const char *name);
AXLE_API axle_status axle_stream_end_range(axle_stream *stream);

/* Returns once the file and the callback have all that has ended. It waits for no stream.
 * AXLE_ERROR_INVALID_STATE: the file could not be written, now or earlier. */
AXLE_API axle_status axle_trace_flush(axle_runtime *runtime);

#ifdef __cplusplus
}
#endif
#endif

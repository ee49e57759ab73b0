/* A call of the user's, with its arguments checked, as the layers see it. */
#ifndef STREAM_OPERATION_H
#define STREAM_OPERATION_H

#include "stream/stream.h"

/* Each with the fields that it uses besides `device`. */
enum operation_kind {
    OPERATION_COMMAND,       /* stream, command: a launch, copy, fill or host function */
    OPERATION_BLOCKING_COPY, /* command; device is one of its ends */
    OPERATION_NATIVE,        /* stream, function, user */
    OPERATION_RECORD,        /* stream, event */
    OPERATION_WAIT,          /* stream, event */
    OPERATION_BEGIN_CAPTURE, /* stream, pool or NULL */
    OPERATION_END_CAPTURE,   /* stream, out */
    OPERATION_REPLAY,        /* stream, graph */
    OPERATION_SYNC_STREAM,   /* stream, timeout */
    OPERATION_SYNC_EVENT,    /* event, timeout */
    OPERATION_SYNC_DEVICE,   /* timeout */
    OPERATION_ELAPSED,       /* start, event, out */
    OPERATION_ALLOC,         /* size, out, and memory_kind or else stream and pool or NULL */
    OPERATION_FREE,          /* pointer, stream or NULL */
    OPERATION_REGISTER,      /* pointer, size */
    OPERATION_UNREGISTER,    /* pointer */
    OPERATION_MARK_PART,     /* pointer, size */
    OPERATION_MARK_ACCESS,   /* stream, access */
    OPERATION_USE,           /* stream, pointer; device is the memory's */
    OPERATION_TRIM,          /* pool, size to keep */
    OPERATION_OPEN_PEER,     /* peer */
    OPERATION_LOAD_MODULE    /* images, size as their count, out */
};

struct access {
    axle_device *device; /* NULL for the host */
    const void *pointer;
    size_t size;
    bool writes;
};

/* The runtime lasts until the layers are done, and with a checker so does the stream's struct. Any
 * other handle may have been released, by a host function, once the operation has been performed.
 */
struct operation {
    enum operation_kind kind;
    uint32_t memory_kind;
    axle_device *device;
    axle_stream *stream;
    axle_event *event;
    union {
        const struct command *command;
        const struct access *access;
        axle_native_fn function;
        axle_pool *pool;
        axle_graph *graph;
        axle_event *start;
        axle_device *peer;
        const axle_image *images;
        void *pointer;
    };
    union {
        uint64_t timeout, size;
    };
    union {
        void *out, *user;
    };
};

/* The operation's own work. */
typedef axle_status (*perform_fn)(const struct operation *operation);

#endif

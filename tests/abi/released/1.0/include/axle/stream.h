/* Streams: queues of commands that run in order (S1).
 *
 * Queuing does not wait below AXLE_MAX_QUEUE_DEPTH held commands, though a driver may. Past that
 * a caller waits for room, and a host function gets AXLE_ERROR_LIMIT (S2). Arguments, patterns and
 * settings are copied during the call. Host memory in a copy is not: leave it alone until the copy
 * is complete (S3). */
#ifndef AXLE_STREAM_H
#define AXLE_STREAM_H

#include <axle/memory.h>
#include <axle/module.h>
#include <axle/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AXLE_MAX_QUEUE_DEPTH 1048576
#define AXLE_MAX_STREAMS 65536 /* of one device, and not released; a driver may allow fewer */

/* Which stream goes first when several are ready. A hint: it never changes a result. */
enum {
    AXLE_PRIORITY_LOW = -1,
    AXLE_PRIORITY_NORMAL = 0,
    AXLE_PRIORITY_HIGH = 1
};

typedef struct axle_stream_options {
    uint32_t struct_size, flags;
    int32_t priority;
    uint32_t reserved;
    const char *label; /* names the stream in messages; copied */
} axle_stream_options;

/* Options may be NULL. AXLE_ERROR_LIMIT: the device has AXLE_MAX_STREAMS already. */
AXLE_API axle_status axle_stream_create(axle_device *device, const axle_stream_options *options,
                                        axle_stream **out);
AXLE_API axle_status axle_stream_retain(axle_stream *stream);

/* Never waits for work and never cancels it (S4). */
AXLE_API void axle_stream_release(axle_stream *stream);

typedef struct axle_stream_info {
    uint32_t struct_size;
    int32_t priority;
    axle_device *device;
    const char *label; /* never NULL; lives as long as the stream */
} axle_stream_info;

AXLE_API axle_status axle_stream_get_info(axle_stream *stream, axle_stream_info *out);

/* Waits for all that was queued before the call, and gives the stream's first failure, which
 * sticks (S6). With AXLE_FOREVER the calling thread may run the stream's CPU work itself.
 * AXLE_NOT_READY: the time ran out.
 * AXLE_ERROR_WOULD_DEADLOCK: called from a host function on this stream. */
AXLE_API axle_status axle_stream_sync(axle_stream *stream, uint64_t timeout_ns);

/* Between any two of the runtime's devices and the host (M5), with axle_memory_copy's checks. */
AXLE_API axle_status axle_stream_copy(axle_stream *stream, axle_device *dst_device, void *dst,
                                      axle_device *src_device, const void *src, size_t size);
AXLE_API axle_status axle_stream_copy_strided(axle_stream *stream, axle_device *dst_device,
                                              void *dst, axle_device *src_device, const void *src,
                                              const axle_region *region);

/* Fills memory of the stream's device. The pattern has 1, 2, 4, 8 or 16 bytes; dst and size are
 * multiples of that (M2). */
AXLE_API axle_status axle_stream_fill(axle_stream *stream, void *dst, const void *pattern,
                                      size_t pattern_size, size_t size);

/* The event must be of the stream's device (E3). Earlier waits keep the earlier record (E1). */
AXLE_API axle_status axle_stream_record(axle_stream *stream, axle_event *event);

/* Takes an event of any of the runtime's devices, and does not block the caller (E3). */
AXLE_API axle_status axle_stream_wait(axle_stream *stream, axle_event *event);

/* Runs exactly once, on a thread of Axle's and under no lock, even if the stream has failed. It
 * may block and may call Axle (S5). Any result but AXLE_OK fails the stream; AXLE_NOT_READY does so
 * as AXLE_ERROR_INVALID_STATE, which no one can take for a timeout. */
typedef axle_status (*axle_host_fn)(void *user, axle_status stream_status);
AXLE_API axle_status axle_stream_call(axle_stream *stream, axle_host_fn function, void *user);

/* Runs whole or is refused (K1). An empty grid does nothing.
 * AXLE_ERROR_LIMIT: the grid, block, cluster, shared memory or arguments are past a limit.
 * AXLE_ERROR_UNSUPPORTED: the device has no clusters, or no cooperative launches.
 * AXLE_ERROR_INVALID_ARGUMENT: the kernel is another device's, or args miss its signature. */
AXLE_API axle_status axle_stream_launch(axle_stream *stream, axle_kernel *kernel,
                                        const axle_launch *launch, const axle_arg *args,
                                        uint32_t count);

#ifdef __cplusplus
}
#endif
#endif

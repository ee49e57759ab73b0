/* What a stream's calls do during a capture. Each takes the usual road if another thread has ended
 * the capture meanwhile. */
#ifndef GRAPH_CAPTURE_COMMANDS_H
#define GRAPH_CAPTURE_COMMANDS_H

#include "graph/capture.h"
#include "stream/submit.h"

axle_status capture_command(axle_stream *stream, const struct command *command);

/* For a launch, copy, fill or host function. */
static inline axle_status capture_or_submit(axle_stream *stream, const struct command *command)
{
    return stream_is_capturing(stream) ? capture_command(stream, command)
                                       : stream_submit(stream, command);
}

axle_status capture_record(axle_stream *stream, axle_event *event);

/* The stream is capturing, or the marker was captured. */
axle_status capture_wait(axle_stream *stream, struct marker *marker);

axle_status capture_native(axle_stream *stream, axle_native_fn function, void *user);

/* A NULL pool stands for the graph's. */
axle_status capture_alloc(axle_stream *stream, axle_pool *pool, size_t size, void **out);
axle_status capture_free(axle_stream *stream, void *pointer);

/* Where in its graph's script the command went that this thread captured last. */
uint32_t capture_last_node(void);

#endif

/* Telling a layer above when a stream's commands run. Nothing here is called for a stream that has
 * no observer, and the short road is not taken on one that has. */
#ifndef STREAM_OBSERVER_H
#define STREAM_OBSERVER_H

#include "stream/stream.h"

struct observer {
    /* Before any command, and after the last is complete. The queue may no longer be asked then. */
    axle_status (*created)(axle_stream *stream);
    void (*retired)(axle_stream *stream);

    /* These come from whoever owns the queue, and may put work on it. That work is part of the
     * command at hand, which is the first that does not count as executed. Only a replay has other
     * commands between its two calls. The second leaves the last error alone if status is one. */
    void (*begin)(axle_stream *stream, const struct command *command);
    void (*end)(axle_stream *stream, const struct command *command, axle_status status);

    /* Likewise before a record, or for a range. */
    void (*pass)(axle_stream *stream, const struct command *command);

    /* From any thread: a record or wait that needs no command. */
    void (*elide)(axle_stream *stream, const struct command *command);
};

static inline bool stream_is_observed(const axle_stream *stream)
{
    return __builtin_expect(stream->observer != NULL, 0);
}

static inline void observe_begin(axle_stream *stream, const struct command *command)
{
    if (stream_is_observed(stream))
        stream->observer->begin(stream, command);
}

static inline void observe_end(axle_stream *stream, const struct command *command,
                               axle_status status)
{
    if (stream_is_observed(stream))
        stream->observer->end(stream, command, status);
}

#endif

/* Carrying out a replay. It is one command with one position, however many the graph has. */
#ifndef STREAM_REPLAY_H
#define STREAM_REPLAY_H

#include "stream/script.h"
#include "stream/stream.h"

/* All of a graph that needs nothing of the host. *out_begun is set if it failed with a part
 * queued. */
axle_status replay_directly(axle_stream *stream, const struct command *command, bool *out_begun);

/* Like execute_held, but it does a few nodes at a time, so that the runner can yield. */
bool replay_continue(axle_stream *stream, const struct command *command, uint64_t position);

static inline bool replay_calls_next(const axle_stream *stream, const struct replay *replay)
{
    const struct script *script = replay->script;
    return stream->replay_at < script->count &&
           script->nodes[stream->replay_at].command.kind == COMMAND_CALL;
}

#endif

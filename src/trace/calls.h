/* What threads do, as records: their calls, and their ranges. */
#ifndef TRACE_CALLS_H
#define TRACE_CALLS_H

#include "stream/operation.h"
#include "trace/tracer.h"

/* Performs the operation. */
axle_status trace_call(struct tracer *tracer, perform_fn perform,
                       const struct operation *operation);

void trace_begin_range(struct tracer *tracer, const char *name);
void trace_end_range(struct tracer *tracer);

/* A NULL name ends one. */
void trace_queue_range(axle_stream *stream, const char *name);

#endif

/* The entry points of axle/trace.h. */
#include "base/error.h"
#include "trace/calls.h"

axle_status axle_trace_begin_range(axle_runtime *runtime, const char *name)
{
    REQUIRE_HANDLE(runtime, HANDLE_RUNTIME);
    REQUIRE(name);
    if (runtime->tracer)
        trace_begin_range(runtime->tracer, name);
    return AXLE_OK;
}

axle_status axle_trace_end_range(axle_runtime *runtime)
{
    REQUIRE_HANDLE(runtime, HANDLE_RUNTIME);
    if (runtime->tracer)
        trace_end_range(runtime->tracer);
    return AXLE_OK;
}

axle_status axle_stream_begin_range(axle_stream *stream, const char *name)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE(name);
    if (stream->observer)
        trace_queue_range(stream, name);
    return AXLE_OK;
}

axle_status axle_stream_end_range(axle_stream *stream)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    if (stream->observer)
        trace_queue_range(stream, NULL);
    return AXLE_OK;
}

axle_status axle_trace_flush(axle_runtime *runtime)
{
    REQUIRE_HANDLE(runtime, HANDLE_RUNTIME);
    return runtime->tracer ? tracer_flush(runtime->tracer) : AXLE_OK;
}

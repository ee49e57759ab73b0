/* The entry points of axle/graph.h. */
#include "api/launch_check.h"
#include "base/sized.h"
#include "check/check.h"
#include "graph/capture.h"
#include "graph/dot.h"
#include "layers/layers.h"

#include <stdlib.h>
#include <string.h>

static axle_status begin(const struct operation *operation)
{
    return capture_begin(operation->stream, operation->pool);
}

axle_status axle_stream_begin_capture(axle_stream *stream, const axle_capture_options *options)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    axle_capture_options ours = {0};
    if (options)
        TRY(SIZED_READ(&ours, options, axle_capture_options, pool));
    TRY(check_flags(ours.flags, 0, "flags"));
    axle_pool *pool = ours.pool;
    if (pool) {
        REQUIRE_HANDLE(pool, HANDLE_POOL);
        TRY(device_check_same(pool->pools->device, "the pool", stream->device, "the stream"));
    }
    return RUN_ON(stream, begin, OPERATION_BEGIN_CAPTURE, .pool = pool);
}

static axle_status end(const struct operation *operation)
{
    return capture_end(operation->stream, operation->out);
}

axle_status axle_stream_end_capture(axle_stream *stream, axle_graph **out)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE(out);
    return RUN_ON(stream, end, OPERATION_END_CAPTURE, .out = (void *)out);
}

axle_status axle_stream_get_capture(axle_stream *stream, axle_capture_info *out)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE(out);
    axle_capture_info info;
    capture_get_info(stream, &info);
    return SIZED_WRITE(out, &info, axle_capture_info, reserved);
}

static axle_status replay(const struct operation *operation)
{
    return graph_replay(operation->graph, operation->stream);
}

axle_status axle_stream_replay(axle_stream *stream, axle_graph *graph)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE_HANDLE(graph, HANDLE_GRAPH);
    TRY(device_check_same(graph->device, "the graph", stream->device, "the stream"));
    if (stream_is_capturing(stream))
        return FAIL(AXLE_ERROR_INVALID_STATE, "a replay cannot be captured");
    return RUN_ON(stream, replay, OPERATION_REPLAY, .graph = graph);
}

axle_status axle_graph_retain(axle_graph *graph)
{
    TRY(handle_retain(graph, HANDLE_GRAPH, "graph"));
    return check_note_held(graph, HANDLE_GRAPH);
}

void axle_graph_release(axle_graph *graph)
{
    if (check_allows_release(graph, HANDLE_GRAPH))
        graph_unref(graph);
}

axle_status axle_graph_get_info(axle_graph *graph, axle_graph_info *out)
{
    REQUIRE_HANDLE(graph, HANDLE_GRAPH);
    REQUIRE(out);
    axle_graph_info info = {.command_count = graph->command_count,
                            .launch_count = graph->launch_count,
                            .device = graph->device,
                            .pool = graph->pool};
    LIST_FOR_EACH (link, &graph->script.parts)
        info.native_graph_count += !atomic_load(&CONTAINER_OF(link, struct part, link)->stale);
    return SIZED_WRITE(out, &info, axle_graph_info, pool);
}

static axle_status find_launch(axle_graph *graph, uint32_t index, struct launch *out)
{
    REQUIRE_HANDLE(graph, HANDLE_GRAPH);
    if (index >= graph->launch_count)
        return FAIL(AXLE_ERROR_NOT_FOUND, "there is no launch %u; the graph has %u", index,
                    graph->launch_count);
    *out = script_latest(&graph->script, graph->launches[index]);
    return AXLE_OK;
}

static axle_status find_arg(axle_graph *graph, uint32_t index, uint32_t arg_index,
                            struct launch *out)
{
    TRY(find_launch(graph, index, out));
    if (arg_index >= out->count)
        return FAIL(AXLE_ERROR_NOT_FOUND, "there is no argument %u; launch %u has %u", arg_index,
                    index, out->count);
    return AXLE_OK;
}

axle_status axle_graph_get_launch(axle_graph *graph, uint32_t index, axle_kernel **out_kernel,
                                  axle_launch *out_launch)
{
    struct launch launch = {0};
    TRY(find_launch(graph, index, &launch));
    REQUIRE(out_kernel);
    REQUIRE(out_launch);
    TRY(SIZED_WRITE(out_launch, &launch.shape, axle_launch, shared_bytes));
    *out_kernel = (axle_kernel *)launch.kernel;
    return AXLE_OK;
}

axle_status axle_graph_get_captured_grid(axle_graph *graph, uint32_t index, uint32_t out_grid[3])
{
    struct launch launch = {0};
    TRY(find_launch(graph, index, &launch));
    REQUIRE(out_grid);
    const struct node *node = &graph->script.nodes[graph->launches[index]];
    memcpy(out_grid, node->captured_grid, sizeof node->captured_grid);
    return AXLE_OK;
}

axle_status axle_graph_get_arg(axle_graph *graph, uint32_t index, uint32_t arg_index, void *out,
                               size_t size)
{
    struct launch launch = {0};
    TRY(find_arg(graph, index, arg_index, &launch));
    REQUIRE(out);
    return script_read_arg(&graph->script, graph->launches[index], arg_index, out, size);
}

axle_status axle_graph_set_launch(axle_graph *graph, uint32_t index, const axle_launch *launch,
                                  const axle_arg *args, uint32_t count)
{
    struct launch before = {0};
    TRY(find_launch(graph, index, &before));
    REQUIRE(launch);
    axle_launch shape;
    TRY(launch_check(before.kernel, launch, args, count, &shape));
    if (launch_is_empty(&shape))
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "a graph's launch cannot get an empty grid");
    if (shape.flags != before.shape.flags ||
        memcmp(shape.cluster, before.shape.cluster, sizeof shape.cluster) != 0)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                    "a launch keeps the flags and the cluster that it was captured with");
    if (count != before.count)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "launch %u was captured with %u arguments, not %u",
                    index, before.count, count);
    return script_change(&graph->script, graph->launches[index], &shape, args, 0, count);
}

axle_status axle_graph_set_arg(axle_graph *graph, uint32_t index, uint32_t arg_index,
                               const axle_arg *arg)
{
    struct launch before = {0};
    TRY(find_arg(graph, index, arg_index, &before));
    REQUIRE(arg);
    TRY(launch_check_arg(before.kernel, arg, arg_index));
    return script_change(&graph->script, graph->launches[index], NULL, arg, arg_index, 1);
}

axle_status axle_graph_write_dot(axle_graph *graph, char *text, size_t size, size_t *out_length)
{
    REQUIRE_HANDLE(graph, HANDLE_GRAPH);
    if (size)
        REQUIRE(text);
    REQUIRE(out_length);
    char *whole;
    size_t length;
    TRY(dot_write(graph, &whole, &length));
    if (size) {
        size_t kept = length < size ? length : size - 1;
        memcpy(text, whole, kept);
        text[kept] = '\0';
    }
    free(whole);
    *out_length = length;
    return AXLE_OK;
}

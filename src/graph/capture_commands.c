#include "graph/capture_commands.h"

#include "pool/alloc.h"
#include "pool/free.h"
#include "stream/event.h"
#include "stream/late_free.h"
#include "stream/marker.h"
#include "stream/native_command.h"
#include "stream/release.h"

static _Thread_local uint32_t last_node;

uint32_t capture_last_node(void)
{
    return last_node;
}

static axle_status add(struct capture_lane *lane, const struct command *command, uint32_t awaited)
{
    axle_graph *graph = lane->capture->graph;
    TRY(capture_check(lane->capture));
    TRY(graph_add(graph, command, lane->index, awaited));
    last_node = graph->script.count - 1;
    if (!command_only_orders(command))
        lane->needed_end = graph->script.count;
    atomic_store(&lane->capture->launch_count, graph->launch_count);
    return AXLE_OK;
}

axle_status capture_command(axle_stream *stream, const struct command *command)
{
    struct capture_lane *lane;
    TRY(capture_enter(stream, &lane));
    if (!lane)
        return stream_submit(stream, command);
    axle_status status = add(lane, command, 0);
    capture_leave(lane->capture);
    return status;
}

static axle_status add_record(struct capture_lane *lane, axle_event *event)
{
    const struct capture *capture = lane->capture;
    struct marker *marker;
    TRY(marker_create_captured(lane->stream, capture->id, capture->graph->script.count, &marker));
    axle_status status = add(lane, &(struct command){.kind = COMMAND_RECORD}, 0);
    if (status == AXLE_OK)
        event_set(event, marker);
    else
        marker_unref(marker);
    return status;
}

axle_status capture_record(axle_stream *stream, axle_event *event)
{
    struct capture_lane *lane;
    TRY(capture_enter(stream, &lane));
    if (!lane)
        return event_record(event, stream);
    axle_status status = add_record(lane, event);
    capture_leave(lane->capture);
    return status;
}

static axle_status add_wait(struct capture *capture, axle_stream *stream, uint32_t record)
{
    TRY(capture_check(capture));
    if (stream->device != capture->device)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "a stream of %s cannot join a capture on %s",
                    stream->device->name, capture->device->name);
    struct capture_lane *lane = capture_lane_of(capture, stream);
    bool joins = !lane;
    if (joins)
        TRY(capture_join(capture, stream, &lane));
    axle_status status = add(lane, &(struct command){.kind = COMMAND_WAIT}, record);
    return joins && status != AXLE_OK ? capture_spoil(capture, status) : status;
}

static axle_status wait_for_captured(axle_stream *stream, const struct marker *marker)
{
    struct capture *capture;
    TRY(capture_enter_by_record(marker, &capture));
    if (!capture)
        return marker_refuse_captured(marker);
    axle_status status = add_wait(capture, stream, marker->node);
    capture_leave(capture);
    return status;
}

static axle_status add_awaited(struct capture *capture, struct marker *marker)
{
    TRY(capture_check(capture));
    TRY(marker_refuse_captured(marker));
    return graph_add_awaited(capture->graph, marker);
}

axle_status capture_wait(axle_stream *stream, struct marker *marker)
{
    if (marker->capture_id)
        return wait_for_captured(stream, marker);
    struct capture_lane *lane;
    TRY(capture_enter(stream, &lane));
    if (!lane)
        return submit_wait(stream, marker);
    axle_status status = add_awaited(lane->capture, marker);
    capture_leave(lane->capture);
    return status;
}

static axle_status add_native(struct capture_lane *lane, axle_native_fn function, void *user)
{
    struct capture *capture = lane->capture;
    TRY(device_require(capture->device, AXLE_CAPABILITY_GRAPHS,
                       "graphs of its own, so a native command cannot be captured"));
    TRY(add(lane, &(struct command){.kind = COMMAND_TURN}, 0));
    void *queue;
    axle_status status = mirror_prepare_native(&capture->mirror, &queue);
    if (status != AXLE_OK)
        return capture_spoil(capture, status);
    return native_command_lend(lane->stream, queue, &capture->lent_to, function, user);
}

axle_status capture_native(axle_stream *stream, axle_native_fn function, void *user)
{
    struct capture_lane *lane;
    TRY(capture_enter(stream, &lane));
    if (!lane)
        return native_command_run(stream, function, user);
    release_postpone(stream);
    axle_status status = add_native(lane, function, user);
    capture_leave(lane->capture);
    release_resume(stream);
    return status;
}

static axle_status alloc(struct capture_lane *lane, const axle_pool *pool, size_t size, void **out)
{
    axle_pool *graphs = lane->capture->graph->pool;
    TRY(capture_check(lane->capture));
    if (pool && pool != graphs)
        return FAIL(AXLE_ERROR_INVALID_STATE,
                    "a capturing stream allocates only from its graph's pool");
    struct captor captor = {&lane->shelf, &lane->capture->lock, &lane->capture->ended};
    return pool_alloc_captured(graphs, &captor, size, out);
}

axle_status capture_alloc(axle_stream *stream, axle_pool *pool, size_t size, void **out)
{
    struct capture_lane *lane;
    TRY(capture_enter(stream, &lane));
    if (!lane)
        return pool_alloc(pool, stream, size, out);
    struct capture *capture = lane->capture; /* which may end meanwhile, and free the lane */
    axle_status status = alloc(lane, pool, size, out);
    capture_leave(capture);
    return status;
}

static axle_status keep_free(axle_graph *graph, axle_stream *stream, void *pointer)
{
    struct late_free *late;
    TRY(late_free_prepare(stream, pointer, &late));
    list_append(&graph->kept_frees, &late->link);
    return AXLE_OK;
}

axle_status capture_free(axle_stream *stream, void *pointer)
{
    struct capture_lane *lane;
    TRY(capture_enter(stream, &lane));
    if (!lane)
        return pool_free(stream, pointer);
    axle_graph *graph = lane->capture->graph;
    axle_status status =
        pool_free_captured(stream, pointer, graph->pool, &lane->shelf, &graph->kept_blocks);
    if (status == AXLE_ERROR_NOT_FOUND)
        status = keep_free(graph, stream, pointer);
    capture_leave(lane->capture);
    return status;
}

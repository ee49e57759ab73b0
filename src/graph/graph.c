#include "graph/graph.h"

#include "base/array.h"
#include "pool/free.h"
#include "pool/lifetime.h"
#include "stream/late_free.h"
#include "stream/marker.h"
#include "stream/place.h"
#include "stream/release.h"
#include "stream/replay_order.h"
#include "stream/shared.h"
#include "stream/submit.h"

#include <inttypes.h>
#include <stdio.h>

static void destroy(struct afterwards *end)
{
    axle_graph *graph = CONTAINER_OF(end, axle_graph, end);
    axle_runtime *runtime = graph->device->runtime;
    script_destroy_parts(&graph->script);
    for (uint32_t i = 0; i < graph->launch_count; i++) {
        axle_module *module =
            graph->script.nodes[graph->launches[i]].command.launch.kernel->info.module;
        if (handle_release(module, HANDLE_MODULE))
            release_module(module);
    }
    script_finish(&graph->script);
    for (struct link *link; (link = list_pop(&graph->kept_frees));)
        afterwards_start(&CONTAINER_OF(link, struct late_free, link)->afterwards);
    pool_let_go_kept(graph->pool->pools, &graph->kept_blocks);
    pool_forget_graph(graph->pool);
    for (uint32_t i = 0; i < graph->awaited_count; i++)
        marker_unref(graph->awaited[i]);
    for (uint32_t i = 0; i < graph->lane_count; i++)
        free(graph->lane_names[i]);
    free((void *)graph->awaited);
    free((void *)graph->lane_names);
    free(graph->launches);
    handle_free(&graph->handle);
    runtime_unref(runtime);
}

axle_status graph_create(axle_device *device, axle_pool *pool, axle_graph **out)
{
    axle_pool *own_pool = NULL;
    if (!pool)
        TRY(pool_create(device, 0, 0, &own_pool));
    axle_graph *graph = malloc(sizeof *graph);
    if (graph) {
        pool = pool ? pool : own_pool;
        *graph = (axle_graph){.device = device,
                              .pool = pool,
                              .script = {.device = device, .order = &pool->replays},
                              .end = {.device = device, .run = destroy}};
        handle_init(&graph->handle, HANDLE_GRAPH, &device->handle);
        runtime_ref(device->runtime);
        pool_begin_capture(graph->pool);
        *out = graph;
    }
    if (own_pool)
        pool_unref(own_pool);
    return graph ? AXLE_OK : FAIL_NO_MEMORY("a graph");
}

axle_status graph_add_lane(axle_graph *graph, const axle_stream *stream)
{
    MAKE_ROOM(graph->lane_names, graph->lane_count, "a graph's streams");
    char **name = &graph->lane_names[graph->lane_count];
    if ((*stream->label ? asprintf(name, "stream \"%s\"", stream->label)
                        : asprintf(name, "stream %" PRIu64, stream->id)) < 0)
        return FAIL_NO_MEMORY("a graph's streams");
    graph->lane_count++;
    return AXLE_OK;
}

void graph_drop_last_lane(axle_graph *graph)
{
    free(graph->lane_names[--graph->lane_count]);
}

static axle_status check_size(const axle_graph *graph)
{
    if (graph->script.count + graph->awaited_count < AXLE_MAX_GRAPH_COMMANDS)
        return AXLE_OK;
    return FAIL(AXLE_ERROR_LIMIT, "a graph takes at most %d commands", AXLE_MAX_GRAPH_COMMANDS);
}

axle_status graph_add(axle_graph *graph, const struct command *command, uint32_t lane,
                      uint32_t awaited)
{
    TRY(check_size(graph));
    if (command->kind == COMMAND_LAUNCH)
        MAKE_ROOM(graph->launches, graph->launch_count, "a graph's commands");
    TRY(script_add(&graph->script, command, lane, awaited));
    if (command->kind == COMMAND_LAUNCH) {
        graph->launches[graph->launch_count++] = graph->script.count - 1;
        ref_take(&command->launch.kernel->info.module->handle.user_refs);
    }
    graph->command_count += !command_only_orders(command);
    return AXLE_OK;
}

axle_status graph_add_awaited(axle_graph *graph, struct marker *marker)
{
    if (marker_is_complete(marker) && !marker_has_failed(marker))
        return AXLE_OK;
    TRY(check_size(graph));
    MAKE_ROOM(graph->awaited, graph->awaited_count, "a graph's commands");
    marker_ref(graph->awaited[graph->awaited_count++] = marker);
    return AXLE_OK;
}

void graph_unref(axle_graph *graph)
{
    if (!handle_release(graph, HANDLE_GRAPH))
        return;
    struct marker *last = graph->end.marker = graph->script.last_replay;
    if ((last && !place_is_passed(last->stream, last->position)) ||
        (graph->script.parts.first && !release_may_call_driver(graph->device))) {
        afterwards_start(&graph->end);
        return;
    }
    marker_unref(last);
    destroy(&graph->end);
}

static axle_status queue(axle_graph *graph, axle_stream *stream)
{
    for (uint32_t i = 0; i < graph->awaited_count; i++)
        TRY(submit_wait(stream, graph->awaited[i]));
    return replay_order_queue(stream, &graph->script);
}

axle_status graph_replay(axle_graph *graph, axle_stream *stream)
{
    TRY(stream_check_reentry(stream));
    TRY(shared_refuse_capture(stream, "replay a graph"));
    /* One of its host functions may release either before this call is over. */
    ref_take(&graph->handle.user_refs);
    release_postpone(stream);
    axle_status status = queue(graph, stream);
    release_resume(stream);
    graph_unref(graph);
    return status;
}

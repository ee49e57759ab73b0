/* Graphs: commands that are captured once and replayed many times (G1 to G5).
 *
 * While a stream is captured, its launches, copies, fills, host functions and native commands go
 * into the graph, and its records and waits order them. Another stream of the device joins by
 * waiting for an event that was recorded in the capture. A wait for an event from outside the
 * capture holds back every replay until that record is complete. */
#ifndef AXLE_GRAPH_H
#define AXLE_GRAPH_H

#include <axle/module.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of one graph, records and waits included. Past it a command gives AXLE_ERROR_LIMIT. */
#define AXLE_MAX_GRAPH_COMMANDS 1048576

typedef struct axle_capture_options {
    uint32_t struct_size, flags;
    /* Where memory that is allocated during the capture comes from; NULL for a private pool. Graphs
     * that share a pool use one another's freed blocks, so their replays run one after another, and
     * a replay may overwrite the results of a graph that was captured later. */
    axle_pool *pool;
} axle_capture_options;

/* Options may be NULL. Work that the stream has already goes on, and is no part of the graph.
 * AXLE_ERROR_INVALID_STATE: the stream is captured already, by Axle or by foreign code. */
AXLE_API axle_status axle_stream_begin_capture(axle_stream *stream,
                                               const axle_capture_options *options);

/* Ends the capture for all of its streams, and they work again. A spoiled capture, and one with a
 * stream that was not joined back, gives the first cause and no graph (G2).
 * AXLE_ERROR_INVALID_STATE, with nothing ended: the capture did not begin on this stream. */
AXLE_API axle_status axle_stream_end_capture(axle_stream *stream, axle_graph **out);

enum {
    AXLE_CAPTURE_NONE = 0,
    AXLE_CAPTURE_ACTIVE = 1,
    AXLE_CAPTURE_SPOILED = 2, /* its commands give AXLE_ERROR_INVALID_STATE until it is ended */
    AXLE_CAPTURE_FOREIGN = 3  /* by the vendor's own API (V4) */
};

typedef struct axle_capture_info {
    uint32_t struct_size;
    uint32_t state;        /* AXLE_CAPTURE_*; the rest is zero unless the capture is Axle's */
    uint64_t id;           /* of the capture: the same for all of its streams, and never reused */
    uint32_t launch_count; /* so far, on all of its streams: the index that the next one gets */
    uint32_t reserved;
} axle_capture_info;

AXLE_API axle_status axle_stream_get_capture(axle_stream *stream, axle_capture_info *out);

/* Queues the graph's commands, on any stream of its device. Replays of one graph run in the order
 * of these calls, each after the last has ended (G3).
 * AXLE_ERROR_INVALID_STATE: the stream is captured; graphs do not nest. */
AXLE_API axle_status axle_stream_replay(axle_stream *stream, axle_graph *graph);

AXLE_API axle_status axle_graph_retain(axle_graph *graph);

/* Never waits. Replays that are already queued still run (S4). Memory that was allocated during the
 * capture and not freed stays allocated until it is. */
AXLE_API void axle_graph_release(axle_graph *graph);

typedef struct axle_graph_info {
    uint32_t struct_size;
    uint32_t command_count; /* without records and waits */
    uint32_t launch_count;
    /* The vendor's graphs that a replay launches. It is 1 where graphs are native, unless commands
     * that no such graph can hold, such as host functions, cut it into parts. */
    uint32_t native_graph_count;
    axle_device *device;
    axle_pool *pool; /* valid as long as the graph; may be retained, and given to another capture */
} axle_graph_info;

AXLE_API axle_status axle_graph_get_info(axle_graph *graph, axle_graph_info *out);

/* Launches are numbered from 0, in the order of the calls; one of an empty grid is not captured.
 * All of these give AXLE_ERROR_NOT_FOUND for an index past the last, of a launch or an argument.
 * The kernel is valid as long as the graph. */
AXLE_API axle_status axle_graph_get_launch(axle_graph *graph, uint32_t index,
                                           axle_kernel **out_kernel, axle_launch *out_launch);

/* The grid before any change, which memory that was allocated for the launch may be sized by. */
AXLE_API axle_status axle_graph_get_captured_grid(axle_graph *graph, uint32_t index,
                                                  uint32_t out_grid[3]);

/* Copies an argument's bytes. AXLE_ERROR_INVALID_ARGUMENT: size is not the argument's. */
AXLE_API axle_status axle_graph_get_arg(axle_graph *graph, uint32_t index, uint32_t arg_index,
                                        void *out, size_t size);

/* These change a launch for the replays that are queued from now on, and not for earlier ones (G5).
 * They never wait, and check as axle_stream_launch does.
 * AXLE_ERROR_INVALID_ARGUMENT: the grid is empty, or the flags, the cluster or the number or sizes
 * of the arguments are not those that were captured.
 * AXLE_ERROR_UNSUPPORTED: the vendor's graph has native commands, and cannot change this launch. */
AXLE_API axle_status axle_graph_set_launch(axle_graph *graph, uint32_t index,
                                           const axle_launch *launch, const axle_arg *args,
                                           uint32_t count);
AXLE_API axle_status axle_graph_set_arg(axle_graph *graph, uint32_t index, uint32_t arg_index,
                                        const axle_arg *arg);

/* Writes the graph in Graphviz's language, as snprintf would: at most size bytes, the terminator
 * included, and *out_length is that of the whole text. text may be NULL if size is 0. */
AXLE_API axle_status axle_graph_write_dot(axle_graph *graph, char *text, size_t size,
                                          size_t *out_length);

#ifdef __cplusplus
}
#endif
#endif

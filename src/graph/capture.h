/* A capture's life: which streams belong to it, and how it ends (G1, G2).
 *
 * Who belongs to it and what has spoiled it lies under the device's capture_lock, which is never
 * held for long, so that a poll or a release does not wait. Its own lock is for the graph, and is
 * held during a native command, but not while an allocation waits. Its list of lanes changes only
 * under both. */
#ifndef GRAPH_CAPTURE_H
#define GRAPH_CAPTURE_H

#include "graph/graph.h"
#include "graph/mirror.h"

struct capture_lane {
    struct link link;
    struct capture *capture;
    axle_stream *stream; /* a reference */
    uint32_t index;
    uint32_t needed_end; /* the origin must come to follow its nodes before this one */
    struct shelf shelf;
};

struct capture {
    atomic_uint refs; /* one until it has ended, and one for each call that is in it */
    axle_device *device;
    uint64_t id;
    struct link link; /* in the device's list */
    const axle_stream *origin;
    atomic_bool ended;
    _Atomic axle_status spoiled;
    char *cause;
    struct list lanes;

    struct lock lock;
    _Atomic pthread_t lent_to; /* the thread that is in a native command, or 0 */
    axle_graph *graph;         /* a reference */
    _Atomic uint32_t launch_count;
    struct mirror mirror;
};

/* The pool is of the stream's device, or NULL. */
axle_status capture_begin(axle_stream *stream, axle_pool *pool);
axle_status capture_end(axle_stream *stream, axle_graph **out);
void capture_get_info(axle_stream *stream, axle_capture_info *out);

/* They lock the stream's capture, or the one that the marker was recorded in, and give NULL if
 * there is none any more. */
axle_status capture_enter(axle_stream *stream, struct capture_lane **out);
axle_status capture_enter_by_record(const struct marker *marker, struct capture **out);
void capture_leave(struct capture *capture);

/* These run between the two. The stream is of the capture's device. */
axle_status capture_check(struct capture *capture);
struct capture_lane *capture_lane_of(const struct capture *capture, const axle_stream *stream);
axle_status capture_join(struct capture *capture, axle_stream *stream, struct capture_lane **out);

/* Makes this thread's last error the cause, unless there is an earlier one. Returns status. */
axle_status capture_spoil(struct capture *capture, axle_status status);

/* They spoil the capture. The first gives AXLE_OK if the stream has left it meanwhile. */
axle_status capture_refuse_sync(axle_stream *stream);
axle_status capture_refuse_event_sync(const struct marker *marker);

#endif

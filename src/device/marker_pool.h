/* Markers, and the device's stock of them, so that a record allocates nothing. */
#ifndef DEVICE_MARKER_POOL_H
#define DEVICE_MARKER_POOL_H

#include "device/device.h"

/* One record on a stream. An event refers to its latest marker, and a wait to the one that it was
 * bound to (E1). A backend's event is reused with its marker, when the last reference is gone. */
struct marker {
    struct link link; /* among the device's spares or a stream's */
    atomic_uint refs;
    axle_device *device;
    enum marker_kind kind;
    void *event; /* the backend's */

    /* From here on it is zeroed for each use. */
    axle_stream *stream;
    uint64_t position; /* it is complete when the stream has completed this many commands */
    bool timed;
    bool captured;       /* by foreign code: it has no position, and only streams can wait for it */
    bool orders_only;    /* it carries no failure */
    bool is_cover;       /* Axle made it, only to learn that the stream has got there */
    uint32_t node;       /* in a capture of Axle's, which gives it no position either */
    uint64_t capture_id; /* or 0 */
    uint64_t time;       /* the host's, if it is timed and has no timing event */
    _Atomic uint64_t flight_end; /* 1 + its number in the stream's flight list; 0 before that */
    _Atomic uint64_t passed_at;  /* for the stream's observer */
};

/* All is zero but device, kind, event and one reference. */
axle_status marker_pool_take(axle_device *device, enum marker_kind kind, struct marker **out);
void marker_pool_return(struct marker *marker);
void marker_pool_clear(axle_device *device);

#endif

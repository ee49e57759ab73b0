/* Events: points in a stream that the host or other streams wait for. */
#ifndef AXLE_EVENT_H
#define AXLE_EVENT_H

#include <axle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    AXLE_EVENT_TIMING = 1
};

/* A new event is complete (E2). */
AXLE_API axle_status axle_event_create(axle_device *device, uint32_t flags, axle_event **out);
AXLE_API axle_status axle_event_retain(axle_event *event);

/* Never waits, and changes nothing that is queued (S4). */
AXLE_API void axle_event_release(axle_event *event);

typedef struct axle_event_info {
    uint32_t struct_size, flags; /* AXLE_EVENT_*, as it was created */
    axle_device *device;
} axle_event_info;

AXLE_API axle_status axle_event_get_info(axle_event *event, axle_event_info *out);

/* Waits for the record that is current at the call (E1), and gives the failure, if any, that its
 * stream had by then (S6). AXLE_NOT_READY: the time ran out.
 * AXLE_ERROR_WOULD_DEADLOCK: called from a host function that the record is queued behind. */
AXLE_API axle_status axle_event_sync(axle_event *event, uint64_t timeout_ns);

/* The device's time from start to end, which may be negative. AXLE_NOT_READY until both are
 * complete (E4). AXLE_ERROR_INVALID_ARGUMENT: they are not two timing events of one device.
 * AXLE_ERROR_INVALID_STATE: one was never recorded. */
AXLE_API axle_status axle_event_elapsed(axle_event *start, axle_event *end, int64_t *out_ns);

#ifdef __cplusplus
}
#endif
#endif

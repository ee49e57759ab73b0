/* Waiting on the host for a stream, a marker or a device. */
#ifndef STREAM_SYNC_H
#define STREAM_SYNC_H

#include "stream/stream.h"

axle_status sync_stream(axle_stream *stream, uint64_t deadline);

/* The caller holds references to the marker and its runtime. */
axle_status sync_marker(struct marker *marker, uint64_t deadline);

axle_status sync_device(axle_device *device, uint64_t deadline);

#endif

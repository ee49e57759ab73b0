/* What follows the user's last release (S4). An object with no work left is destroyed at once, on
 * the caller's thread; any other by a worker, later. Neither way allocates or waits. */
#ifndef STREAM_RELEASE_H
#define STREAM_RELEASE_H

#include <axle/base.h>

void release_stream(axle_stream *stream);
void release_module(axle_module *module);

#endif

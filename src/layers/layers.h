/* The layers that a runtime may have between its entry points and their work. */
#ifndef LAYERS_LAYERS_H
#define LAYERS_LAYERS_H

#include "stream/operation.h"

/* Starts those that the options or the environment ask for. The runtime has no device yet. */
axle_status layers_start(axle_runtime *runtime, const axle_runtime_options *options);

/* At the user's last release of the runtime, while its log still has the callback. */
void layers_note_release(axle_runtime *runtime);

axle_status layers_run(perform_fn perform, const struct operation *operation);

/* Performs the operation with these fields. With no layer on, the compiler sees all of its uses and
 * never builds it, so this costs one branch. */
#define RUN(of_device, perform, ...)                                                    \
    (device_has_layers(of_device)                                                       \
         ? layers_run(perform, &(struct operation){__VA_ARGS__, .device = (of_device)}) \
         : perform(&(struct operation){__VA_ARGS__, .device = (of_device)}))

#define RUN_ON(on, perform, ...) RUN((on)->device, perform, __VA_ARGS__, .stream = (on))

/* A launch, copy, fill or host function, on its way to the graph or the stream. */
axle_status layers_submit(axle_stream *stream, const struct command *command);

#endif

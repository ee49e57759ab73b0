/* The layers that a runtime may have between its entry points and their work. */
#ifndef LAYERS_LAYERS_H
#define LAYERS_LAYERS_H

#include "layers/operation.h"

/* Starts those that the options or the environment ask for. The runtime has no device yet. */
axle_status layers_start(axle_runtime *runtime, const axle_runtime_options *options);

/* At the user's last release of the runtime, while its log still has the callback. */
void layers_note_release(axle_runtime *runtime);

axle_status layers_run(perform_fn perform, const struct operation *operation);

/* With no layer on, the operation is never built, and this costs one branch. */
__attribute__((always_inline)) static inline axle_status run_operation(perform_fn perform,
                                                                       struct operation operation)
{
    if (!device_has_layers(operation.device))
        return perform(&operation);
    struct operation in_memory = operation;
    return layers_run(perform, &in_memory);
}

#define RUN(perform, ...) run_operation(perform, (struct operation){__VA_ARGS__})

/* The same, for an operation on a stream, whose device it is then of. */
#define RUN_ON(on, perform, ...) RUN(perform, __VA_ARGS__, .device = (on)->device, .stream = (on))

/* A launch, copy, fill or host function, on its way to the graph or the stream. */
axle_status layers_submit(axle_stream *stream, const struct command *command);

#endif

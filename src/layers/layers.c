#include "layers/layers.h"

#include "graph/capture_commands.h"

static void finish(axle_runtime *runtime)
{
    (void)runtime;
}

axle_status layers_start(axle_runtime *runtime, const axle_runtime_options *options)
{
    (void)options;
    runtime->finish_layers = finish;
    runtime->has_layers = false;
    return AXLE_OK;
}

void layers_note_release(axle_runtime *runtime)
{
    (void)runtime;
}

axle_status layers_run(perform_fn perform, const struct operation *operation)
{
    axle_runtime *runtime = operation->device->runtime;
    runtime_ref(runtime);
    if (operation->stream)
        stream_ref(operation->stream);
    axle_status status = perform(operation);
    if (operation->stream)
        stream_unref(operation->stream);
    runtime_unref(runtime);
    return status;
}

static axle_status submit(const struct operation *operation)
{
    return capture_or_submit(operation->stream, operation->command);
}

axle_status layers_submit(axle_stream *stream, const struct command *command)
{
    return RUN_ON(stream, submit, OPERATION_COMMAND, .command = command);
}

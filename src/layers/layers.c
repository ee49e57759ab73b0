#include "layers/layers.h"

#include "check/check.h"
#include "graph/capture_commands.h"

static void finish(axle_runtime *runtime)
{
    if (runtime->checker)
        check_finish(runtime->checker);
}

axle_status layers_start(axle_runtime *runtime, const axle_runtime_options *options)
{
    runtime->finish_layers = finish;
    TRY(check_start(runtime, options->flags));
    runtime->has_layers = runtime->checker != NULL;
    return AXLE_OK;
}

void layers_note_release(axle_runtime *runtime)
{
    if (runtime->checker)
        check_report_leaks(runtime->checker);
}

static axle_status run_checked(perform_fn perform, const struct operation *operation)
{
    return perform(operation);
}

axle_status layers_run(perform_fn perform, const struct operation *operation)
{
    axle_runtime *runtime = operation->device->runtime;
    runtime_ref(runtime);
    if (operation->stream)
        stream_ref(operation->stream);
    axle_status status = runtime->checker
                             ? check_run(runtime->checker, run_checked, perform, operation)
                             : run_checked(perform, operation);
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

#include "layers/layers.h"

#include "check/check.h"
#include "graph/capture_commands.h"
#include "trace/calls.h"

static void finish(axle_runtime *runtime)
{
    if (runtime->checker)
        check_finish(runtime->checker);
    if (runtime->tracer)
        tracer_finish(runtime->tracer);
}

axle_status layers_start(axle_runtime *runtime, const axle_runtime_options *options)
{
    runtime->finish_layers = finish;
    TRY(check_start(runtime, options->flags));
    TRY(tracer_start(runtime, options));
    runtime->has_layers = runtime->checker || runtime->tracer;
    return AXLE_OK;
}

void layers_note_release(axle_runtime *runtime)
{
    if (runtime->checker)
        check_report_leaks(runtime->checker);
    if (runtime->tracer)
        tracer_note_release(runtime->tracer);
}

static axle_status run_traced(perform_fn perform, const struct operation *operation)
{
    struct tracer *tracer = operation->device->runtime->tracer;
    return tracer ? trace_call(tracer, perform, operation) : perform(operation);
}

static axle_status run_checked(struct checker *checker, perform_fn perform,
                               const struct operation *operation)
{
    if (operation->stream)
        stream_ref(operation->stream);
    axle_status status = check_run(checker, run_traced, perform, operation);
    if (operation->stream)
        stream_unref(operation->stream);
    return status;
}

axle_status layers_run(perform_fn perform, const struct operation *operation)
{
    axle_runtime *runtime = operation->device->runtime;
    runtime_ref(runtime);
    axle_status status = runtime->checker ? run_checked(runtime->checker, perform, operation)
                                          : run_traced(perform, operation);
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

/* The entry points for launches. */
#include "api/launch_check.h"
#include "layers/layers.h"
#include "stream/direct.h"
#include "stream/execute.h"

__attribute__((noinline)) static axle_status submit_command(axle_stream *stream,
                                                            const axle_kernel *kernel,
                                                            const axle_launch *shape,
                                                            const axle_arg *args, uint32_t count)
{
    struct command command;
    command.kind = COMMAND_LAUNCH;
    command.launch = (struct launch){kernel, args, count, *shape};
    return layers_submit(stream, &command);
}

__attribute__((always_inline)) static inline axle_status
submit(axle_stream *stream, const axle_kernel *kernel, const axle_launch *shape,
       const axle_arg *args, uint32_t count)
{
    uint64_t position = device_has_layers(stream->device) ? 0 : direct_begin(stream, false);
    if (position) {
        axle_status status = execute_launch(stream->queue, kernel, shape, args, count);
        direct_end(stream, position, status);
        if (__builtin_expect(status == AXLE_OK, 1))
            return AXLE_OK;
        status = execute_launch_failed(kernel, status);
        if (direct_is_final(status))
            return status;
    }
    return submit_command(stream, kernel, shape, args, count);
}

__attribute__((noinline)) static axle_status check_and_submit(axle_stream *stream,
                                                              const axle_kernel *kernel,
                                                              const axle_launch *launch,
                                                              const axle_arg *args, uint32_t count)
{
    axle_launch shape;
    TRY(launch_check(kernel, launch, args, count, &shape));
    if (launch_is_empty(&shape))
        return AXLE_OK;
    return submit(stream, kernel, &shape, args, count);
}

axle_status axle_stream_launch(axle_stream *stream, axle_kernel *kernel, const axle_launch *launch,
                               const axle_arg *args, uint32_t count)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE_HANDLE(kernel, HANDLE_KERNEL);
    REQUIRE(launch);
    TRY(device_check_same(kernel->device, "the kernel", stream->device, "the stream"));
    if (__builtin_expect(usual_launch_includes(&kernel->usual, launch, args, count), 1))
        return submit(stream, kernel, launch, args, count);
    return check_and_submit(stream, kernel, launch, args, count);
}

axle_status axle_kernel_resident_groups(axle_kernel *kernel, const axle_launch *launch,
                                        uint32_t *out)
{
    REQUIRE_HANDLE(kernel, HANDLE_KERNEL);
    REQUIRE(launch);
    REQUIRE(out);
    if (!device_is_native(kernel->device, AXLE_CAPABILITY_CLUSTERS))
        TRY(device_require(kernel->device, AXLE_CAPABILITY_COOPERATIVE_LAUNCH,
                           "cooperative launches or clusters"));
    return launch_count_resident(kernel, launch, out);
}

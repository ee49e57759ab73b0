/* The entry points for a stream's life, and for host functions. */
#include "base/error.h"
#include "base/sized.h"
#include "check/check.h"
#include "graph/capture.h"
#include "layers/layers.h"
#include "stream/release.h"
#include "stream/sync.h"

static axle_status create(axle_device *device, const axle_stream_options *options,
                          void *const *native, axle_stream **out)
{
    REQUIRE(out);
    axle_stream_options ours = {0};
    if (options)
        TRY(SIZED_READ(&ours, options, axle_stream_options, label));
    TRY(check_flags(ours.flags, 0, "flags"));
    TRY(check_flags(ours.reserved, 0, "reserved"));
    if (ours.priority < AXLE_PRIORITY_LOW || ours.priority > AXLE_PRIORITY_HIGH)
        return FAIL(AXLE_ERROR_UNSUPPORTED,
                    "priority %d is unknown; use AXLE_PRIORITY_LOW, _NORMAL or _HIGH",
                    ours.priority);
    TRY(stream_create(device, &ours, native, out));
    return check_note_held(*out, HANDLE_STREAM);
}

axle_status axle_stream_create(axle_device *device, const axle_stream_options *options,
                               axle_stream **out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    return create(device, options, NULL, out);
}

axle_status axle_stream_adopt(axle_device *device, void *native_stream,
                              const axle_stream_options *options, axle_stream **out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    TRY(device_require(device, AXLE_CAPABILITY_NATIVE_HANDLES, "native handles"));
    return create(device, options, &native_stream, out);
}

axle_status axle_stream_retain(axle_stream *stream)
{
    TRY(handle_retain(stream, HANDLE_STREAM, "stream"));
    return check_note_held(stream, HANDLE_STREAM);
}

void axle_stream_release(axle_stream *stream)
{
    if (check_allows_release(stream, HANDLE_STREAM) && handle_release(stream, HANDLE_STREAM))
        release_stream(stream);
}

axle_status axle_stream_get_info(axle_stream *stream, axle_stream_info *out)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE(out);
    axle_stream_info info = {
        .priority = stream->priority, .device = stream->device, .label = stream->label};
    return SIZED_WRITE(out, &info, axle_stream_info, label);
}

static inline axle_status await(const struct operation *operation)
{
    if (stream_is_capturing(operation->stream))
        TRY(capture_refuse_sync(operation->stream));
    return sync_stream(operation->stream, deadline_after(operation->timeout));
}

axle_status axle_stream_sync(axle_stream *stream, uint64_t timeout_ns)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    return RUN_ON(stream, await, OPERATION_SYNC_STREAM, .timeout = timeout_ns);
}

axle_status axle_stream_call(axle_stream *stream, axle_host_fn function, void *user)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE(function);
    struct command command = {.kind = COMMAND_CALL, .call = {function, user}};
    return layers_submit(stream, &command);
}

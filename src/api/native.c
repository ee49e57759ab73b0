/* The entry points of axle/native.h, but for adopting a stream. */
#include "base/error.h"
#include "base/sized.h"
#include "graph/capture_commands.h"
#include "layers/layers.h"
#include "stream/native_command.h"
#include "stream/shared.h"

static axle_status require_handles(const axle_device *device)
{
    return device_require(device, AXLE_CAPABILITY_NATIVE_HANDLES, "native handles");
}

axle_status axle_device_get_native(axle_device *device, axle_native_device *out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(out);
    TRY(require_handles(device));
    TRY(device_open(device));
    union {
        axle_native_device native;
        char room[DESCRIPTION_ROOM];
    } theirs = {.room = {0}};
    theirs.native.struct_size = sizeof theirs.native;
    TRY(DEVICE_CALL(device, "give its handles", device_native, &theirs.native));
    if (!theirs.native.api)
        theirs.native.api = "";
    return SIZED_WRITE(out, &theirs.native, axle_native_device, context);
}

static axle_status call(const struct operation *operation)
{
    axle_stream *stream = operation->stream;
    return stream_is_capturing(stream)
               ? capture_native(stream, operation->function, operation->user)
               : native_command_run(stream, operation->function, operation->user);
}

axle_status axle_stream_call_native(axle_stream *stream, axle_native_fn function, void *user)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE(function);
    TRY(require_handles(stream->device));
    return RUN_ON(stream, call, OPERATION_NATIVE, .function = function, .user = user);
}

axle_status axle_stream_get_native(axle_stream *stream, void **out)
{
    REQUIRE_HANDLE(stream, HANDLE_STREAM);
    REQUIRE(out);
    TRY(require_handles(stream->device));
    if (stream_is_capturing(stream))
        return FAIL(AXLE_ERROR_INVALID_STATE,
                    "work on the stream's handle would miss its capture; use a native command");
    return shared_hand_out(stream, out);
}

/* The handshake, and deleters in a stream's order. */
#include "common/fail.h"
#include "devices.h"

#include <axle/axle.h>

#include <inttypes.h>

/* Both vendors keep 1 and 2 from being handles. */
enum {
    CUDA_LEGACY_STREAM = 1,
    CUDA_THREAD_STREAM = 2
};

static axle_status is_captured(axle_stream *stream, bool *out)
{
    axle_capture_info info = {.struct_size = sizeof info};
    TRY(axle_stream_get_capture(stream, &info));
    *out = info.state != AXLE_CAPTURE_NONE;
    return AXLE_OK;
}

static axle_status delete_versioned(void *user, axle_status stream_status)
{
    (void)stream_status;
    DLManagedTensorVersioned *managed = user;
    if (managed->deleter)
        managed->deleter(managed);
    return AXLE_OK;
}

static axle_status delete_legacy(void *user, axle_status stream_status)
{
    (void)stream_status;
    DLManagedTensor *managed = user;
    if (managed->deleter)
        managed->deleter(managed);
    return AXLE_OK;
}

static axle_status delete_later(axle_stream *stream, axle_host_fn delete_now, void *managed)
{
    REQUIRE(managed);
    bool captured;
    TRY(is_captured(stream, &captured));
    if (captured)
        return FAIL(AXLE_ERROR_INVALID_STATE, "a tensor cannot be deleted in a capture");
    return axle_stream_call(stream, delete_now, managed);
}

axle_status axle_dlpack_delete(axle_stream *stream, DLManagedTensorVersioned *managed)
{
    return delete_later(stream, delete_versioned, managed);
}

axle_status axle_dlpack_delete_legacy(axle_stream *stream, DLManagedTensor *managed)
{
    return delete_later(stream, delete_legacy, managed);
}

struct question {
    axle_dlpack_ask_fn ask;
    void *user;
    DLDeviceType type;
};

static axle_status ask_with_handle(void *user, void *native_stream)
{
    const struct question *question = user;
    bool legacy = question->type == kDLCUDA && !native_stream;
    return question->ask(question->user, legacy ? CUDA_LEGACY_STREAM : (intptr_t)native_stream);
}

axle_status axle_dlpack_name_stream(axle_stream *stream, int32_t type, axle_dlpack_ask_fn ask,
                                    void *user)
{
    REQUIRE(ask);
    axle_stream_info info = {.struct_size = sizeof info};
    uint32_t kind;
    bool host, captured;
    TRY(axle_stream_get_info(stream, &info));
    TRY(kind_of_type(type, &kind, &host));
    TRY(is_captured(stream, &captured));
    if (host || type == kDLOneAPI) /* whose streams are SYCL's objects */
        return ask(user, AXLE_DLPACK_NO_STREAM);
    if (captured)
        return ask(user, AXLE_DLPACK_NO_SYNC);
    if (type == kDLExtDev)
        return ask(user, (intptr_t)stream);
    struct question question = {.ask = ask, .user = user};
    TRY(type_of_device(info.device, &question.type));
    if (question.type != (type == kDLROCM ? kDLROCM : kDLCUDA))
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                    "a tensor of DLPack's device type %d knows no stream of another vendor's",
                    type);
    return axle_stream_call_native(stream, ask_with_handle, &question);
}

static axle_status refuse_number(int64_t number, DLDeviceType type)
{
    return FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                "stream is %" PRId64 ", which DLPack does not allow on its device type %d", number,
                type);
}

static axle_status open_vendors(axle_device *device, DLDeviceType type, int64_t number,
                                axle_stream **out)
{
    if (number == AXLE_DLPACK_NO_STREAM || number == (type == kDLCUDA ? CUDA_LEGACY_STREAM : 0))
        return axle_stream_adopt(device, NULL, NULL, out);
    if (number > CUDA_THREAD_STREAM)
        return axle_stream_adopt(device, (void *)(intptr_t)number, NULL, out);
    if (type != kDLCUDA || number != CUDA_THREAD_STREAM)
        return refuse_number(number, type);
    *out = NULL; /* it cannot be adopted */
    return AXLE_OK;
}

axle_status axle_dlpack_open_stream(axle_device *device, int64_t number, axle_stream **out)
{
    REQUIRE(out);
    DLDeviceType type;
    TRY(type_of_device(device, &type));
    if (number != AXLE_DLPACK_NO_SYNC && (type == kDLCUDA || type == kDLROCM))
        return open_vendors(device, type, number, out);
    axle_stream *stream = NULL;
    if (number != AXLE_DLPACK_NO_SYNC && number != AXLE_DLPACK_NO_STREAM) {
        if (type != kDLExtDev || number <= CUDA_THREAD_STREAM)
            return refuse_number(number, type);
        stream = (axle_stream *)(intptr_t)number;
        TRY(axle_stream_retain(stream));
    }
    *out = stream;
    return AXLE_OK;
}

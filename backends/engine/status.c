/* From the vendor's codes to Axle's statuses. */
#include "engine.h"

static const struct meaning {
    vendor_result first, last;
    axle_status status;
    const char *hint;
} meanings[] = {
#define MEANS(code, status, hint)                           \
    {                                                       \
        CODE_##code, CODE_##code, AXLE_ERROR_##status, hint \
    }
    MEANS(INVALID_VALUE, INVALID_ARGUMENT, NULL),
    MEANS(OUT_OF_MEMORY, OUT_OF_MEMORY, NULL),
    MEANS(NOT_INITIALIZED, BACKEND, "a driver does not work in a forked child"),
    MEANS(SHUT_DOWN, INVALID_STATE, "the driver is shutting down"),
    MEANS(INVALID_CONFIGURATION, LIMIT, NULL),
    MEANS(STUB_LIBRARY, NOT_FOUND, "the driver's library is the toolkit's stub"),
    MEANS(INSUFFICIENT_DRIVER, NOT_FOUND, "there is no driver, or it is older than the runtime"),
    MEANS(NO_DEVICE, NOT_FOUND, "there is no device"),
    MEANS(INVALID_IMAGE, BAD_IMAGE, NULL),
    MEANS(NO_BINARY, UNSUPPORTED, "the image is for another architecture"),
    MEANS(ECC_UNCORRECTABLE, DEVICE_LOST, NULL),
    MEANS(PEER_UNSUPPORTED, UNSUPPORTED, NULL),
    MEANS(INVALID_PTX, BAD_IMAGE, NULL),
    MEANS(LINK_UNCORRECTABLE, DEVICE_LOST, NULL),
    MEANS(NO_JIT, UNSUPPORTED, NULL),
    MEANS(PTX_TOO_NEW, UNSUPPORTED, "the image's compiler is newer than the driver"),
    MEANS(CONTAINED, DEVICE_LOST, NULL),
    MEANS(INVALID_SOURCE, BAD_IMAGE, NULL),
    MEANS(UNRESOLVED_SYMBOL, BAD_IMAGE, NULL),
    MEANS(IMAGE_INIT_FAILED, BAD_IMAGE, NULL),
    MEANS(INVALID_HANDLE, INVALID_ARGUMENT, NULL),
    MEANS(NOT_FOUND, NOT_FOUND, NULL),
    MEANS(ILLEGAL_ADDRESS, DEVICE_LOST, NULL),
    MEANS(OUT_OF_RESOURCES, LIMIT, NULL),
    MEANS(TIMEOUT, DEVICE_LOST, NULL),
    MEANS(CONTEXT_DESTROYED, DEVICE_LOST, "the device may have been reset"),
    MEANS(ASSERT, DEVICE_LOST, NULL),
    MEANS(TOO_MANY_PEERS, LIMIT, NULL),
    MEANS(ALREADY_REGISTERED, INVALID_ARGUMENT, NULL),
    {CODE_STACK_ERROR, CODE_LAUNCH_FAILED, AXLE_ERROR_DEVICE_LOST, NULL},
    MEANS(COOPERATIVE_TOO_LARGE, LIMIT, NULL),
    MEANS(TENSOR_MEMORY_LEAK, DEVICE_LOST, NULL),
    MEANS(NOT_SUPPORTED, UNSUPPORTED, NULL),
    MEANS(CLIENT_TERMINATED, DEVICE_LOST, NULL),
    {CODE_CAPTURE_UNSUPPORTED, CODE_CAPTURE_WRONG_THREAD, AXLE_ERROR_INVALID_STATE, NULL},
    MEANS(EXTERNAL_DEVICE, DEVICE_LOST, NULL),
    MEANS(INVALID_CLUSTER, LIMIT, NULL),
#undef MEANS
};

static struct meaning meaning_of(vendor_result code)
{
    for (size_t i = 0; i < sizeof meanings / sizeof meanings[0]; i++)
        if (meanings[i].first <= code && code <= meanings[i].last)
            return meanings[i];
    return (struct meaning){.status = AXLE_ERROR_BACKEND};
}

vendor_result engine_tolerate(vendor_result code)
{
    if (code != CODE_SUCCESS && HAS(GetLastError) &&
        (!HAS(PeekAtLastError) || engine_calls.PeekAtLastError() == code))
        engine_calls.GetLastError();
    return code;
}

axle_status axle_engine_failure(enum axle_call call, vendor_result code)
{
    const char *name = NULL;
    engine_tolerate(code);
    if (HAS(NameOfError))
        name = engine_calls.NameOfError(code);
    else if (HAS(GetErrorName) && engine_calls.GetErrorName(code, &name) != CODE_SUCCESS)
        name = NULL;
    struct meaning meaning = meaning_of(code);
    return FAIL(meaning.status, "%s gave %s (%d)%s%s", bound_name(call), name ? name : "an error",
                code, meaning.hint ? ": " : "", meaning.hint ? meaning.hint : "");
}

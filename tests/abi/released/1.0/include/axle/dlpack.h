/* DLPack: tensors that libraries lend one another without a copy. Link libaxle-dlpack.
 *
 * This header needs no dlpack.h, and goes with any. Device types are its DLDeviceType. */
#ifndef AXLE_DLPACK_H
#define AXLE_DLPACK_H

#include <axle/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

struct DLManagedTensor;
struct DLManagedTensorVersioned;

#define AXLE_TENSOR_MAX_DIMS 64

/* As DLDataType. */
typedef struct axle_dtype {
    uint8_t code, bits;
    uint16_t lanes;
} axle_dtype;

/* Of an AXLE_TYPE_*. All zeros for AXLE_TYPE_OTHER, and for one that this library does not know. */
AXLE_API axle_dtype axle_dlpack_dtype(uint32_t type);

enum {
    AXLE_TENSOR_READ_ONLY = 1,
    AXLE_TENSOR_COPIED = 2, /* the producer made it for this consumer alone */
    AXLE_TENSOR_PADDED = 4  /* an element of less than 8 bits takes a whole byte */
};

typedef struct axle_tensor {
    uint32_t struct_size, flags;
    axle_device *device; /* NULL for host memory, as in copies */
    void *data;          /* the first element */
    uint32_t kind;       /* AXLE_MEMORY_* */
    axle_dtype dtype;
    uint32_t ndim, reserved;
    const int64_t *shape;
    const int64_t *strides; /* in elements; NULL for packed rows */
} axle_tensor;

/* What DLPack calls memory of that kind on the device, which may be NULL. For kDLExtDev the id is
 * the index for axle_device_at, so this starts every backend. */
AXLE_API axle_status axle_dlpack_get_device(axle_device *device, uint32_t kind, int32_t *out_type,
                                            int32_t *out_id);

/* The other way. *out is NULL for host memory. AXLE_ERROR_NOT_FOUND: the runtime has no such
 * device. AXLE_ERROR_UNSUPPORTED: tensors of that type have no address, as with kDLOpenCL. */
AXLE_API axle_status axle_dlpack_find_device(axle_runtime *runtime, int32_t type, int32_t id,
                                             axle_device **out);

/* Lends a tensor. Its shape and strides are copied, and its runtime is retained. The consumer's
 * call of the deleter, on any thread, calls release(user) unless that is NULL. A failure does not.
 * AXLE_ERROR_UNSUPPORTED: the legacy struct cannot say that a tensor is read-only or padded. */
typedef void (*axle_release_fn)(void *user);
AXLE_API axle_status axle_dlpack_export(const axle_tensor *tensor, axle_release_fn release,
                                        void *user, struct DLManagedTensorVersioned **out);
AXLE_API axle_status axle_dlpack_export_legacy(const axle_tensor *tensor, axle_release_fn release,
                                               void *user, struct DLManagedTensor **out);

/* Describes a tensor that is in host memory or on the device, which may be NULL. The result is
 * valid until the deleter is called, and that stays the caller's duty, after a failure too.
 * AXLE_ERROR_LIMIT: it has more than AXLE_TENSOR_MAX_DIMS axes.
 * AXLE_ERROR_UNSUPPORTED: it is of another major version, or has an unknown flag.
 * AXLE_ERROR_INVALID_ARGUMENT: it is on another device, or its sizes are negative or overflow; or
 * it is on kDLExtDev or kDLOneAPI, and not within memory that this runtime allocated there. */
AXLE_API axle_status axle_dlpack_import(axle_device *device,
                                        const struct DLManagedTensorVersioned *managed,
                                        axle_tensor *out);
AXLE_API axle_status axle_dlpack_import_legacy(axle_device *device,
                                               const struct DLManagedTensor *managed,
                                               axle_tensor *out);

/* Calls the deleter from a host function, so after the work that the stream has, even if that
 * fails. After a refusal the tensor is still the caller's.
 * AXLE_ERROR_INVALID_STATE: the stream is captured, and each replay would call the deleter. */
AXLE_API axle_status axle_dlpack_delete(axle_stream *stream,
                                        struct DLManagedTensorVersioned *managed);
AXLE_API axle_status axle_dlpack_delete_legacy(axle_stream *stream,
                                               struct DLManagedTensor *managed);

/* The handshake: a consumer names its stream by a number, the `stream` of Python's __dlpack__, and
 * the producer makes that stream wait for the work that the tensor still has. */
#define AXLE_DLPACK_NO_SYNC INT64_C(-1)
#define AXLE_DLPACK_NO_STREAM INT64_MIN /* Python's None */

/* For the consumer of a tensor of that device type. Runs the function once, on this thread, with
 * the stream's number, and returns its result. The number is valid only meanwhile, and the stream
 * does not become shared (V3). For CUDA and ROCm this is a native command (V2), and for kDLExtDev
 * the number is the axle_stream's address. A captured stream's is AXLE_DLPACK_NO_SYNC.
 * AXLE_ERROR_INVALID_ARGUMENT: the stream is another vendor's. */
typedef axle_status (*axle_dlpack_ask_fn)(void *user, int64_t number);
AXLE_API axle_status axle_dlpack_name_stream(axle_stream *stream, int32_t type,
                                             axle_dlpack_ask_fn ask, void *user);

/* For a producer: a reference to the stream that the number names, to queue a wait on. It is NULL
 * if there is none; then wait on the host, unless the number is AXLE_DLPACK_NO_SYNC. A vendor's
 * stream is adopted, so its release waits for that wait (V3). AXLE_ERROR_INVALID_ARGUMENT: the
 * number is not allowed on this device. */
AXLE_API axle_status axle_dlpack_open_stream(axle_device *device, int64_t number,
                                             axle_stream **out);

#ifdef __cplusplus
}
#endif
#endif

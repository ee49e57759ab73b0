/* Living with a vendor's own API: its handles, its streams and its libraries (V1 to V4).
 *
 * All of these give AXLE_ERROR_UNSUPPORTED on a device without AXLE_CAPABILITY_NATIVE_HANDLES.
 * Memory needs none of them: any pointer that the vendor's API allocated works as it is (V1). */
#ifndef AXLE_NATIVE_H
#define AXLE_NATIVE_H

#include <axle/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Valid as long as the device. The ordinal is its index, unless the backend skipped an earlier one.
 */
typedef struct axle_native_device {
    uint32_t struct_size;
    int32_t ordinal; /* the vendor's number for it, as cudaSetDevice takes; -1 if there is none */
    const char *api; /* whose handles these and the streams' are: "cuda", "hip", "opencl", ... */
    void *device;    /* NULL where the ordinal is all there is */
    void *context;   /* such as a CUcontext; NULL if the API has none */
} axle_native_device;

/* This makes the context if there is none yet, which takes device memory. */
AXLE_API axle_status axle_device_get_native(axle_device *device, axle_native_device *out);

/* Queues the vendor's work on native_stream, which it must not keep or begin to capture. */
typedef axle_status (*axle_native_fn)(void *user, void *native_stream);

/* Runs the function once, on this thread, with the device's context current. It first waits until
 * the driver has all that the stream holds, but not until that is complete (V2). The function's
 * result is returned, AXLE_NOT_READY as AXLE_ERROR_INVALID_STATE, and does not stick. On a stream
 * that has failed it does not run, and that failure is returned.
 * AXLE_ERROR_WOULD_DEADLOCK: called from a host function on this stream. Inside the function, a
 * sync of the stream or a call that would queue on it gives that too. */
AXLE_API axle_status axle_stream_call_native(axle_stream *stream, axle_native_fn function,
                                             void *user);

/* The next two make a stream *shared*: foreign code may queue on it at any time, and syncs and host
 * functions wait for that work too. Axle holds nothing back there, so a call that the driver cannot
 * take returns only when it has been carried out: a host function, and a copy or a wait that
 * involves another vendor (V3).
 *
 * While foreign code captures a shared stream, launches, fills, copies, records, waits and native
 * commands go into its graph, and the rest gives AXLE_ERROR_INVALID_STATE (V4). That graph keeps no
 * module alive. */

/* Wraps a vendor's stream of this device; NULL is its default one, if any. The handle stays the
 * caller's, and Axle never touches it once the last release has returned. That release may wait,
 * and one made during another call on the stream takes effect when that call returns.
 * The options' priority is only reported.
 * AXLE_ERROR_INVALID_ARGUMENT: it means another stream on each thread, or the driver says that it
 * is another device's. */
AXLE_API axle_status axle_stream_adopt(axle_device *device, void *native_stream,
                                       const axle_stream_options *options, axle_stream **out);

/* Waits until the driver has all that the stream holds. The handle is valid until the stream's last
 * release. AXLE_ERROR_WOULD_DEADLOCK: called from a host function on this stream. */
AXLE_API axle_status axle_stream_get_native(axle_stream *stream, void **out);

#ifdef __cplusplus
}
#endif
#endif

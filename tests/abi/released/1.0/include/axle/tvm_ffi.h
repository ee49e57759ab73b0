/* Kernels as global functions of TVM FFI. Link libaxle-tvm-ffi.
 *
 * The function takes the kernel's arguments, then grid_args sizes of the grid, and last, if the
 * caller wishes, a stream. It returns None. */
#ifndef AXLE_TVM_FFI_H
#define AXLE_TVM_FFI_H

#include <axle/triton.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    AXLE_TVM_REPLACE = 1,     /* a function of that name may exist */
    AXLE_TVM_AXLE_STREAMS = 2 /* a call's stream is an axle_stream, as without native handles */
};

/* Completes a call's launch from its arguments, on the calling thread. A failure is raised. */
typedef axle_status (*axle_tvm_shape_fn)(void *user, const axle_arg *args, uint32_t count,
                                         axle_launch *launch);

typedef struct axle_tvm_options {
    uint32_t struct_size, flags;
    uint32_t grid_args; /* 0 to 3: they replace the launch's grid, from x on */
    /* What tensors and the environment call the device. A type of 0 means what
     * axle_dlpack_get_device says. */
    int32_t dl_device_type, dl_device_id;
    uint32_t reserved;
    axle_tvm_shape_fn shape; /* may be NULL */
    void *user;
    void (*release_user)(void *user); /* may be NULL; called when the function is gone */
} axle_tvm_options;

/* The function keeps the kernel alive. Options may be NULL. If these fail, `user` is not released.
 * The FFI does not lock its table, so no other thread may register or look up a name meanwhile.
 * AXLE_ERROR_UNSUPPORTED: the kernel's signature is not known.
 * AXLE_ERROR_INVALID_STATE: the name is taken. */
AXLE_API axle_status axle_tvm_register(const char *name, axle_kernel *kernel,
                                       const axle_launch *launch, const axle_tvm_options *options);
AXLE_API axle_status axle_tvm_register_triton(const char *name, axle_triton_kernel *kernel,
                                              const uint32_t grid[3],
                                              const axle_tvm_options *options);

/* A vendor's stream is adopted on its first use, and kept while the device has a function. Call
 * this before destroying one that was used, once no call uses it. It may wait for it (V3). */
AXLE_API axle_status axle_tvm_forget_stream(axle_device *device, void *native_stream);

#ifdef __cplusplus
}
#endif
#endif

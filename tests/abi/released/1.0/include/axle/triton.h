/* Triton functions that axle-triton-export has compiled. Link libaxle-triton.
 *
 * A launch takes every parameter that the function declares, in order, constexprs too:
 *
 *     a pointer            AXLE_ARG_IN or AXLE_ARG_OUT; NULL stands for None
 *     a number             AXLE_ARG of a variable of its exact size
 *     a constexpr integer  AXLE_ARG of a signed integer of any size, or of a bool
 *     a constexpr float    AXLE_ARG of a float or a double
 *     any other constexpr  AXLE_ARG_IN of a string, such as "relu" or "fp16"; NULL stands for None
 */
#ifndef AXLE_TRITON_H
#define AXLE_TRITON_H

#include <axle/module.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AXLE_TRITON_MANIFEST_VERSION 1 /* the newest that this header's library reads */
#define AXLE_TRITON_MAX_MANIFEST_BYTES ((size_t)1 << 24)
#define AXLE_TRITON_MAX_PARAMS 256
#define AXLE_TRITON_MAX_VARIANTS 4096

/* All variants of one function, on one device. Immutable, so any threads may share it (K2). */
typedef struct axle_triton_kernel axle_triton_kernel;

/* This struct never grows: what is known of a file is in the manifest. */
typedef struct axle_triton_file {
    const char *name; /* "manifest.json", or a name that the manifest gives */
    const void *data;
    size_t size;
} axle_triton_file;

/* Both load the best image of each variant, and leave out the variants that have none for the
 * device. Neither the files nor the folder is needed afterwards (K3).
 * AXLE_ERROR_NOT_FOUND: the manifest or an image is missing or cannot be read.
 * AXLE_ERROR_BAD_IMAGE: one of them is damaged; the message names the field or the file.
 * AXLE_ERROR_LIMIT: the manifest is too large.
 * AXLE_ERROR_UNSUPPORTED: the manifest is of a newer version, the device runs none of the images,
 * or one that it would run needs a feature that this library lacks. */
AXLE_API axle_status axle_triton_load(axle_device *device, const axle_triton_file *files,
                                      uint32_t count, axle_triton_kernel **out);
AXLE_API axle_status axle_triton_load_folder(axle_device *device, const char *path,
                                             axle_triton_kernel **out);
AXLE_API axle_status axle_triton_retain(axle_triton_kernel *kernel);

/* Never waits. Launches that are already queued or captured still run (S4). */
AXLE_API void axle_triton_release(axle_triton_kernel *kernel);

/* Flags of an axle_param. A constexpr that is a number in any variant is an AXLE_ARG_VALUE of
 * AXLE_TYPE_BOOL, AXLE_TYPE_I64 or AXLE_TYPE_F64, with that type's size. Any other is an
 * AXLE_ARG_CONST_POINTER to AXLE_TYPE_OTHER. */
enum {
    AXLE_TRITON_PARAM_CONSTEXPR = 1 << 16,
    AXLE_TRITON_PARAM_TEXT = 1 << 17,    /* a constexpr that is a string in some variant */
    AXLE_TRITON_PARAM_OPTIONAL = 1 << 18 /* a constexpr or a pointer that is None in some variant */
};

/* The pointers live as long as the kernel. */
typedef struct axle_triton_info {
    uint32_t struct_size, param_count;
    const char *name;
    const axle_param *params; /* as the function declares them */
    axle_device *device;
    uint32_t variant_count; /* that the device has an image of */
    uint32_t reserved;
} axle_triton_info;

AXLE_API axle_status axle_triton_get_info(axle_triton_kernel *kernel, axle_triton_info *out);

/* Launches the most specialised variant that the values allow. grid counts programs, and an empty
 * one does nothing. Scratch comes from axle_stream_alloc. Besides the errors of that and of
 * axle_stream_launch:
 * AXLE_ERROR_INVALID_ARGUMENT: args miss the signature, or no variant takes these values. */
AXLE_API axle_status axle_triton_launch(axle_stream *stream, axle_triton_kernel *kernel,
                                        const uint32_t grid[3], const axle_arg *args,
                                        uint32_t count);

/* The variant that a launch with these values gets, as its index in the manifest. */
AXLE_API axle_status axle_triton_choose(axle_triton_kernel *kernel, const axle_arg *args,
                                        uint32_t count, uint32_t *out_variant);

/* As axle_graph_set_launch, for a captured axle_triton_launch. It keeps its variant and its
 * scratch. AXLE_ERROR_INVALID_ARGUMENT: that launch is another kernel's, or its variant does not
 * take these values. AXLE_ERROR_LIMIT: it has scratch, and the grid has more programs than the one
 * that was captured. */
AXLE_API axle_status axle_triton_set_launch(axle_graph *graph, uint32_t index,
                                            axle_triton_kernel *kernel, const uint32_t grid[3],
                                            const axle_arg *args, uint32_t count);

#ifdef __cplusplus
}
#endif
#endif

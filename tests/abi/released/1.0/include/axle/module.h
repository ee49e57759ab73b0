/* Modules, their kernels, and what a launch is made of. */
#ifndef AXLE_MODULE_H
#define AXLE_MODULE_H

#include <axle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AXLE_MAX_ARGS 1024
#define AXLE_MAX_IMAGES 1024
#define AXLE_MAX_IMAGE_BYTES ((size_t)1 << 31)

/* One build of a module's code. struct_size is also the stride of an array of images. */
typedef struct axle_image {
    uint32_t struct_size, flags;
    const char *format;  /* "cpu-elf", "opencl-c", ..., or "signatures" (see axle_signature) */
    const char *target;  /* "x86-64-v3"; NULL if it runs on any device that takes the format */
    const char *options; /* for the driver's compiler; may be NULL */
    const void *data;
    size_t size;
} axle_image;

/* Loads the best image that the device can run. Nothing in images is needed afterwards (K3).
 * AXLE_ERROR_UNSUPPORTED: the device runs none of them.
 * AXLE_ERROR_BAD_IMAGE: the best one is damaged or does not compile; the message has the log. */
AXLE_API axle_status axle_module_load(axle_device *device, const axle_image *images, uint32_t count,
                                      axle_module **out);
AXLE_API axle_status axle_module_retain(axle_module *module);

/* Never waits. Launches that are already queued still run (S4). */
AXLE_API void axle_module_release(axle_module *module);

/* The kernel belongs to the module, one handle a name. AXLE_ERROR_NOT_FOUND: there is none. */
AXLE_API axle_status axle_module_kernel(axle_module *module, const char *name, axle_kernel **out);

enum {
    AXLE_ARG_VALUE = 0,
    AXLE_ARG_POINTER = 1,      /* to memory that the kernel may write */
    AXLE_ARG_CONST_POINTER = 2 /* to memory that it only reads */
};

/* value points at the argument's bytes, for pointers too. This struct never grows. */
typedef struct axle_arg {
    uint32_t kind, size;
    const void *value;
} axle_arg;

/* Initialisers of an axle_arg from a variable. */
/* clang-format off */
#define AXLE_ARG(variable) {AXLE_ARG_VALUE, sizeof(variable), &(variable)}
#define AXLE_ARG_IN(pointer) {AXLE_ARG_CONST_POINTER, sizeof(void *), &(pointer)}
#define AXLE_ARG_OUT(pointer) {AXLE_ARG_POINTER, sizeof(void *), &(pointer)}
/* clang-format on */

enum {
    /* All groups run at the same time, so they may wait for one another. */
    AXLE_LAUNCH_COOPERATIVE = 1
};

/* grid counts groups; block counts a group's threads. Unused dimensions are 1. */
typedef struct axle_launch {
    uint32_t struct_size, grid[3], block[3], shared_bytes;
    uint32_t flags;
    uint32_t cluster[3]; /* groups that run side by side; each divides the grid's, and 0 is 1 */
} axle_launch;

/* Later releases may add types: take those for AXLE_TYPE_OTHER. */
enum {
    AXLE_TYPE_OTHER = 0,
    AXLE_TYPE_I8 = 1,
    AXLE_TYPE_U8 = 2,
    AXLE_TYPE_I16 = 3,
    AXLE_TYPE_U16 = 4,
    AXLE_TYPE_I32 = 5,
    AXLE_TYPE_U32 = 6,
    AXLE_TYPE_I64 = 7,
    AXLE_TYPE_U64 = 8,
    AXLE_TYPE_F32 = 9,
    AXLE_TYPE_F64 = 10,
    AXLE_TYPE_F16 = 11,
    AXLE_TYPE_BF16 = 12,
    AXLE_TYPE_BOOL = 13, /* one byte: 0 or 1 */
    AXLE_TYPE_F8_E4M3FN = 14,
    AXLE_TYPE_F8_E4M3FNUZ = 15,
    AXLE_TYPE_F8_E5M2 = 16,
    AXLE_TYPE_F8_E5M2FNUZ = 17
};

/* The upper 16 bits are left to the libraries above Axle, such as axle/triton.h. */
enum {
    AXLE_PARAM_ANY_KIND = 1 /* the driver does not tell pointers from values */
};

/* This struct never grows, so an array of them needs no stride. */
typedef struct axle_param {
    uint32_t kind;    /* AXLE_ARG_* */
    uint32_t size;    /* of the argument; 0 if it is not known */
    uint32_t type;    /* AXLE_TYPE_* of the value, or of what is pointed at */
    uint32_t flags;   /* AXLE_PARAM_* */
    const char *name; /* may be NULL, which Axle hands back as "" */
} axle_param;

/* An image of the format "signatures" is an array of these, with struct_size as its stride. It
 * describes the kernels of the other images, so that every launch is checked (K1). */
typedef struct axle_signature {
    uint32_t struct_size, param_count;
    const char *kernel;
    const axle_param *params;
} axle_signature;

/* The pointers live as long as the module. */
typedef struct axle_kernel_info {
    uint32_t struct_size, param_count;
    const char *name;
    const axle_param *params; /* NULL if the signature is not known */
    const char *format;       /* of the image that was chosen */
    const char *target;       /* likewise; "" if it named none */
    uint32_t max_group_threads, max_shared_bytes;
    uint32_t required_block[3]; /* zeros if any block will do */
    uint32_t reserved;
    axle_device *device;
    axle_module *module; /* may be retained, to keep the kernel */
} axle_kernel_info;

AXLE_API axle_status axle_kernel_get_info(axle_kernel *kernel, axle_kernel_info *out);

/* How many groups with this launch's block, cluster and shared_bytes the device runs at the same
 * time: the largest cooperative grid. The launch's own grid is ignored.
 * AXLE_ERROR_UNSUPPORTED: the device has neither cooperative launches nor clusters. */
AXLE_API axle_status axle_kernel_resident_groups(axle_kernel *kernel, const axle_launch *launch,
                                                 uint32_t *out);

/* A "cpu-elf" image is a shared object, and any exported function of this type is a kernel. It is
 * called once for each group and must not call Axle. args[i] points at argument i's bytes, which
 * all groups share. shared is the group's own. A failure fails the stream. The object may describe
 * the kernel NAME by exporting an axle_signature called axle_signature_of_NAME. */
typedef struct axle_cpu_group {
    uint32_t struct_size, flags, id[3], grid[3], block[3], shared_bytes;
    void *shared;
} axle_cpu_group;
typedef axle_status (*axle_cpu_kernel)(const axle_cpu_group *group, void *const *args);

/* A "cpu-functions" image is an array of these, with struct_size as its stride. It makes kernels of
 * the program's own functions, which must stay loaded for as long as launches of them are queued.
 */
typedef struct axle_cpu_function {
    uint32_t struct_size, flags;
    const char *name;
    axle_cpu_kernel kernel;
} axle_cpu_function;

#ifdef __cplusplus
}
#endif
#endif

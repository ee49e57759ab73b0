/* The CPU backend. It has no queues: the core's threads call these functions, which block. */
#ifndef CPU_CPU_H
#define CPU_CPU_H

#include <axle/backend.h>

extern const axle_core *cpu_core;

static inline axle_status cpu_no_memory(void)
{
    return cpu_core->fail(AXLE_ERROR_OUT_OF_HOST_MEMORY, "no host memory");
}

/* processor.c */
const char *cpu_best_target(void);
uint32_t cpu_rank_for_processor(const axle_image *image);
void cpu_identify(char *vendor, char *model, size_t size);

/* memory.c */
uint64_t cpu_total_memory(void);
axle_status cpu_query_free_memory(void *device, uint64_t *out_bytes);
axle_status cpu_allocate(void *device, size_t size, void **out);
axle_status cpu_free(void *device, void *pointer);
axle_status cpu_range_reserve(void *device, size_t size, void **out);
axle_status cpu_range_release(void *device, void *base, size_t size);
axle_status cpu_range_map(void *device, void *address, size_t size);
axle_status cpu_range_unmap(void *device, void *address, size_t size);

/* streaming.c. dst is aligned to a line. src_step is CPU_LINE for a copy, and 0 for a fill. */
#define CPU_LINE 64
void cpu_stream_lines(char *dst, const char *src, size_t src_step, size_t count);

/* transfer.c */
axle_status cpu_copy(void *device, void *queue, void *dst, const void *src, size_t size,
                     uint32_t direction);
axle_status cpu_copy_strided(void *device, void *queue, void *dst, const void *src,
                             const axle_region *region, uint32_t direction);
axle_status cpu_fill(void *device, void *queue, void *dst, const void *pattern, size_t pattern_size,
                     size_t size);

/* library.c */
typedef void (*cpu_function)(void);
axle_status cpu_library_open(const axle_image *image, void **out);
void cpu_library_close(void *library);
axle_status cpu_library_find(void *library, const char *name, cpu_function *out);

/* With a convention, run_group is an adapter, and gets this struct before the arguments. */
struct cpu_kernel {
    axle_cpu_kernel run_group;
    cpu_function function; /* the image's */
    void *convention;
};

/* Where a format's functions come from. */
struct cpu_source {
    axle_status (*open)(const axle_image *image, void **out);
    void (*close)(void *library);
    axle_status (*find)(void *library, const char *name, cpu_function *out);
};

/* A format whose functions have the type axle_cpu_kernel has only a name and a source. */
struct cpu_format {
    const char *name;
    const struct cpu_source *source;
    /* The caller frees *out_convention, even after a failure. */
    axle_status (*read_options)(const char *options, void **out_convention);
    void (*adapt)(struct cpu_kernel *kernel, axle_backend_kernel *out);
};

/* functions.c */
extern const struct cpu_format cpu_functions_format;

/* triton.c */
extern const struct cpu_format cpu_triton_format;

/* module.c */
extern const struct cpu_source cpu_shared_objects;
extern const char cpu_format_names[];
uint32_t cpu_image_rank(void *device, const axle_image *image);
axle_status cpu_module_load(void *device, const axle_image *image, void **out);
void cpu_module_unload(void *device, void *handle);
axle_status cpu_kernel_create(void *device, void *handle, const char *name,
                              axle_backend_kernel *out);
void cpu_kernel_destroy(void *device, void *kernel);

/* launch.c */
axle_status cpu_launch(void *device, void *queue, void *handle, const axle_launch *launch,
                       const axle_arg *args, uint32_t count);

#endif

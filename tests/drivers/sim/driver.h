/* What the simulated driver's files share. It is written once, under CUDA's names; the linker
 * gives it the other vendors' names. One lock guards everything here. */
#ifndef SIM_DRIVER_H
#define SIM_DRIVER_H

#include "../simulator.h"
#include "driver_api.h"
#include "sim.h"

#include <axle/module.h>

#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define TRY(call)                   \
    do {                            \
        CUresult failure_ = (call); \
        if (failure_)               \
            return failure_;        \
    } while (0)
#define REQUIRE(condition, error) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_##error)

/* vendor.c */

enum family {
    NVIDIA,
    AMD,
    PPU,
    PPU_LAYER,
    MOORE
};

extern const struct vendor {
    enum family family;
    const char *prefix;
    int version;
} vendor;

/* control.c */

enum need {
    NEED_NOTHING,
    NEED_DRIVER,  /* initialised */
    NEED_CONTEXT, /* current on this thread */
    NEED_DEVICE   /* ... and not lost */
};

/* Starts an exported call, and holds the lock until it returns. */
#define ENTER(need)                                                                  \
    __attribute__((cleanup(leave))) const CUresult entered_ = enter(__func__, need); \
    TRY(entered_)
CUresult enter(const char *function, enum need need);
void leave(const CUresult *entered);

extern const struct sim_control sim_control;

extern struct settings {
    char name[256];
    int device_count, version;
    size_t granularity;
    bool peer_access, paused;
} settings;

extern int live[SIM_KINDS];
extern struct sim_launch last_launch;
extern struct sim_graph last_graph;

void old_abi(void);
void *zeroed(size_t size);

/* The start of what a handle points at. It is never freed, so a stale handle is always known. */
struct object {
    struct object *older;
    const struct vendor *vendor;
    enum sim_kind kind;
    bool destroyed;
    CUcontext context;
    unsigned epoch;
};

void *object_new(enum sim_kind kind, size_t size); /* in the current context */
void object_destroy(struct object *object);
CUresult object_check(const void *handle, enum sim_kind kind);
CUresult object_check_current(const void *handle, enum sim_kind kind);

/* attributes.c */

enum attribute {
    MAX_THREADS,
    MAX_BLOCK, /* x, y, z */
    MAX_GRID = MAX_BLOCK + 3,
    MAX_SHARED = MAX_GRID + 3,
    MAX_SHARED_OPT_IN,
    MAX_PITCH,
    WARP_SIZE,
    MAJOR,
    MINOR,
    PROCESSORS,
    PROCESSOR_THREADS,
    PROCESSOR_SHARED,
    PROCESSOR_BLOCKS,
    HAS_MANAGED,
    HAS_COOPERATIVE,
    HAS_CLUSTERS,
    HAS_VIRTUAL_MEMORY,
    HAS_RDMA_PAGES,
    PCI_BUS
};

size_t attribute(enum attribute which);
void attribute_set(int id, int value);
void attributes_reset(void);

/* context.c */

#define DEVICE_BYTES ((size_t)6 << 30)

/* A device, and its primary context. */
struct CUctx_st {
    int references;
    unsigned epoch; /* how often the last reference has gone */
    CUresult lost;
    bool reaches[SIM_MAX_DEVICES];
    CUstream legacy;
    char *front, *back; /* see memory.c */
    size_t cursor, used;
    int openings;
};

extern struct CUctx_st contexts[SIM_MAX_DEVICES];
extern _Thread_local CUcontext current;
extern bool initialised;

int ordinal(CUcontext context);
CUresult device_check(CUdevice device);
CUresult context_check(CUcontext context);

/* memory.c */

enum memory {
    PAGEABLE,
    PINNED,
    REGISTERED,
    MANAGED,
    DEVICE,
    STRAY /* freed, or past the end of an allocation */
};

enum memory memory_at(uintptr_t address, size_t size, CUcontext *owner);
bool memory_reachable(CUcontext from, uintptr_t address, size_t size);
char *memory_view(uintptr_t address); /* where the host can touch it */

/* Opens the memory of the devices in the mask to kernels (+1), or closes it again (-1). */
void memory_open(unsigned devices, int change);

/* mapping.c */

char *mapping_view(uintptr_t address);      /* NULL if it is in no reservation */
CUcontext mapping_owner(uintptr_t address); /* NULL if it is not mapped */
bool mapping_admits(CUcontext context, uintptr_t address, size_t size);
void mapping_protect(void); /* follows memory_open */

/* scheduler.c */

/* The commands of a stream up to some serial number. Zeros are a mark that has been reached. */
struct mark {
    CUstream stream;
    uint64_t serial;
};

struct side {
    uintptr_t address;
    size_t pitch, slice, span;
    enum memory memory;
};

struct shape {
    uint32_t grid[3], block[3], shared, cluster[3];
    bool clustered, cooperative;
};

struct command {
    struct command *next;
    size_t size; /* with data */
    uint64_t serial;
    CUcontext context;
    struct mark after;
    CUfunction function;
    /* May be NULL. Called under the lock, which it may drop. A failure loses the device. */
    CUresult (*run)(struct command *command);
    union {
        CUevent event;
        struct {
            struct side dst, src;
            size_t width, height, depth;
            bool staged; /* the source is in data */
        } copy;
        struct {
            uintptr_t address;
            size_t bytes;
            uint32_t pattern;
        } fill;
        struct shape shape;
    };
    _Alignas(16) unsigned char data[];
};

struct CUstream_st {
    struct object object;
    bool blocking, running;
    int priority;
    struct command *head, *tail; /* head stays until it has run */
    unsigned burst;              /* commands since it was idle */
    CUstream next_busy;
    CUgraph capture;
    size_t tip;                /* its last node in the capture */
    CUgraphNode *dependencies; /* as last asked for */
};

struct command *command_new(CUresult (*run)(struct command *), size_t data_bytes);
struct mark enqueue(CUstream stream, struct command *command); /* takes the command */
bool reached(struct mark mark);
void await_mark(struct mark mark);

/* Of the work queued so far: on the stream, or with NULL on the whole context. */
bool is_busy(CUcontext context, CUstream stream);
void await_idle(CUcontext context, CUstream stream);
void wake_workers(void);

/* stream.c */

struct CUevent_st {
    struct object object;
    bool timing;
    struct mark record;
    double milliseconds;
    CUgraph capture; /* if that is where it was last recorded */
    size_t node;
};

/* Resolves the special handles, and checks that the stream may be given work now. */
CUresult stream_for_work(CUstream *stream);
CUresult stream_resolve(CUstream *stream);
void submit(CUstream stream, struct command *command); /* captures or enqueues it */

/* launch.c */

/* Replaces a captured launch. Its cluster and its being cooperative stay. */
CUresult launch_change(struct command **command, const CUDA_KERNEL_NODE_PARAMS *params);

/* capture.c */

/* These give the error for a call that a capture forbids, and spoil that capture. */
CUresult capture_forbid(CUgraph capture, CUresult error); /* always */
CUresult capture_check_unsafe(void);
CUresult capture_check_context(CUcontext context);
CUresult capture_check_work(CUstream stream);

/* Passes on the result of giving the stream work. Except on HIP, a failure spoils its capture. */
CUresult capture_note(CUstream stream, CUresult result);

void capture_add(CUstream stream, struct command *command);
CUresult capture_wait(CUstream stream, CUevent event);

/* image.c, and a file for each format */

struct parameter {
    size_t offset, size;
};

struct CUfunc_st {
    struct object object;
    CUfunction next;
    CUmodule module;
    char *name;
    struct parameter *parameters;
    size_t parameter_count, argument_bytes, static_shared, max_dynamic_shared, max_threads;
    uint32_t required_block[3], required_cluster[3]; /* zeros if the image states none */
    bool large_clusters;
    axle_cpu_kernel code;
};

/* Images are read without the lock, so this has all that the readers need. */
struct image {
    size_t capability; /* 90 */
    int version;
    unsigned char *bytes; /* a copy */
    size_t size;
    const unsigned char *code; /* the part that the device would run */
    size_t code_size;
    CUfunction functions;
    const char *log;
};

CUresult image_read(struct image *image, const void *data);
void image_free(struct image *image);
CUfunction image_add_function(struct image *image, const char *name, size_t length);
bool function_set_parameter(CUfunction function, size_t index, size_t offset, size_t size);
uint64_t little_endian(const unsigned char *bytes, size_t size);

CUresult read_cubin(struct image *image, unsigned char *code, size_t size);
CUresult read_hsaco(struct image *image, unsigned char *code, size_t size);
CUresult read_ptx(struct image *image, const unsigned char *code, size_t size);

/* cpu_build.c */

void bind_cpu_build(const struct image *image);

/* module.c */

struct CUmod_st {
    struct object object;
    struct image image;
    const void *borrowed; /* HIP: the caller's image, until the first launch */
    size_t in_flight;
};

void module_reread(CUmodule module);

#endif

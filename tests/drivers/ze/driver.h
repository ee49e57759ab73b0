/* What the driver's files share. One lock guards all of it. */
#ifndef ZE_DRIVER_H
#define ZE_DRIVER_H

#include "../simulator.h"
#include "ze_sim.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define GIB ((uint64_t)1 << 30)
#define MILLISECOND ((uint64_t)1000000)
#define FOREVER UINT64_MAX

#define REQUIRE(condition, error)           \
    do {                                    \
        if (!(condition))                   \
            return ZE_RESULT_ERROR_##error; \
    } while (0)

#define TRY(call)                    \
    do {                             \
        ze_result_t tried_ = (call); \
        if (tried_)                  \
            return tried_;           \
    } while (0)

/* Begins every call: holds the lock until it returns, counts it, and fails it if a test asked. */
#define ENTER()                                                             \
    __attribute__((cleanup(leave))) ze_result_t entered_ = enter(__func__); \
    TRY(entered_)

#define CHECK_TYPE(pointer, type) \
    forbid((pointer)->stype != ZE_STRUCTURE_TYPE_##type, "the stype is not " #type)

enum {
    MAX_GROUP_THREADS = 512,
    MAX_GROUP_DEPTH = 64,
    MAX_GROUP_COUNT_YZ = 65535,
    MAX_LOCAL_BYTES = 65536,
    MAX_PATTERN = 128
};

struct mode {
    const char *name;
    uint32_t api;
    size_t max_pattern;
    uint64_t max_allocation, memory;
};

/* Objects are never freed, so that a stale handle is seen. */
struct object {
    struct object *older;
    const void *driver;
    struct object *context;
    enum ze_sim_kind kind;
    bool destroyed;
    bool claimed; /* by a call that only one thread at a time may make */
    int uses;     /* by commands that are not complete, and by the objects made from it */
};

struct device {
    bool lost, has_thread;
    uint64_t allocated;
    struct list *busy_lists;
    pthread_cond_t work;
};

struct allocation {
    struct object object;
    ze_memory_type_t type;
    struct device *device; /* may be NULL */
    char *address, *block;
    size_t size, block_size;
};

struct event {
    struct object object;
    struct pool *pool;
    uint32_t index;
    bool signalled, host_scope;
    struct device *signaller;
};

struct argument {
    enum {
        ARGUMENT_VALUE,
        ARGUMENT_POINTER,
        ARGUMENT_LOCAL
    } kind;
    size_t size; /* 0 until it is set */
    void *bytes;
};

struct launch {
    void *code; /* PoCL's kernel */
    uint32_t groups[3], group_size[3], argument_count;
    struct argument *arguments;
    ze_kernel_indirect_access_flags_t indirect;
};

struct side {
    char *address;
    size_t pitch, slice_pitch;
};

struct command {
    struct command *next;
    enum {
        MARK,
        BARRIER,
        COPY,
        FILL,
        TIMESTAMP,
        LAUNCH
    } kind; /* a mark only waits and signals */
    struct event *signal;
    struct object **held; /* the events that it waits for, and then all else that it uses */
    uint32_t wait_count, held_count;
    struct side dst, src;
    size_t width, height, depth, pattern_size;
    char pattern[MAX_PATTERN];
    bool writes_to_host;
    struct launch launch;
};

struct list {
    struct object object;
    struct device *device;
    struct list *next_busy;
    bool in_order, synchronous, computes;
    struct command *first, *last; /* not started */
    struct command *started;      /* newest first */
    uint64_t due;                 /* when those run even if nothing asks for them */
    uint32_t depth;
    char *unflushed; /* its last write to host memory, since it signalled with host scope */
};

/* control.c */
extern pthread_cond_t progress; /* a command is complete, an event signalled, or a context gone */
extern const struct mode *mode;
extern struct device devices[ZE_SIM_DEVICES];
extern uint32_t device_count;
extern bool paused, sparing;
extern int in_order_lists;
extern uint64_t bytes_written;

ze_result_t enter(const char *function);
void leave(const ze_result_t *entered);
void *duplicate(const void *data, size_t size);
uint64_t now(void);
uint64_t timestamp(void);
uint64_t deadline_after(uint64_t timeout);
bool wait_until(pthread_cond_t *condition, uint64_t deadline); /* false once it has passed */

static inline void forbid(bool condition, const char *what)
{
    if (condition)
        violation(what);
}

/* object.c */
extern int live[ZE_SIM_KINDS];
void *object_new(enum ze_sim_kind kind, size_t size, struct object *context);
void *object_of(const void *handle, enum ze_sim_kind kind);
void object_destroy(struct object *object);
/* For calls that only one thread at a time may make. Now and then it lets other threads in. */
void *object_claim(const void *handle, enum ze_sim_kind kind);
void object_unclaim(void *variable);
#define CLAIMED __attribute__((cleanup(object_unclaim)))

/* device.c */
struct device *device_of(ze_device_handle_t handle);

/* memory.c */
struct allocation *allocation_at(const void *address); /* NULL if it is in none */
/* The allocation that holds those bytes, which the list must be able to reach. */
struct allocation *command_use_memory(struct command *command, const struct list *list,
                                      const void *address, size_t size);

/* event.c */
struct event *event_for(const struct list *list, ze_event_handle_t handle);
void event_signal(struct event *event);

/* list.c */
struct command *command_new(int kind);
void command_hold(struct command *command, struct object *object);
/* Takes the command. */
ze_result_t list_append(struct list *list, struct command *command, ze_event_handle_t signal,
                        uint32_t wait_count, const ze_event_handle_t *waits);

/* engine.c */
void engine_submit(struct list *list, struct command *command);
void engine_wake_all(void);
void engine_flush(struct list *list); /* lets the host see all writes */

/* transfer.c */
void transfer_run(const struct command *command, bool spare); /* without the lock */

/* kernel.c */
void launch_check_reach(const struct launch *launch);
void launch_free(struct launch *launch);

/* module.c */
struct module {
    struct object object;
    struct device *device;
    void *program; /* PoCL's */
    void *spirv;
    size_t size;
    bool wide; /* it has 64-bit offsets */
};

/* pocl.c, which has a lock of its own */
const char *pocl_path(void);                                      /* NULL if there is none */
void *pocl_build(const void *spirv, size_t size, char **out_log); /* NULL if it fails */
void pocl_release_program(void *program);
/* Fills in the code and the arguments' kinds. False if there is no such kernel. */
bool pocl_kernel(void *program, const char *name, struct launch *launch,
                 ze_kernel_properties_t *properties);
void pocl_release_kernel(void *code);
void pocl_run(const struct launch *launch);

/* API 1.6 */
ze_result_t list_host_synchronize(ze_command_list_handle_t handle, uint64_t timeout);

#endif

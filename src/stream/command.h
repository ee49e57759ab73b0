/* What a stream is asked to do, once its arguments have been checked. */
#ifndef STREAM_COMMAND_H
#define STREAM_COMMAND_H

#include "device/allocations.h"
#include "device/marker_pool.h"
#include "device/module.h"
#include "device/transfer.h"

enum command_kind {
    COMMAND_LAUNCH,
    COMMAND_COPY,
    COMMAND_FILL,
    COMMAND_RECORD,
    COMMAND_WAIT,
    COMMAND_CALL,
    COMMAND_FREE,
    COMMAND_REPLAY,
    COMMAND_TURN, /* of a native command, which its caller runs */
    COMMAND_RANGE /* only for the stream's observer */
};

struct launch {
    const axle_kernel *kernel;
    const axle_arg *args;
    uint32_t count;
    axle_launch shape;
};

struct call {
    axle_host_fn function;
    void *user;
};

/* A graph's commands, and then a record. */
struct replay {
    struct marker *end;
    struct script *script;
    uint64_t number; /* among that graph's, from 1; it gets that as it is submitted */
};

/* A command borrows from its caller. One in a command buffer owns its arguments and a reference to
 * its marker, and is only as long as its kind needs. */
struct command {
    uint32_t size; /* in the buffer */
    enum command_kind kind;
    union {
        struct launch launch;
        struct copy copy;
        struct fill fill;
        struct marker *marker; /* to record, or to wait for */
        struct call call;
        struct replay replay;
        struct allocation *allocation; /* claimed */
        char *range;                   /* its name, which the observer frees; NULL for its end */
    };
};

/* The marker that gets the command's position, or NULL. */
static inline struct marker *command_record(const struct command *command)
{
    return command->kind == COMMAND_RECORD   ? command->marker
           : command->kind == COMMAND_REPLAY ? command->replay.end
                                             : NULL;
}

/* That, or the one that it waits for. */
static inline struct marker *command_marker(const struct command *command)
{
    return command->kind == COMMAND_WAIT ? command->marker : command_record(command);
}

static inline bool command_only_orders(const struct command *command)
{
    return command->kind == COMMAND_RECORD || command->kind == COMMAND_WAIT;
}

static inline bool command_joins_capture(const struct command *command)
{
    return command->kind == COMMAND_WAIT && command->marker->captured;
}

#endif

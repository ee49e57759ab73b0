/* A runtime: a set of backends and their devices. */
#ifndef AXLE_RUNTIME_H
#define AXLE_RUNTIME_H

#include <axle/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    AXLE_LOG_ERROR = 1,   /* a stream failed, or the checker found a mistake */
    AXLE_LOG_WARNING = 2, /* a plugin or a device was skipped */
    AXLE_LOG_INFO = 3,    /* a backend started */
    AXLE_LOG_DEBUG = 4    /* the directories searched, the image chosen */
};

/* Called from any thread, one message at a time, and never after the runtime's last release has
 * returned. It must not call Axle. */
typedef void (*axle_log_fn)(void *user, uint32_t level, const char *message);

enum {
    /* Search neither AXLE_BACKEND_PATH nor the directory beside the library. */
    AXLE_RUNTIME_NO_DEFAULT_PATH = 1,
    /* As AXLE_CHECK=1: races between streams, bad pointers, released handles and leaks go to the
     * log, and the call is refused. */
    AXLE_RUNTIME_CHECK = 2,
    /* As AXLE_CHECK=warn: the same, but the call goes ahead wherever it would unchecked. */
    AXLE_RUNTIME_CHECK_WARN = 4
};

typedef struct axle_runtime_options {
    uint32_t struct_size, flags;
    const char *backend_path; /* directories to search first, separated by colons */
    axle_log_fn log;
    void *log_user;
    uint32_t log_level; /* the most detailed level that log gets; 0 is AXLE_LOG_WARNING */
    uint32_t reserved;
    const char *trace_path; /* the timeline's file; NULL is AXLE_TRACE, and "" is none */
    axle_trace_fn trace;    /* gets the timeline's records, with or without a file */
    void *trace_user;
} axle_runtime_options;

/* Lists the plugins, but loads none and starts no thread (P2). Options may be NULL.
 * AXLE_ERROR_INVALID_ARGUMENT: a setting such as AXLE_LOG has a value that makes no sense, or the
 * timeline's file cannot be written. */
AXLE_API axle_status axle_runtime_create(const axle_runtime_options *options, axle_runtime **out);
AXLE_API axle_status axle_runtime_retain(axle_runtime *runtime);

/* Never waits for work. The devices stay valid while any stream, event, module, pool or graph of
 * theirs lives (S4). After that, memory that is still allocated is freed. */
AXLE_API void axle_runtime_release(axle_runtime *runtime);

struct axle_backend;
struct axle_core;
typedef const struct axle_backend *(*axle_backend_entry_fn)(const struct axle_core *core);

/* Adds the plugin in a file, or one that is linked into the program. It replaces a backend of the
 * same name that the search found. *out_name, unless out_name is NULL, is the backend's name.
 * AXLE_ERROR_NOT_FOUND: no such file. AXLE_ERROR_BAD_IMAGE: not a plugin, or a broken one.
 * AXLE_ERROR_UNSUPPORTED: built for another major version of the backend ABI.
 * AXLE_ERROR_INVALID_STATE: a backend of that name was already added or started. */
AXLE_API axle_status axle_backend_load(axle_runtime *runtime, const char *path,
                                       const char **out_name);
AXLE_API axle_status axle_backend_register(axle_runtime *runtime, axle_backend_entry_fn entry,
                                           const char **out_name);

/* The strings live as long as the runtime. */
typedef struct axle_backend_info {
    uint32_t struct_size;
    uint32_t device_count; /* 0 if the backend is not available */
    const char *name;
    const char *path;   /* "" if it is linked in */
    const char *reason; /* why it is not available, else "" */
} axle_backend_info;

/* Counts skipped backends too, and starts none. */
AXLE_API axle_status axle_backend_count(axle_runtime *runtime, uint32_t *out);

/* Starts that backend, unless it starts only when named.
 * AXLE_ERROR_NOT_FOUND: index is past the last one. */
AXLE_API axle_status axle_backend_get_info(axle_runtime *runtime, uint32_t index,
                                           axle_backend_info *out);

#ifdef __cplusplus
}
#endif
#endif

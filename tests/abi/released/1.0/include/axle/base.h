/* The version, statuses and handle types. */
#ifndef AXLE_BASE_H
#define AXLE_BASE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AXLE_API __attribute__((visibility("default")))
#define AXLE_PRINTF(string, first) __attribute__((format(printf, string, first)))

#define AXLE_VERSION_MAJOR 1
#define AXLE_VERSION_MINOR 0
#define AXLE_VERSION_PATCH 0

/* A later version is a larger number: AXLE_VERSION >= AXLE_MAKE_VERSION(1, 2, 0). */
#define AXLE_MAKE_VERSION(major, minor, patch) (1000000 * (major) + 1000 * (minor) + (patch))
#define AXLE_VERSION AXLE_MAKE_VERSION(AXLE_VERSION_MAJOR, AXLE_VERSION_MINOR, AXLE_VERSION_PATCH)

/* Whether a struct that Axle hands to a callback, a kernel or a backend reaches a field. Ask before
 * you touch one that is newer than the oldest Axle that you support. */
#define AXLE_HAS_FIELD(pointer, field) \
    ((pointer)->struct_size >=         \
     offsetof(__typeof__(*(pointer)), field) + sizeof(__typeof__((pointer)->field)))

/* A timeout that never runs out. A timeout of 0 polls. */
#define AXLE_FOREVER UINT64_MAX

/* Later releases may add errors. */
typedef int32_t axle_status;
enum {
    AXLE_OK = 0,
    AXLE_NOT_READY = 1, /* a timeout ran out: an answer, not a failure */
    AXLE_ERROR_INVALID_ARGUMENT = 2,
    AXLE_ERROR_INVALID_STATE = 3,
    AXLE_ERROR_UNSUPPORTED = 4,
    AXLE_ERROR_NOT_FOUND = 5,
    AXLE_ERROR_OUT_OF_MEMORY = 6,      /* of the memory that was asked for */
    AXLE_ERROR_OUT_OF_HOST_MEMORY = 7, /* for Axle's or the driver's own records */
    AXLE_ERROR_LIMIT = 8,
    AXLE_ERROR_BAD_IMAGE = 9,
    AXLE_ERROR_WOULD_DEADLOCK = 10,
    AXLE_ERROR_FORKED = 11,
    AXLE_ERROR_DEVICE_LOST = 12,
    AXLE_ERROR_BACKEND = 13 /* any other failure of a driver */
};

typedef struct axle_runtime axle_runtime;
typedef struct axle_device axle_device;
typedef struct axle_stream axle_stream;
typedef struct axle_event axle_event;
typedef struct axle_module axle_module;
typedef struct axle_kernel axle_kernel;
typedef struct axle_pool axle_pool;
typedef struct axle_graph axle_graph;

/* The AXLE_VERSION of the library that is loaded. */
AXLE_API uint32_t axle_version(void);

/* "AXLE_OK", "AXLE_ERROR_LIMIT" and so on. Never NULL. */
AXLE_API const char *axle_status_name(axle_status status);

/* This thread's last failure in words, with the vendor's call and code. Never NULL. Read it before
 * the thread's next call into Axle. */
AXLE_API const char *axle_last_error(void);

/* For libraries above Axle: sets what axle_last_error gives on this thread, and returns status. The
 * arguments may include the old message. A NULL format gives the status's name. */
AXLE_API axle_status axle_fail(axle_status status, const char *format, ...) AXLE_PRINTF(2, 3);

#ifdef __cplusplus
}
#endif
#endif

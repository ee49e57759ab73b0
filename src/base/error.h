/* This thread's last failure in words. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <axle/backend.h>

#define MESSAGE_SIZE 4096

/* Returns from the calling function unless the expression gives AXLE_OK. */
#define TRY(expression)                                  \
    do {                                                 \
        axle_status try_status_ = (expression);          \
        if (__builtin_expect(try_status_ != AXLE_OK, 0)) \
            return try_status_;                          \
    } while (0)

/* The arguments may include the old message. */
void error_set(const char *format, ...) AXLE_PRINTF(1, 2) __attribute__((cold));
void error_append(const char *format, ...) AXLE_PRINTF(1, 2) __attribute__((cold));
void error_clear(void);

/* Sets the message and gives status. A macro, so that compilers and analysers see the value. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))
#define FAIL_NO_MEMORY(what) FAIL(AXLE_ERROR_OUT_OF_HOST_MEMORY, "no host memory for " what)

#define REQUIRE(pointer)                                                   \
    do {                                                                   \
        if (!(pointer))                                                    \
            return FAIL(AXLE_ERROR_INVALID_ARGUMENT, #pointer " is NULL"); \
    } while (0)

/* The `fail` that backends get. */
axle_status error_set_by_backend(axle_status status, const char *format, ...) AXLE_PRINTF(2, 3);

/* Says who failed at what, followed by the backend's own words if it gave any. */
void error_blame_backend(axle_status status, const char *who, const char *action);

/* What a callback's or a backend's result counts as: AXLE_NOT_READY must not pass for a timeout. */
static inline axle_status error_as_failure(axle_status status)
{
    return status == AXLE_NOT_READY ? AXLE_ERROR_INVALID_STATE : status;
}

#endif

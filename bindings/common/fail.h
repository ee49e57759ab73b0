/* Passing failures up. */
#ifndef COMMON_FAIL_H
#define COMMON_FAIL_H

#include <axle/base.h>

#define TRY(expression)                                  \
    do {                                                 \
        axle_status try_status_ = (expression);          \
        if (__builtin_expect(try_status_ != AXLE_OK, 0)) \
            return try_status_;                          \
    } while (0)

/* A macro, so that compilers and analysers see the value. */
#define FAIL(status, ...) (axle_fail(status, __VA_ARGS__), (status))
#define FAIL_NO_MEMORY(what) FAIL(AXLE_ERROR_OUT_OF_HOST_MEMORY, "no host memory for " what)

#define REQUIRE(pointer)                                                   \
    do {                                                                   \
        if (!(pointer))                                                    \
            return FAIL(AXLE_ERROR_INVALID_ARGUMENT, #pointer " is NULL"); \
    } while (0)

#endif

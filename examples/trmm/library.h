/* What multiplies tiles on a device. This is all that differs between vendors. */
#ifndef TRMM_LIBRARY_H
#define TRMM_LIBRARY_H

#include "trmm.h"

#include <sys/param.h>

#define TRY(call)                   \
    do {                            \
        axle_status tried = (call); \
        if (tried != AXLE_OK)       \
            return tried;           \
    } while (0)
#define REFUSE(...) \
    (axle_fail(AXLE_ERROR_INVALID_ARGUMENT, __VA_ARGS__), AXLE_ERROR_INVALID_ARGUMENT)
#define NO_MEMORY() \
    (axle_fail(AXLE_ERROR_OUT_OF_HOST_MEMORY, "no host memory"), AXLE_ERROR_OUT_OF_HOST_MEMORY)

/* One tile product, in the terms of the whole problem. With A on the left it is
 *     C  = alpha op(A) B   on A's diagonal, where the tile is a triangle, and
 *     C += alpha op(A) B   elsewhere.
 * C is m x n, and k is the inner dimension. The three addresses are the device's. */
struct task {
    struct trmm_problem of; /* the letters, alpha, m, n, and the tiles a and b */
    bool diagonal;
    int64_t k;
    void *c;
    int64_t ldc;
};

/* A task's op(A) and B, in the order in which they are multiplied. */
struct factors {
    struct factor {
        const void *at;
        int ld;
        char trans;
    } x, y;
};

static inline struct factors factors_of(const struct trmm_problem *p)
{
    struct factor a = {p->a, (int)p->lda, p->trans};
    struct factor b = {p->b, (int)p->ldb, 'N'};
    return p->side == 'L' ? (struct factors){a, b} : (struct factors){b, a};
}

static inline bool op_a_is_upper(const struct trmm_problem *problem)
{
    return (problem->uplo == 'U') == (problem->trans == 'N');
}

static inline void *element_at(const struct trmm_problem *problem, const void *matrix, int64_t ld,
                               int64_t row, int64_t column)
{
    return (char *)matrix + (size_t)(column * ld + row) * trmm_element_size(problem);
}

static inline int64_t divide_up(int64_t size, int64_t part)
{
    return (size + part - 1) / part;
}

static inline uint32_t capability_of(axle_device *device, uint32_t capability)
{
    uint32_t level = AXLE_ABSENT;
    axle_device_capability(device, capability, &level);
    return level;
}

struct library {
    const char *name;
    bool in_place; /* it works on the caller's matrices, and on the diagonal C is B */
    bool (*suits)(axle_device *device);
    axle_status (*open)(axle_device *device, void **out_state);
    /* Optional. AXLE_ERROR_UNSUPPORTED: the device cannot do that precision. */
    axle_status (*load)(void *state, const struct trmm_problem *problem);
    axle_status (*queue)(void *state, axle_stream *stream, const struct task *task);
    void (*close)(void *state); /* no task is left */
};

extern const struct library openblas_library, cublas_library, portable_library;

#endif

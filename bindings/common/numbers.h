/* A number as a kernel takes it. One that its type cannot hold is refused, never cut short. */
#ifndef COMMON_NUMBERS_H
#define COMMON_NUMBERS_H

#include "dtypes.h"

/* Both processors are little-endian, so a narrower integer lies at the start of `bits`. */
union scalar {
    uint64_t bits;
    float f32;
    double f64;
    const void *pointer;
};

/* Any other is given as an integer: a float of 8 bits as those bits. */
static inline bool is_real(axle_dtype dtype)
{
    return dtype.code == kDLFloat || dtype.code == kDLBfloat;
}

static inline uint64_t integer_most(axle_dtype dtype)
{
    return dtype.code == kDLBool ? 1
                                 : UINT64_MAX >> (64 - dtype.bits) % 64 >> (dtype.code == kDLInt);
}

static inline int64_t integer_least(axle_dtype dtype)
{
    return dtype.code == kDLInt ? -(int64_t)integer_most(dtype) - 1 : 0;
}

static inline bool integer_fits(int64_t value, axle_dtype dtype)
{
    return value < 0 ? value >= integer_least(dtype) : (uint64_t)value <= integer_most(dtype);
}

/* Rounds to the nearest. False if it is finite but too large. */
bool round_real(double real, axle_dtype dtype, union scalar *out);

#endif

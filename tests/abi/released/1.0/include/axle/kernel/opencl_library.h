/* Private to axle/kernel.h: C's type and function names, and atomic add, in OpenCL C. */
#ifndef AXLE_KERNEL_OPENCL_LIBRARY_H
#define AXLE_KERNEL_OPENCL_LIBRARY_H

#define int8_t char
#define uint8_t uchar
#define int16_t short
#define uint16_t ushort
#define int32_t int
#define uint32_t uint
#define int64_t long
#define uint64_t ulong

#define acosf(x) acos((float)(x))
#define acoshf(x) acosh((float)(x))
#define asinf(x) asin((float)(x))
#define asinhf(x) asinh((float)(x))
#define atanf(x) atan((float)(x))
#define atanhf(x) atanh((float)(x))
#define cbrtf(x) cbrt((float)(x))
#define ceilf(x) ceil((float)(x))
#define cosf(x) cos((float)(x))
#define coshf(x) cosh((float)(x))
#define erff(x) erf((float)(x))
#define erfcf(x) erfc((float)(x))
#define expf(x) exp((float)(x))
#define exp2f(x) exp2((float)(x))
#define expm1f(x) expm1((float)(x))
#define fabsf(x) fabs((float)(x))
#define floorf(x) floor((float)(x))
#define lgammaf(x) lgamma((float)(x))
#define logf(x) log((float)(x))
#define log10f(x) log10((float)(x))
#define log1pf(x) log1p((float)(x))
#define log2f(x) log2((float)(x))
#define rintf(x) rint((float)(x))
#define roundf(x) round((float)(x))
#define sinf(x) sin((float)(x))
#define sinhf(x) sinh((float)(x))
#define sqrtf(x) sqrt((float)(x))
#define tanf(x) tan((float)(x))
#define tanhf(x) tanh((float)(x))
#define tgammaf(x) tgamma((float)(x))
#define truncf(x) trunc((float)(x))
#define atan2f(x, y) atan2((float)(x), (float)(y))
#define copysignf(x, y) copysign((float)(x), (float)(y))
#define fmaxf(x, y) fmax((float)(x), (float)(y))
#define fminf(x, y) fmin((float)(x), (float)(y))
#define fmodf(x, y) fmod((float)(x), (float)(y))
#define hypotf(x, y) hypot((float)(x), (float)(y))
#define powf(x, y) pow((float)(x), (float)(y))
#define fmaf(x, y, z) fma((float)(x), (float)(y), (float)(z))
#define axle_rsqrtf(x) rsqrt((float)(x))
#define axle_rsqrt(x) rsqrt((double)(x))

#define AXLE_ADD_(space, type)                                                                    \
    static inline __attribute__((overloadable, unused)) type axle_atomic_add(space type *address, \
                                                                             type value)
#define AXLE_INTEGER_ADD_(space, type, add) \
    AXLE_ADD_(space, type)                  \
    {                                       \
        return add(address, value);         \
    }
#define AXLE_FLOAT_ADD_(space, type, bits, exchange)                       \
    AXLE_ADD_(space, type)                                                 \
    {                                                                      \
        volatile space bits *word = (volatile space bits *)address;        \
        bits seen = exchange(word, (bits)0, (bits)0);                      \
        bits old;                                                          \
        do {                                                               \
            old = seen;                                                    \
            seen = exchange(word, old, as_##bits(as_##type(old) + value)); \
        } while (seen != old);                                             \
        return as_##type(old);                                             \
    }

AXLE_INTEGER_ADD_(__global, int, atomic_add)
AXLE_INTEGER_ADD_(__local, int, atomic_add)
AXLE_INTEGER_ADD_(__global, uint, atomic_add)
AXLE_INTEGER_ADD_(__local, uint, atomic_add)
AXLE_FLOAT_ADD_(__global, float, uint, atomic_cmpxchg)
AXLE_FLOAT_ADD_(__local, float, uint, atomic_cmpxchg)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
AXLE_INTEGER_ADD_(__global, long, atom_add)
AXLE_INTEGER_ADD_(__local, long, atom_add)
AXLE_INTEGER_ADD_(__global, ulong, atom_add)
AXLE_INTEGER_ADD_(__local, ulong, atom_add)
#ifdef cl_khr_fp64
AXLE_FLOAT_ADD_(__global, double, ulong, atom_cmpxchg)
AXLE_FLOAT_ADD_(__local, double, ulong, atom_cmpxchg)
#endif
#endif

#endif

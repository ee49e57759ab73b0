/* Private to axle/kernel.h: what CUDA and HIP have in common. Both compile the source as C++. */
#ifndef AXLE_KERNEL_GPU_H
#define AXLE_KERNEL_GPU_H

#include <axle/kernel/gpu_math.h>
#include <axle/kernel/parallel.h>

#include <stddef.h>
#include <stdint.h>

#define AXLE_FUNCTION static inline __attribute__((device, unused))
#define AXLE_GLOBAL
#define AXLE_LOCAL
#define AXLE_SHARED __attribute__((shared))

extern AXLE_SHARED __attribute__((aligned(16))) unsigned char axle_shared_[];
#define AXLE_DYNAMIC_SHARED(type) ((type *)axle_shared_)

/* The results of AXLE_EACH_, for a macro that starts with a comma, without the first comma. */
#define AXLE_LIST_(...) AXLE_REST_OF_(~AXLE_EACH_(__VA_ARGS__))
#define AXLE_REST_OF_(...) AXLE_REST_(__VA_ARGS__)
#define AXLE_REST_(first, ...) __VA_ARGS__
#define AXLE_DECLARE_(kind, type, name) , AXLE_PARAM_##kind##_(type) name __attribute__((unused))
#define AXLE_PASS_(kind, type, name) , name

#define AXLE_BODY_(name, ...)                                           \
    AXLE_FUNCTION __attribute__((always_inline)) void axle_body_##name( \
        AXLE_LIST_(AXLE_DECLARE_, __VA_ARGS__))

/* The namespace and the parentheses let a kernel have a name that the vendor's headers have taken,
 * such as norm or max. The body stays outside, where the name keeps its usual meaning. */
#define AXLE_DEFINE_KERNEL_(name, ...)                                                    \
    AXLE_BODY_(name, __VA_ARGS__);                                                        \
    namespace axle_kernels_                                                               \
    {                                                                                     \
    extern "C" __attribute__((global)) void(name)(AXLE_LIST_(AXLE_DECLARE_, __VA_ARGS__)) \
    {                                                                                     \
        axle_body_##name(AXLE_LIST_(AXLE_PASS_, __VA_ARGS__));                            \
    }                                                                                     \
    }                                                                                     \
    AXLE_BODY_(name, __VA_ARGS__)

/* C's keywords. */
#define restrict __restrict__
#define _Alignas(alignment) __attribute__((aligned(alignment)))
#define _Alignof(type) alignof(type)
#define _Static_assert static_assert
#ifndef _Bool
#define _Bool bool
#endif

#endif

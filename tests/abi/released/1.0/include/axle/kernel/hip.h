/* Private to axle/kernel.h: the kernel language in HIP. It needs clang, but no header of HIP's. */
#ifndef AXLE_KERNEL_HIP_H
#define AXLE_KERNEL_HIP_H

#define AXLE_TARGET_HIP 1
#define AXLE_LIBRARY_(name) __ocml_##name##_f64

/* hipcc has included this header of clang's, and with it math.h. Its host pass needs HIP's too. */
#ifdef __CLANG_HIP_RUNTIME_WRAPPER_H__
#include <hip/hip_runtime.h>
#endif

#include <axle/kernel/gpu.h>

#ifndef __CLANG_HIP_RUNTIME_WRAPPER_H__
#define AXLE_FOR_FLOAT_(name, count)                                                            \
    extern "C" __attribute__((device)) float __ocml_##name##_f32(AXLE_TAKES_##count##_(float)); \
    AXLE_FUNCTION float name##f(AXLE_TAKES_##count##_(float))                                   \
    {                                                                                           \
        return __ocml_##name##_f32(AXLE_TAKES_##count##_());                                    \
    }
AXLE_MATH_FUNCTIONS_(AXLE_FOR_FLOAT_)

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#endif

/* Both are good C. */
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wregister"

#define AXLE_READ_0_(what) __builtin_amdgcn_##what##_x()
#define AXLE_READ_1_(what) __builtin_amdgcn_##what##_y()
#define AXLE_READ_2_(what) __builtin_amdgcn_##what##_z()
#define AXLE_GROUP_(axis) ((int)AXLE_READ_##axis##_(workgroup_id))
#define AXLE_BLOCK_(axis) ((int)AXLE_READ_##axis##_(workgroup_size))
#define AXLE_THREAD_(axis) ((int)AXLE_READ_##axis##_(workitem_id))

/* The hardware counts a grid in threads, up to 2^32 - 1 of them. */
#define AXLE_GRID_(axis) \
    ((int)((uint32_t)AXLE_READ_##axis##_(grid_size) / (uint32_t)AXLE_BLOCK_(axis)))

/* The instruction only waits. The fences make the writes visible. */
AXLE_FUNCTION __attribute__((always_inline)) void axle_barrier_(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#define AXLE_BARRIER() axle_barrier_()

#define AXLE_ADD_(type)                                                                            \
    AXLE_FUNCTION type axle_atomic_add(type *address, type value)                                  \
    {                                                                                              \
        return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
    }
AXLE_ADD_(int32_t)
AXLE_ADD_(uint32_t)
AXLE_ADD_(int64_t)
AXLE_ADD_(uint64_t)
AXLE_ADD_(float)
AXLE_ADD_(double)

#endif

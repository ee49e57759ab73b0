/* Private to axle/kernel.h: the kernel language in CUDA. */
#ifndef AXLE_KERNEL_CUDA_H
#define AXLE_KERNEL_CUDA_H

#define AXLE_TARGET_CUDA 1
#define AXLE_LIBRARY_(name) __nv_##name

#include <math.h> /* before its names become macros */

#include <axle/kernel/gpu.h>

/* 338: a kernel has the name of a C function. 2361: an initialiser narrows, which is good C. */
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diag_suppress 338, 2361
#endif

/* The scope keeps a variable of the kernel's from hiding these. */
#define AXLE_READ_0_(what) ::what.x
#define AXLE_READ_1_(what) ::what.y
#define AXLE_READ_2_(what) ::what.z
#define AXLE_GROUP_(axis) ((int)AXLE_READ_##axis##_(blockIdx))
#define AXLE_GRID_(axis) ((int)AXLE_READ_##axis##_(gridDim))
#define AXLE_BLOCK_(axis) ((int)AXLE_READ_##axis##_(blockDim))
#define AXLE_THREAD_(axis) ((int)AXLE_READ_##axis##_(threadIdx))

#define AXLE_BARRIER() __syncthreads()

#define AXLE_ADD_(type, native)                                   \
    AXLE_FUNCTION type axle_atomic_add(type *address, type value) \
    {                                                             \
        return (type)atomicAdd((native *)address, (native)value); \
    }
AXLE_ADD_(int32_t, int)
AXLE_ADD_(uint32_t, unsigned)
AXLE_ADD_(int64_t, unsigned long long)
AXLE_ADD_(uint64_t, unsigned long long)
AXLE_ADD_(float, float)

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
AXLE_ADD_(double, double)
#else /* Older cards have no such instruction, and they are the oldest target of nvcc 11 and 12. \
       */
AXLE_FUNCTION double axle_atomic_add(double *address, double value)
{
    unsigned long long expected = 0;
    for (;;) {
        double old = __longlong_as_double((long long)expected);
        unsigned long long sum = (unsigned long long)__double_as_longlong(old + value);
        unsigned long long found = atomicCAS((unsigned long long *)address, expected, sum);
        if (found == expected)
            return old;
        expected = found;
    }
}
#endif

#endif

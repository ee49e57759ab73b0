/* One kernel source for every device. Include only this, and your own headers.
 *
 *     AXLE_KERNEL(saxpy, AXLE_VALUE(float, a), AXLE_IN(float, x), AXLE_OUT(float, y),
 *                 AXLE_VALUE(int, n))
 *     {
 *         AXLE_FOR (i, n)
 *             y[i] += a * x[i];
 *     }
 *
 * A kernel's body speaks for a whole group, and what each thread does stands in a thread loop. On
 * the CPU that is a real, vectorised loop; on a GPU each thread passes through it once. So:
 *  - Outside thread loops, compute only what is the same for the whole group, and store nothing.
 *  - In one, a thread must not depend on another. `continue` ends a thread's turn; do not `return`.
 *  - Put AXLE_BARRIER() between two loops if the second reads what other threads wrote in the
 * first.
 *
 * docs/kernels.md describes every macro. Names that end in an underscore are private. */
#ifndef AXLE_KERNEL_H
#define AXLE_KERNEL_H

#include <axle/kernel/each.h>

/* Parameters: a value, a pointer to memory that is only read, and one to memory that is written. */
#define AXLE_VALUE(type, name) (VALUE, type, name)
#define AXLE_IN(type, name) (IN, type, name)
#define AXLE_OUT(type, name) (OUT, type, name)

#define AXLE_PARAM_VALUE_(type) type
#define AXLE_PARAM_IN_(type) AXLE_GLOBAL type const *
#define AXLE_PARAM_OUT_(type) AXLE_GLOBAL type *
#define AXLE_PARAM_(kind, type, name) AXLE_PARAM_##kind##_(type) name __attribute__((unused)),

/* AXLE_KERNEL(name, up to 32 parameters) { body } */
#define AXLE_KERNEL(...) AXLE_KERNEL_NAMED_(AXLE_FIRST_(__VA_ARGS__, ~), __VA_ARGS__)
#define AXLE_KERNEL_NAMED_(name, ...) AXLE_DEFINE_KERNEL_(name, __VA_ARGS__)

#if defined(AXLE_TARGET_OPENCL) || defined(__OPENCL_C_VERSION__) || defined(__OPENCL_VERSION__)
#include <axle/kernel/opencl.h>
#elif defined(__HIP__)
#include <axle/kernel/hip.h>
#elif defined(__CUDACC__)
#include <axle/kernel/cuda.h>
#else
#include <axle/kernel/cpu.h>
#endif

/* The group's index, the number of groups, the threads in a group, and the thread's index in its
 * group. All are ints. */
#define AXLE_GROUP_X AXLE_GROUP_(0)
#define AXLE_GROUP_Y AXLE_GROUP_(1)
#define AXLE_GROUP_Z AXLE_GROUP_(2)
#define AXLE_GRID_X AXLE_GRID_(0)
#define AXLE_GRID_Y AXLE_GRID_(1)
#define AXLE_GRID_Z AXLE_GRID_(2)
#define AXLE_BLOCK_X AXLE_BLOCK_(0)
#define AXLE_BLOCK_Y AXLE_BLOCK_(1)
#define AXLE_BLOCK_Z AXLE_BLOCK_(2)
#define AXLE_THREAD_X AXLE_THREAD_(0)
#define AXLE_THREAD_Y AXLE_THREAD_(1)
#define AXLE_THREAD_Z AXLE_THREAD_(2)

/* The thread's index in the whole grid, an int64_t. */
#define AXLE_INDEX_X AXLE_INDEX_(0)
#define AXLE_INDEX_Y AXLE_INDEX_(1)
#define AXLE_INDEX_Z AXLE_INDEX_(2)
#define AXLE_FIRST_INDEX_(axis) ((int64_t)AXLE_GROUP_(axis) * AXLE_BLOCK_(axis))
#define AXLE_INDEX_(axis) (AXLE_FIRST_INDEX_(axis) + AXLE_THREAD_(axis))

/* Thread loops. The first takes every thread of the group. The others declare the thread's index in
 * the grid, and take the threads whose index is below the bound. They vectorise better than an `if`
 * does, because the bound shortens the loop. */
#define AXLE_NO_BOUND_ 0x7fffffffffffffff
#define AXLE_FOR_THREADS AXLE_THREADS_(AXLE_NO_BOUND_, AXLE_NO_BOUND_, AXLE_NO_BOUND_) AXLE_WITH_()
#define AXLE_FOR(x, width) \
    AXLE_THREADS_(width, AXLE_NO_BOUND_, AXLE_NO_BOUND_) AXLE_WITH_(AXLE_NAME_(x, 0))
#define AXLE_FOR_2D(x, width, y, height) \
    AXLE_THREADS_(width, height, AXLE_NO_BOUND_) AXLE_WITH_(AXLE_NAME_(x, 0) AXLE_NAME_(y, 1))
#define AXLE_FOR_3D(x, width, y, height, z, depth) \
    AXLE_THREADS_(width, height, depth)            \
    AXLE_WITH_(AXLE_NAME_(x, 0) AXLE_NAME_(y, 1) AXLE_NAME_(z, 2))
#define AXLE_NAME_(name, axis) name __attribute__((unused)) = AXLE_INDEX_(axis),
#define AXLE_WITH_(...) for (int64_t __VA_ARGS__ axle_turn_ = 1; axle_turn_; axle_turn_ = 0)

/* Each evaluates an argument twice. */
#define AXLE_MIN(a, b) ((b) < (a) ? (b) : (a))
#define AXLE_MAX(a, b) ((a) < (b) ? (b) : (a))

#endif

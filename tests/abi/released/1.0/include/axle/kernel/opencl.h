/* Private to axle/kernel.h: the kernel language in OpenCL C 1.2. */
#ifndef AXLE_KERNEL_OPENCL_H
#define AXLE_KERNEL_OPENCL_H

/* axle_add_kernels() runs the host's preprocessor over this file, as OpenCL C need not have
 * variadic macros. It puts the library in front as it is, since only the device can settle its
 * #ifs. */
#ifndef AXLE_TARGET_OPENCL
#define AXLE_TARGET_OPENCL 1
#include <axle/kernel/opencl_library.h>
#endif

#include <axle/kernel/parallel.h>

#define AXLE_FUNCTION static inline __attribute__((unused))
#define AXLE_GLOBAL __global
#define AXLE_LOCAL __local
#define AXLE_SHARED __local
#define AXLE_DYNAMIC_SHARED(type) ((__local type *)axle_shared_)

#define AXLE_DEFINE_KERNEL_(name, ...) \
    __kernel void name(AXLE_EACH_(AXLE_PARAM_, __VA_ARGS__) __local uint4 *axle_shared_)

#define AXLE_GROUP_(axis) ((int)get_group_id(axis))
#define AXLE_GRID_(axis) ((int)get_num_groups(axis))
#define AXLE_BLOCK_(axis) ((int)get_local_size(axis))
#define AXLE_THREAD_(axis) ((int)get_local_id(axis))

#define AXLE_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#endif

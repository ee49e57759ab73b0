/* Private to axle/kernel.h: thread loops where every thread runs the whole kernel by itself. */
#ifndef AXLE_KERNEL_PARALLEL_H
#define AXLE_KERNEL_PARALLEL_H

#define AXLE_IS_BELOW_(bound, axis) \
    ((int64_t)(bound) == AXLE_NO_BOUND_ || AXLE_INDEX_(axis) < (int64_t)(bound))
#define AXLE_THREADS_(width, height, depth)                                                     \
    if (!(AXLE_IS_BELOW_(width, 0) && AXLE_IS_BELOW_(height, 1) && AXLE_IS_BELOW_(depth, 2))) { \
    } else

#define AXLE_PER_THREAD(type, name) type name
#define AXLE_MINE(name) name

#endif

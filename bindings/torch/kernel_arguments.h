/* What kernels.c and its callers share. Include it after what defines int64_t. */
#ifndef AXLE_TORCH_KERNEL_ARGUMENTS_H
#define AXLE_TORCH_KERNEL_ARGUMENTS_H

#define KERNEL_RANK 6
#define MM_TILE 16

/* The grid's x covers the first dimension, its y the second, and its z all the others. */
struct extents {
    int64_t size[KERNEL_RANK];
};

/* Where a tensor's elements lie, counted in elements from its pointer. That is not the first
 * element's own address, since a device may need its pointers aligned. */
struct placement {
    int64_t start, stride[KERNEL_RANK];
};

#endif

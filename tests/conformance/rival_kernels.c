/* A second module, whose kernel has the name of one in kernels.c. */
#include <axle/kernel.h>

#include "kernel_types.h"

AXLE_KERNEL(identify, AXLE_OUT(uint32_t, out))
{
    AXLE_FOR (i, 1)
        out[i] = RIVAL_MARK;
}

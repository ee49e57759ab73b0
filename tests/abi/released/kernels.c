#include <axle/kernel.h>

/* A kernel's name must not clash with a function of Axle's, as with axle_kernel_get_info. */
AXLE_KERNEL(get_info, AXLE_OUT(int, values), AXLE_VALUE(int, amount))
{
    AXLE_FOR_THREADS
        values[AXLE_INDEX_X] += amount;
}

#include <axle/kernel.h>

AXLE_KERNEL(square, AXLE_OUT(int, out), AXLE_VALUE(int, n))
{
    AXLE_FOR (i, n)
        out[i] = (int)(i * i);
}

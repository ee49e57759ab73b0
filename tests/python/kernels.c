#include <axle/kernel.h>

AXLE_KERNEL(axpy, AXLE_VALUE(float, a), AXLE_IN(float, x), AXLE_OUT(float, y),
            AXLE_VALUE(int32_t, n))
{
    AXLE_FOR (i, n)
        y[i] += a * x[i];
}

AXLE_KERNEL(add_one, AXLE_IN(int32_t, from), AXLE_OUT(int32_t, to), AXLE_VALUE(int32_t, n))
{
    AXLE_FOR (i, n)
        to[i] = from[i] + 1;
}

AXLE_KERNEL(note_shape, AXLE_OUT(uint32_t, out))
{
    AXLE_FOR_THREADS
        if (AXLE_INDEX_X + AXLE_INDEX_Y + AXLE_INDEX_Z == 0) {
            out[0] = AXLE_GRID_X * 100 + AXLE_GRID_Y * 10 + AXLE_GRID_Z;
            out[1] = AXLE_BLOCK_X * 100 + AXLE_BLOCK_Y * 10 + AXLE_BLOCK_Z;
        }
}

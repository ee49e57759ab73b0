#include <axle/kernel.h>

/* One step of diffusion on a plate of size x size cells. The border keeps its temperature, so the
 * threads cover only the inside. */
AXLE_KERNEL(heat_step, AXLE_IN(float, now), AXLE_OUT(float, next), AXLE_VALUE(int, size),
            AXLE_VALUE(float, rate))
{
    AXLE_FOR_2D (x, size - 2, y, size - 2) {
        int64_t i = (y + 1) * size + x + 1;
        float around = now[i - 1] + now[i + 1] + now[i - size] + now[i + size];
        next[i] = now[i] + rate * (around - 4 * now[i]);
    }
}

/* The demo's step as one would write it with OpenMP. Built once for each CPU target. */
#include <stdint.h>

void OPENMP_HEAT(const float *now, float *next, int size, float rate);

void OPENMP_HEAT(const float *now, float *next, int size, float rate)
{
#pragma omp parallel for schedule(static)
    for (int64_t y = 0; y < size - 2; y++) {
#pragma omp simd
        for (int64_t x = 0; x < size - 2; x++) {
            int64_t i = (y + 1) * size + x + 1;
            float around = now[i - 1] + now[i + 1] + now[i - size] + now[i + size];
            next[i] = now[i] + rate * (around - 4 * now[i]);
        }
    }
}

#include "heat.h"

#include <stdlib.h>
#include <string.h>

/* A hot top edge and hot squares, placed differently on each plate. */
void heat_start(const struct problem *problem, float *plates)
{
    for (int plate = 0; plate < problem->plates; plate++)
        for (int y = 0; y < problem->size; y++)
            for (int x = 0; x < problem->size; x++)
                *plates++ = y == 0 || (x / 16 + 2 * (y / 16) + plate) % 5 == 0 ? 100.0F : 20.0F;
}

static void step(const float *now, float *next, size_t size)
{
    for (size_t y = 1; y < size - 1; y++) {
        for (size_t i = y * size + 1; i < (y + 1) * size - 1; i++) {
            float around = now[i - 1] + now[i + 1] + now[i - size] + now[i + size];
            next[i] = now[i] + HEAT_RATE * (around - 4 * now[i]);
        }
    }
}

bool heat_solve_plainly(const struct problem *problem, float *plates)
{
    size_t bytes = plate_cells(problem) * sizeof(float);
    float *spare = malloc(bytes);
    if (!spare)
        return false;
    for (int plate = 0; plate < problem->plates; plate++, plates += plate_cells(problem)) {
        float *both[2] = {plates, memcpy(spare, plates, bytes)};
        for (int i = 0; i < problem->steps; i++)
            step(both[i % 2], both[1 - i % 2], (size_t)problem->size);
        if (problem->steps % 2)
            memcpy(plates, spare, bytes);
    }
    free(spare);
    return true;
}

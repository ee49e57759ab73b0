/* The demo's step as one would write it for a thread pool. Built once for each CPU target. */
#ifndef BENCH_PEER_HEAT_H
#define BENCH_PEER_HEAT_H

#include <stddef.h>

struct heat_step {
    const float *now;
    float *next;
    int size;
    float rate;
};

struct peer_heat {
    void (*with_openmp)(const struct heat_step *step);
    void (*rows)(void *step, size_t first, size_t count); /* a task of pthreadpool's */
};

extern const struct peer_heat peer_heat_x86_64, peer_heat_x86_64_v3, peer_heat_x86_64_v4,
    peer_heat_aarch64;

#endif

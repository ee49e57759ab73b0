/* A small program that makes every kind of call, on a device and on the mock, and copes with being
 * refused. */
#ifndef SCARCITY_ERRAND_H
#define SCARCITY_ERRAND_H

#include <axle/axle.h>

#include <stdbool.h>

struct outcome {
    bool finished;
    const char *complaint; /* the first thing that went as it should not, or NULL */
    char words[1024];      /* the last error at that time */
};

/* It stops at a refusal, unless it retries each once. Returns when its runtime has ended. */
struct outcome errand_run(const char *device, axle_runtime_options options, bool retries);

/* Fails the test on a complaint, or if it stopped although nothing was refused. */
void assert_coped(struct outcome outcome, const char *refused, int granted);

#endif

/* The same work through Axle and through the CUDA Runtime. */
#ifndef BENCH_CUDA_SIDES_H
#define BENCH_CUDA_SIDES_H

#include "../bench.h"

enum operation {
    LAUNCH,
    LAUNCH_ADOPTED, /* on the CUDA side's stream */
    COPY_TO_DEVICE,
    COPY_TO_HOST,
    FILL,
    RECORD,
    HOP /* wait for the other stream's event, launch, and record */
};

/* The workload's buffers. */
enum {
    ON_HOST, /* pinned */
    ON_DEVICE
};

struct job {
    struct workload workload; /* first, so that measure() can pass the job on */
    enum operation operation;
    bool axle_has_context;
};

/* What the two sides share, so that neither is luckier with its memory or its code. */
struct shared {
    int ordinal;
    const axle_image *image;
    void *buffers[2];
};

/* with_axle.c. Opening reports the device. */
void through_axle_open(const char *device, size_t buffer_size, struct shared *out);
void through_axle_adopt(void *native_stream);
void through_axle_run(const struct job *job);
void through_axle_close(void);

/* with_cuda.c. The first says why there is no GPU, or gives NULL. Opening gives the stream. */
const char *through_cuda_obstacle(void);
void *through_cuda_open(const struct shared *shared);
void through_cuda_run(const struct job *job);
void through_cuda_close(void);

/* context.c. Opening notes the thread's context. Setting makes that current, or none, and gives up
 * if anything else has changed it. */
void context_open(void);
void context_set(bool current);

#endif

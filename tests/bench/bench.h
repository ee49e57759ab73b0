#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <axle/backend.h>

#include <stdbool.h>

/* What both sides of a comparison are asked to do. */
struct workload {
    int count;     /* operations in one sample */
    int sync_each; /* the host waits after this many */
    int size;      /* groups in a grid, cells along a plate, or bytes */
    void *buffers[2];
};

struct contender {
    const char *name;
    void (*run)(const struct workload *workload);
};

struct timing {
    double median, low, high; /* nanoseconds an operation; low and high are the quartiles */
};

/* measure.c: the two take turns, sample by sample. */
void measure(const struct contender contenders[2], const struct workload *workload, int samples,
             struct timing out[2]);
_Noreturn void give_up(const char *what, const char *why);
#define CHECK(call) ((call) == AXLE_OK ? (void)0 : give_up(#call, axle_last_error()))

/* Prints both timings and their ratio, without ending the line. A cost is the first over the
 * second, and a speed-up the reverse. A target of 0 is none. */
void print_comparison(const struct timing timings[2], const char *peer, double target,
                      bool as_cost);

static inline uint32_t bench_random(uint32_t *state)
{
    *state = *state * 747796405U + 2891336453U;
    return *state >> 12;
}

/* overhead.c: prints its rows that match the filter, and counts them. */
int overhead_run(int samples, const char *filter);

/* checked.c, pool.c, inference.c, replay.c, staged.c, trace.c and triton.c: likewise. */
int pool_run(int samples, const char *filter);
int inference_run(const char *filter);
int replay_run(int samples, const char *filter);
int staged_run(int samples, const char *filter);
int trace_run(int samples, const char *filter);
int triton_run(int samples, const char *filter);
int checked_run(int samples, const char *filter);

/* paced_driver.c: the backend "paced". */
#define PACED_GB_PER_SECOND 25
const axle_backend *paced_entry(const axle_core *core);

/* with_axle.c. Buffers are the CPU device's. */
/* A stream of a new runtime, which goes with it. */
axle_device *open_cpu_stream(axle_stream **out);
void axle_side_open(void);
const axle_device_info *axle_side_device(void);
const char *axle_side_target(void);
void *axle_side_allocate(size_t size);
void axle_side_free(void *pointer);
void axle_side_close(void);
void axle_side_empty(const struct workload *workload);
void axle_side_heat(const struct workload *workload);
void axle_side_hop(const struct workload *workload);
void axle_side_copy(const struct workload *workload);
void axle_side_fill(const struct workload *workload);

#define LARGE_BYTES (256 << 20)
/* memcpy can take thrice as long if its ends lie just apart within a page. So that neither side is
 * luckier with its driver's addresses, the host's end is far from both. */
#define HOST_END(workload, i) ((char *)(workload)->buffers[i] + 2048)
#define POCL_SOURCE                \
    "kernel void empty(void) {}\n" \
    "kernel void store(global int *out, int value) { *out = value; }"

/* with_opencl.c. Gives the platform's name and version, or NULL if PoCL is not installed. */
const char *pocl_side_open(void);
void pocl_side_close(void);
void pocl_side_empty(const struct workload *workload);
void pocl_side_hop(const struct workload *workload);
void pocl_side_allocate(void); /* precedes the rest */
void pocl_side_store(const struct workload *workload);
void pocl_side_upload(const struct workload *workload);
void pocl_side_download(const struct workload *workload);
void pocl_side_copy(const struct workload *workload);

/* with_axle_opencl.c. Gives the device's driver and memory model. */
const char *backend_side_open(void);
void backend_side_close(void);
void backend_side_empty(const struct workload *workload);
void backend_side_store(const struct workload *workload);
void backend_side_upload(const struct workload *workload);
void backend_side_download(const struct workload *workload);
void backend_side_copy(const struct workload *workload);

/* with_openmp.c */
void openmp_side_open(int threads, const char *target);
void openmp_side_empty(const struct workload *workload);
void openmp_side_heat(const struct workload *workload);

#endif

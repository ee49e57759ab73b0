/* The same work, written for Axle and for each peer. */
#ifndef BENCH_SIDES_H
#define BENCH_SIDES_H

#include "bench.h"

#define LARGE_BYTES (256 << 20)

/* A plate before its first step. */
static inline void fill_cells(float *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cells[i] = 20.0F + (float)(i % 7);
}

/* paced_driver.c: the backend "paced". */
#define PACED_GB_PER_SECOND 25
const axle_backend *paced_entry(const axle_core *core);

/* with_axle.c, on the CPU device. */
/* A stream of a new runtime, which goes with it. */
axle_device *open_cpu_stream(axle_stream **out);
void axle_side_open(void);
void axle_side_close(void);
const axle_device_info *axle_side_device(void);
const char *axle_side_target(void);
void axle_side_allocate(struct workload *workload, size_t size); /* and fills both buffers */
void axle_side_free(const struct workload *workload);
void axle_side_first_result(void);
void axle_side_empty(const struct workload *workload);
void axle_side_heat(const struct workload *workload);
void axle_side_hop(const struct workload *workload);
void axle_side_copy(const struct workload *workload);
void axle_side_fill(const struct workload *workload);

/* memcpy can take thrice as long if its ends lie just apart within a page. So that neither side is
 * luckier with its driver's addresses, the host's end is far from both. */
#define HOST_END(workload, i) ((char *)(workload)->buffers[i] + 2048)
#define OPENCL_SOURCE                                                                        \
    "kernel void empty(void) {}\n"                                                           \
    "kernel void store(global int *out, int value) { *out = value; }\n"                      \
    "kernel void heat_step(global const float *restrict now, global float *restrict next,\n" \
    "                      int size, float rate) {\n"                                        \
    "    size_t i = (get_global_id(1) + 1) * size + get_global_id(0) + 1;\n"                 \
    "    float around = now[i - 1] + now[i + 1] + now[i - size] + now[i + size];\n"          \
    "    next[i] = now[i] + rate * (around - 4 * now[i]);\n"                                 \
    "}\n"

/* with_opencl.c. Opening makes one queue, on the first CPU whose platform has that text in its
 * version, and gives false if there is none. Preparing makes all else, with buffers of that size.
 */
bool opencl_side_open(const char *version);
void opencl_side_describe(char name[32], char version[256]);
void opencl_side_prepare(size_t size);
void opencl_side_close(void);
void opencl_side_empty(const struct workload *workload);
void opencl_side_hop(const struct workload *workload);
void opencl_side_heat(const struct workload *workload);
void opencl_side_store(const struct workload *workload);
void opencl_side_upload(const struct workload *workload);
void opencl_side_download(const struct workload *workload);
void opencl_side_copy(const struct workload *workload);

/* with_axle_opencl.c. Gives the device's driver and memory model. */
const char *backend_side_open(void);
void backend_side_close(void);
void backend_side_empty(const struct workload *workload);
void backend_side_store(const struct workload *workload);
void backend_side_upload(const struct workload *workload);
void backend_side_download(const struct workload *workload);
void backend_side_copy(const struct workload *workload);

/* with_threads.c */
void threads_side_open(int threads, const char *target);
void threads_side_close(void);
void openmp_side_empty(const struct workload *workload);
void openmp_side_heat(const struct workload *workload);
void openmp_side_copy(const struct workload *workload);
void openmp_side_fill(const struct workload *workload);
void pthreadpool_side_empty(const struct workload *workload);
void pthreadpool_side_heat(const struct workload *workload);

#endif

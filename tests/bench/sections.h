/* Each measures and reports those of its rows that have the filter in their name. */
#ifndef BENCH_SECTIONS_H
#define BENCH_SECTIONS_H

#include "bench.h"

typedef void section_fn(int samples, const char *filter);
section_fn blas_run, checked_run, gpu_run, growth_run, inference_run, loops_run, opencl_backend_run,
    overhead_run, pool_run, replay_run, runtimes_run, size_run, staged_run, trace_run, triton_run;

#endif

/* What the manual's blocks of C take for granted. */
#include <axle/axle.h>
#include <axle/dlpack.h>
#include <axle/tvm_ffi.h>
#include <stdio.h>

extern axle_runtime *runtime;
extern axle_device *device, *cpu;
extern axle_stream *stream;
extern axle_module *module;
extern axle_kernel *kernel, *attend, *sample;
extern axle_graph *graph;
extern axle_launch launch, small;
extern axle_arg *args, *other_args;
extern uint32_t count, other_count;
extern int i, length;
extern size_t size, chunk, c_bytes;
extern void *memory, *scratch, *result, *x, *y, *out, *c;
extern char *buffer;

/* backends/cpu.md */
axle_status multiply(const axle_cpu_group *group, void *const *arguments);

/* checking.md */
extern int problem;
axle_status call_gemm(void *user, void *native_stream);

/* dlpack.md */
extern struct DLManagedTensorVersioned *lent, *borrowed;
extern int64_t rows, columns;
extern void *owner;
void free_memory(void *user);

/* native.md */
#ifdef WITH_CUBLAS
#include <cublas_v2.h>
extern struct job {
    cublasHandle_t blas;
    int n;
    float a, *x;
} job;
#endif

/* tracing.md */
extern void *profiler;
void profiler_add(void *user, const char *name, const char *where, uint64_t begin, uint64_t end);

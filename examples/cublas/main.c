/* A CUDA Runtime program that lends Axle its stream and its memory.
 *
 * In each round cuBLAS computes Y = W X, and an Axle kernel X = (Y + 1) mod 11. Each needs the
 * other's last result, so any work out of order shows. The numbers are small, whole and exact. */
#include "cublas_kernels.h"

#include <axle/axle.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    N = 64,
    CELLS = N * N,
    MODULUS = 11,
    ROUNDS = 8,
    EXIT_NO_GPU = 77
};

/* The program's own. */
static cudaStream_t stream;
static cublasHandle_t blas;
static void *w, *x, *y;

/* Axle's. */
static axle_device *device;
static axle_stream *adopted;
static axle_kernel *wrap;

static float weights[CELLS], start[CELLS], expected[CELLS], result[CELLS];

/* All three libraries give 0 for success. */
#define CHECK(type, call, why)                               \
    do {                                                     \
        type code = (call);                                  \
        if (code) {                                          \
            fprintf(stderr, "cublas: %s: %s\n", #call, why); \
            exit(EXIT_FAILURE);                              \
        }                                                    \
    } while (0)
#define CUDA(call) CHECK(cudaError_t, call, cudaGetErrorString(code))
#define CUBLAS(call) CHECK(cublasStatus_t, call, cublasGetStatusString(code))
#define AXLE(call) CHECK(axle_status, call, axle_last_error())

/* On the handle's stream. */
static void multiply(void)
{
    const float one = 1, zero = 0;
    CUBLAS(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, w, N, x, N, &zero, y, N));
}

static void launch_wrap(axle_stream *on)
{
    int modulus = MODULUS, n = CELLS;
    axle_launch launch = {sizeof launch, .grid = {N, 1, 1}, .block = {N, 1, 1}};
    axle_arg args[] = {AXLE_ARG_IN(y), AXLE_ARG_OUT(x), AXLE_ARG(modulus), AXLE_ARG(n)};
    AXLE(axle_stream_launch(on, wrap, &launch, args, 4));
}

/* 1. On an adopted stream, calls to both simply take turns. */
static void on_adopted_stream(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        multiply();
        launch_wrap(adopted);
    }
}

static axle_status multiply_on(void *user, void *native_stream)
{
    (void)user;
    CUBLAS(cublasSetStream(blas, native_stream));
    multiply();
    CUBLAS(cublasSetStream(blas, stream)); /* Axle's stream is only lent */
    return AXLE_OK;
}

/* 2. On a stream of Axle's, cuBLAS gets its turn in a native command. Events join the streams. */
static void in_native_commands(void)
{
    axle_stream *own;
    axle_event *event;
    AXLE(axle_stream_create(device, NULL, &own));
    AXLE(axle_event_create(device, 0, &event));
    multiply(); /* the first round is still on the program's stream */
    launch_wrap(adopted);
    AXLE(axle_stream_record(adopted, event));
    AXLE(axle_stream_wait(own, event));
    for (int i = 1; i < ROUNDS; i++) {
        AXLE(axle_stream_call_native(own, multiply_on, NULL));
        launch_wrap(own);
    }
    AXLE(axle_stream_record(own, event));
    AXLE(axle_stream_wait(adopted, event));
    axle_event_release(event);
    axle_stream_release(own);
}

/* 3. The program's own capture takes Axle's launch like any other. */
static void in_captured_graph(void)
{
    cudaGraph_t graph;
    cudaGraphExec_t round;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    multiply();
    launch_wrap(adopted);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiateWithFlags(&round, graph, 0));
    for (int i = 0; i < ROUNDS; i++)
        CUDA(cudaGraphLaunch(round, stream));
    CUDA(cudaStreamSynchronize(stream));
    CUDA(cudaGraphExecDestroy(round));
    CUDA(cudaGraphDestroy(graph));
}

/* 4. Axle's capture takes a native command too. It runs once, and cuBLAS's work is replayed. */
static void in_axles_graph(void)
{
    axle_graph *round;
    AXLE(axle_stream_begin_capture(adopted, NULL));
    AXLE(axle_stream_call_native(adopted, multiply_on, NULL));
    launch_wrap(adopted);
    AXLE(axle_stream_end_capture(adopted, &round));
    for (int i = 0; i < ROUNDS; i++)
        AXLE(axle_stream_replay(adopted, round));
    axle_graph_release(round); /* the replays still run */
}

static bool is_right(const char *name, void (*queue_rounds)(void))
{
    CUDA(cudaMemcpyAsync(x, start, sizeof start, cudaMemcpyHostToDevice, stream));
    queue_rounds();
    CUDA(cudaMemcpyAsync(result, x, sizeof result, cudaMemcpyDeviceToHost, stream));
    AXLE(axle_stream_sync(adopted, AXLE_FOREVER)); /* waits for the program's work too */
    int wrong = 0;
    for (int i = 0; i < CELLS; i++)
        wrong += result[i] != expected[i];
    if (wrong)
        printf("%-20s WRONG in %d of %d cells\n", name, wrong, CELLS);
    else
        printf("%-20s ok\n", name);
    return !wrong;
}

/* Matrices are stored by columns, as cuBLAS has them. */
static void solve_on_host(void)
{
    uint32_t random = 1;
    for (int i = 0; i < CELLS; i++) {
        random = random * 1664525 + 1013904223;
        weights[i] = (float)((random >> 24) % MODULUS);
        expected[i] = start[i] = (float)((random >> 16) % MODULUS);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < CELLS; i++) {
            float sum = 0;
            for (int k = 0; k < N; k++)
                sum += weights[k * N + i % N] * expected[i / N * N + k];
            result[i] = (float)(((int)sum + 1) % MODULUS);
        }
        memcpy(expected, result, sizeof result);
    }
}

/* A device's index is below its ordinal if Axle had to skip an earlier one. Counting down finds it
 * without opening other GPUs. */
static axle_device *find_by_ordinal(axle_runtime *runtime, const char *backend, int ordinal)
{
    for (int index = ordinal; index >= 0; index--) {
        char name[64];
        axle_device *found;
        axle_native_device native = {.struct_size = sizeof native};
        snprintf(name, sizeof name, "%s:%d", backend, index);
        if (axle_device_find(runtime, name, &found) != AXLE_OK ||
            axle_device_get_native(found, &native) != AXLE_OK) {
            fprintf(stderr, "cublas: %s\n", axle_last_error());
        } else if (strcmp(native.api, "cuda") == 0 && native.ordinal == ordinal) {
            printf("CUDA's device %d is Axle's %s\n", ordinal, name);
            return found;
        }
    }
    fprintf(stderr, "cublas: the backend %s does not have CUDA's device %d\n", backend, ordinal);
    exit(EXIT_FAILURE);
}

static bool run(int ordinal, const char *backend)
{
    CUDA(cudaSetDevice(ordinal));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaMalloc(&w, sizeof weights));
    CUDA(cudaMalloc(&x, sizeof start));
    CUDA(cudaMalloc(&y, sizeof start));
    CUDA(cudaMemcpyAsync(w, weights, sizeof weights, cudaMemcpyHostToDevice, stream));
    CUBLAS(cublasCreate(&blas));
    CUBLAS(cublasSetStream(blas, stream));

    axle_runtime *runtime;
    axle_module *module;
    AXLE(axle_runtime_create(NULL, &runtime));
    device = find_by_ordinal(runtime, backend, ordinal);
    AXLE(axle_stream_adopt(device, stream, NULL, &adopted));
    AXLE(axle_module_load(device, cublas_kernels_images, cublas_kernels_image_count, &module));
    AXLE(axle_module_kernel(module, "wrap", &wrap));

    bool right = is_right("adopted stream", on_adopted_stream);
    right &= is_right("native commands", in_native_commands);
    right &= is_right("captured graph", in_captured_graph);
    right &= is_right("Axle's graph", in_axles_graph);

    axle_module_release(module);  /* not sooner: the program's graph does not keep it alive */
    axle_stream_release(adopted); /* before the program destroys its stream */
    axle_runtime_release(runtime);
    CUBLAS(cublasDestroy(blas));
    CUDA(cudaFree(y));
    CUDA(cudaFree(x));
    CUDA(cudaFree(w));
    CUDA(cudaStreamDestroy(stream));
    return right;
}

int main(int argc, char **argv)
{
    char *rest = "";
    long ordinal = argc > 1 ? strtol(argv[1], &rest, 10) : 0;
    if (argc > 3 || (argc > 1 && rest == argv[1]) || *rest || ordinal < 0 || ordinal > 1023) {
        fputs("usage: cublas [ORDINAL [BACKEND]]   CUDA's device (0), and cuda or cudart\n",
              stderr);
        return 2;
    }
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error || !count) {
        printf("no usable GPU: %s\n", cudaGetErrorString(error ? error : cudaErrorNoDevice));
        return EXIT_NO_GPU;
    }
    setvbuf(stdout, NULL, _IOLBF, 0); /* a crash must not take the earlier lines with it */
    solve_on_host();
    bool right = run((int)ordinal, argc > 2 ? argv[2] : "cuda");
    puts(right ? "all results match the host's" : "some results are WRONG");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

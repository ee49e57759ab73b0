/* What a careful CUDA Runtime program would write. */
#include "sides.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK_CUDA(call) check(#call, (call))

static cudaStream_t streams[2];
static cudaEvent_t event;
static char *code;
static cudaLibrary_t library;
static cudaKernel_t empty;

static void check(const char *call, cudaError_t error)
{
    if (error)
        give_up(call, cudaGetErrorString(error));
}

const char *through_cuda_obstacle(void)
{
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    return error || !count ? cudaGetErrorString(error ? error : cudaErrorNoDevice) : NULL;
}

void *through_cuda_open(const struct shared *shared)
{
    code = calloc(shared->image->size + 1, 1); /* PTX must end in a zero */
    if (!code)
        give_up("calloc", "out of memory");
    memcpy(code, shared->image->data, shared->image->size);
    CHECK_CUDA(cudaSetDevice(shared->ordinal));
    CHECK_CUDA(cudaStreamCreateWithFlags(&streams[0], cudaStreamNonBlocking));
    CHECK_CUDA(cudaStreamCreateWithFlags(&streams[1], cudaStreamNonBlocking));
    CHECK_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    CHECK_CUDA(cudaLibraryLoadData(&library, code, NULL, NULL, 0, NULL, NULL, 0));
    CHECK_CUDA(cudaLibraryGetKernel(&empty, library, "empty"));
    int number;
    char version[32];
    CHECK_CUDA(cudaRuntimeGetVersion(&number));
    snprintf(version, sizeof version, "%d.%d", number / 1000, number % 1000 / 10);
    report_peer("CUDA Runtime", version);
    return streams[0];
}

void through_cuda_close(void)
{
    CHECK_CUDA(cudaLibraryUnload(library));
    CHECK_CUDA(cudaEventDestroy(event));
    CHECK_CUDA(cudaStreamDestroy(streams[1]));
    CHECK_CUDA(cudaStreamDestroy(streams[0]));
    free(code);
}

static void queue(const struct job *job, cudaStream_t stream)
{
    static const dim3 one = {1, 1, 1};
    void *host = job->workload.buffers[ON_HOST], *memory = job->workload.buffers[ON_DEVICE];
    int size = job->workload.size;
    void *args[] = {&memory, &memory, &size};
    switch (job->operation) {
    case LAUNCH:
    case LAUNCH_ADOPTED:
        CHECK_CUDA(cudaLaunchKernel(empty, one, one, args, 0, stream));
        break;
    case COPY_TO_DEVICE:
        CHECK_CUDA(cudaMemcpyAsync(memory, host, (size_t)size, cudaMemcpyHostToDevice, stream));
        break;
    case COPY_TO_HOST:
        CHECK_CUDA(cudaMemcpyAsync(host, memory, (size_t)size, cudaMemcpyDeviceToHost, stream));
        break;
    case FILL:
        CHECK_CUDA(cudaMemsetAsync(memory, 'x', (size_t)size, stream));
        break;
    case RECORD:
        CHECK_CUDA(cudaEventRecord(event, stream));
        break;
    case HOP:
        CHECK_CUDA(cudaStreamWaitEvent(stream, event, 0));
        CHECK_CUDA(cudaLaunchKernel(empty, one, one, args, 0, stream));
        CHECK_CUDA(cudaEventRecord(event, stream));
        break;
    }
}

void through_cuda_run(const struct job *job)
{
    cudaStream_t stream = streams[0];
    for (int done = 0; done < job->workload.count; done += job->workload.sync_each) {
        for (int i = 0; i < job->workload.sync_each; i++) {
            if (job->operation == HOP)
                stream = streams[i % 2];
            queue(job, stream);
        }
        CHECK_CUDA(cudaStreamSynchronize(stream));
    }
}

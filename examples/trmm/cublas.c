/* Tile products with cuBLAS, each in a native command. The library is opened when a device needs
 * it, so that the program starts on machines without CUDA. */
#include "library.h"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* cublas_v2.h makes macros of these names, which give the exported ones. */
/* clang-format off */
#define EACH_FUNCTION(X)                                                         \
    X(cublasCreate) X(cublasDestroy) X(cublasSetStream) X(cublasGetStatusString) \
    X(cublasSgemm) X(cublasDgemm) X(cublasCgemm) X(cublasZgemm)                  \
    X(cublasStrmm) X(cublasDtrmm) X(cublasCtrmm) X(cublasZtrmm)
/* clang-format on */
#define DECLARE(name) __typeof__(name) *name;
#define STRING(name) #name

struct state {
    EACH_FUNCTION(DECLARE)
    axle_device *device;
    cublasHandle_t handle;
    const struct task *task; /* during a native command */
};

static axle_status result_of(const struct state *state, const char *what, cublasStatus_t code)
{
    if (code == CUBLAS_STATUS_SUCCESS)
        return AXLE_OK;
    return axle_fail(AXLE_ERROR_BACKEND, "cuBLAS could not %s: %s", what,
                     state->cublasGetStatusString(code));
}

static cublasOperation_t operation(char trans)
{
    return trans == 'N' ? CUBLAS_OP_N : trans == 'T' ? CUBLAS_OP_T : CUBLAS_OP_C;
}

static cublasStatus_t multiply(const struct state *state, const struct task *task)
{
    const struct trmm_problem *p = &task->of;
    const struct factors f = factors_of(p);
    /* A real number is the first half of a complex one. */
    const cuComplex singles[] = {{(float)p->alpha[0], (float)p->alpha[1]}, {1, 0}};
    const cuDoubleComplex doubles[] = {{p->alpha[0], p->alpha[1]}, {1, 0}};
    const void *alpha = trmm_is_double(p) ? (const void *)&doubles[0] : &singles[0];
    const void *one = trmm_is_double(p) ? (const void *)&doubles[1] : &singles[1];
#define MULTIPLY(trmm, gemm)                                                                \
    task->diagonal                                                                          \
        ? state->trmm(state->handle, p->side == 'L' ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, \
                      p->uplo == 'L' ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER,     \
                      operation(p->trans),                                                  \
                      p->diag == 'U' ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, (int)p->m,  \
                      (int)p->n, alpha, p->a, (int)p->lda, p->b, (int)p->ldb, task->c,      \
                      (int)task->ldc)                                                       \
        : state->gemm(state->handle, operation(f.x.trans), operation(f.y.trans), (int)p->m, \
                      (int)p->n, (int)task->k, alpha, f.x.at, f.x.ld, f.y.at, f.y.ld, one,  \
                      task->c, (int)task->ldc)
    switch (p->precision) {
    case 'S':
        return MULTIPLY(cublasStrmm, cublasSgemm);
    case 'D':
        return MULTIPLY(cublasDtrmm, cublasDgemm);
    case 'C':
        return MULTIPLY(cublasCtrmm, cublasCgemm);
    default:
        return MULTIPLY(cublasZtrmm, cublasZgemm);
    }
}

static axle_status multiply_natively(void *user, void *native_stream)
{
    const struct state *state = user;
    TRY(result_of(state, "take the stream", state->cublasSetStream(state->handle, native_stream)));
    return result_of(state, "multiply two tiles", multiply(state, state->task));
}

/* The checker cannot see into a native command. Tiles are packed. */
static axle_status mark_accesses(axle_device *device, axle_stream *stream, const struct task *task)
{
    const struct trmm_problem *p = &task->of;
    size_t depth = (size_t)task->k * trmm_element_size(p);
    size_t c_size = (size_t)(p->m * p->n) * trmm_element_size(p);
    TRY(axle_stream_mark_access(stream, device, p->a, depth * trmm_order(p), AXLE_ACCESS_READ));
    TRY(axle_stream_mark_access(stream, device, p->b, depth * trmm_lines(p), AXLE_ACCESS_READ));
    return axle_stream_mark_access(stream, device, task->c, c_size, AXLE_ACCESS_WRITE);
}

static axle_status queue(void *opened, axle_stream *stream, const struct task *task)
{
    struct state *state = opened;
    TRY(mark_accesses(state->device, stream, task));
    state->task = task;
    return axle_stream_call_native(stream, multiply_natively, state);
}

static axle_status create_handle(void *user, void *native_stream)
{
    struct state *state = user;
    (void)native_stream;
    return result_of(state, "start", state->cublasCreate(&state->handle));
}

static axle_status destroy_handle(void *user, void *native_stream)
{
    struct state *state = user;
    (void)native_stream;
    cublasStatus_t code = state->cublasDestroy(state->handle);
    state->handle = NULL;
    return result_of(state, "end", code);
}

/* A handle belongs to the context that is current, which a native command sees to. */
static axle_status call_in_context(struct state *state, axle_native_fn function)
{
    axle_stream_options options = {sizeof options, .label = "trmm cuBLAS handle"};
    axle_stream *stream;
    TRY(axle_stream_create(state->device, &options, &stream));
    axle_status status = axle_stream_call_native(stream, function, state);
    axle_stream_release(stream);
    return status;
}

/* The library is never closed, since CUDA's leave handlers behind. */
static axle_status find_functions(struct state *state)
{
    char usual[32];
    snprintf(usual, sizeof usual, "libcublas.so.%d", CUBLAS_VER_MAJOR);
    const char *chosen = secure_getenv("AXLE_CUBLAS_LIBRARY");
    void *library = dlopen(chosen && *chosen ? chosen : usual, RTLD_NOW | RTLD_LOCAL);
#define FIND(name) &&(*(void **)&state->name = dlsym(library, STRING(name)))
    if (library EACH_FUNCTION(FIND))
        return AXLE_OK;
    return axle_fail(AXLE_ERROR_NOT_FOUND, "no cuBLAS: %s", dlerror());
}

static bool suits(axle_device *device)
{
    axle_device_info info = {.struct_size = sizeof info};
    return axle_device_get_info(device, &info) == AXLE_OK && strstr(info.image_formats, "cubin") &&
           strcmp(info.vendor, "NVIDIA") == 0 &&
           capability_of(device, AXLE_CAPABILITY_NATIVE_HANDLES) != AXLE_ABSENT;
}

static axle_status open_state(axle_device *device, void **out_state)
{
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return NO_MEMORY();
    state->device = device;
    axle_status status = find_functions(state);
    if (status == AXLE_OK)
        status = call_in_context(state, create_handle);
    if (status == AXLE_OK)
        *out_state = state;
    else
        free(state);
    return status;
}

static void close_state(void *opened)
{
    struct state *state = opened;
    call_in_context(state, destroy_handle);
    if (state->handle) /* a lost device runs no native command */
        destroy_handle(state, NULL);
    free(state);
}

const struct library cublas_library = {
    .name = "cuBLAS", .suits = suits, .open = open_state, .queue = queue, .close = close_state};

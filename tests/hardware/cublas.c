/* As much of cuBLAS as the examples use, for the simulated CUDA Runtime. The product is a kernel on
 * the handle's stream, so it is ordered and captured as the real one is. */
#include "product.h"
#include "product_kernels.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

struct cublasContext {
    cudaStream_t stream;
    cudaLibrary_t library;
    cudaKernel_t multiply;
};

static cudaError_t load(cudaLibrary_t *out, const axle_image *image)
{
    if (strcmp(image->format, "cubin") != 0 && strcmp(image->format, "ptx") != 0)
        return cudaErrorInvalidKernelImage;
    char *code = calloc(image->size + 1, 1); /* PTX must end in a zero */
    if (!code)
        return cudaErrorMemoryAllocation;
    memcpy(code, image->data, image->size);
    cudaError_t error = cudaLibraryLoadData(out, code, NULL, NULL, 0, NULL, NULL, 0);
    free(code);
    return error;
}

cublasStatus_t cublasCreate(cublasHandle_t *out)
{
    struct cublasContext context = {0};
    for (uint32_t i = 0; i < product_kernels_image_count; i++)
        if (load(&context.library, &product_kernels_images[i]) == cudaSuccess)
            break;
    if (!context.library || cudaLibraryGetKernel(&context.multiply, context.library, "multiply"))
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *out = malloc(sizeof context);
    if (!*out)
        return CUBLAS_STATUS_ALLOC_FAILED;
    **out = context;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    int failed = cudaDeviceSynchronize() || cudaLibraryUnload(handle->library);
    free(handle);
    return failed ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_NOT_SUPPORTED ? "the stand-in for cuBLAS cannot do that"
                                                 : "the stand-in for cuBLAS failed";
}

static struct product_factor factor(int ld, cublasOperation_t operation)
{
    return (struct product_factor){ld, operation != CUBLAS_OP_N,
                                   .conjugated = operation == CUBLAS_OP_C};
}

static void read_number(const struct product *p, const void *number, double *out)
{
    for (int part = 0; part < p->parts && number; part++)
        out[part] = p->is_double ? ((const double *)number)[part] : ((const float *)number)[part];
}

/* The real one can overwrite B in a trmm. */
static cublasStatus_t launch(cublasHandle_t handle, struct product p, const void *alpha,
                             const void *x, const void *y, const void *beta, void *c)
{
    if (p.m < 0 || p.n < 0 || p.k < 0 || p.x.ld < (p.x.transposed ? p.k : p.m) ||
        p.y.ld < (p.y.transposed ? p.n : p.k) || p.ldc < p.m)
        return CUBLAS_STATUS_INVALID_VALUE;
    if (c == x || c == y)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    read_number(&p, alpha, p.alpha);
    read_number(&p, beta, p.beta);
    void *args[] = {&p, &x, &y, &c};
    dim3 grid = {((unsigned)p.m + 15) / 16, ((unsigned)p.n + 15) / 16, 1};
    cudaError_t error =
        cudaLaunchKernel(handle->multiply, grid, (dim3){16, 16, 1}, args, 0, handle->stream);
    return error ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

#define DEFINE_PRODUCTS(gemm, trmm, type, ...)                                                 \
    cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, \
                        int m, int n, int k, const type *alpha, const type *a, int lda,        \
                        const type *b, int ldb, const type *beta, type *c, int ldc)            \
    {                                                                                          \
        struct product p = {__VA_ARGS__, m, n, k, ldc, factor(lda, a_op), factor(ldb, b_op)};  \
        return launch(handle, p, alpha, a, b, beta, c);                                        \
    }                                                                                          \
    cublasStatus_t trmm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,   \
                        cublasOperation_t a_op, cublasDiagType_t diag, int m, int n,           \
                        const type *alpha, const type *a, int lda, const type *b, int ldb,     \
                        type *c, int ldc)                                                      \
    {                                                                                          \
        struct product_factor of_a = factor(lda, a_op);                                        \
        struct product_factor of_b = factor(ldb, CUBLAS_OP_N);                                 \
        of_a.lower = uplo == CUBLAS_FILL_MODE_LOWER;                                           \
        of_a.upper = uplo == CUBLAS_FILL_MODE_UPPER;                                           \
        of_a.unit = diag == CUBLAS_DIAG_UNIT;                                                  \
        struct product left = {__VA_ARGS__, m, n, m, ldc, of_a, of_b};                         \
        struct product right = {__VA_ARGS__, m, n, n, ldc, of_b, of_a};                        \
        return side == CUBLAS_SIDE_LEFT ? launch(handle, left, alpha, a, b, NULL, c)           \
                                        : launch(handle, right, alpha, b, a, NULL, c);         \
    }

DEFINE_PRODUCTS(cublasSgemm, cublasStrmm, float, .is_double = 0, .parts = 1)
DEFINE_PRODUCTS(cublasDgemm, cublasDtrmm, double, .is_double = 1, .parts = 1)
DEFINE_PRODUCTS(cublasCgemm, cublasCtrmm, cuComplex, .is_double = 0, .parts = 2)
DEFINE_PRODUCTS(cublasZgemm, cublasZtrmm, cuDoubleComplex, .is_double = 1, .parts = 2)

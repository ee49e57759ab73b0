/* Tile products with OpenBLAS, in place. Each is a launch whose groups take a strip of the lines.
 *
 * OpenBLAS's number of threads is one setting for the whole process, so it is the program's to
 * make. If that is 1, Axle's threads each take a strip. Otherwise there is one strip, which
 * OpenBLAS spreads over its own threads. Either way no two threads compete for a core. */
#include "library.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

enum {
    STRIP_GRAIN = 16
};

struct state {
    axle_module *module;
    axle_kernel *kernel;
    uint32_t threads;
};

static enum CBLAS_TRANSPOSE operation(char trans)
{
    return trans == 'N' ? CblasNoTrans : trans == 'T' ? CblasTrans : CblasConjTrans;
}

void trmm_with_cblas(const struct trmm_problem *problem)
{
    const struct trmm_problem *p = problem;
    const float single[] = {(float)p->alpha[0], (float)p->alpha[1]};
#define TRMM(function, alpha)                                                              \
    function(CblasColMajor, p->side == 'L' ? CblasLeft : CblasRight,                       \
             p->uplo == 'L' ? CblasLower : CblasUpper, operation(p->trans),                \
             p->diag == 'U' ? CblasUnit : CblasNonUnit, (int)p->m, (int)p->n, alpha, p->a, \
             (int)p->lda, p->b, (int)p->ldb)
    if (p->precision == 'S')
        TRMM(cblas_strmm, single[0]);
    else if (p->precision == 'D')
        TRMM(cblas_dtrmm, p->alpha[0]);
    else if (p->precision == 'C')
        TRMM(cblas_ctrmm, single);
    else
        TRMM(cblas_ztrmm, p->alpha);
}

static void add_product(const struct task *task)
{
    const struct trmm_problem *p = &task->of;
    const struct factors f = factors_of(p);
    const float single[] = {(float)p->alpha[0], (float)p->alpha[1]};
#define GEMM(function, alpha, one)                                                            \
    function(CblasColMajor, operation(f.x.trans), operation(f.y.trans), (int)p->m, (int)p->n, \
             (int)task->k, alpha, f.x.at, f.x.ld, f.y.at, f.y.ld, one, task->c, (int)task->ldc)
    if (p->precision == 'S')
        GEMM(cblas_sgemm, single[0], 1);
    else if (p->precision == 'D')
        GEMM(cblas_dgemm, p->alpha[0], 1);
    else if (p->precision == 'C')
        GEMM(cblas_cgemm, single, ((const float[]){1, 0}));
    else
        GEMM(cblas_zgemm, p->alpha, ((const double[]){1, 0}));
}

static axle_status multiply_strip(const axle_cpu_group *group, void *const *args)
{
    struct task task = *(const struct task *)args[0];
    int64_t width = *(const int64_t *)args[1];
    int64_t first = group->id[0] * width;
    bool left = task.of.side == 'L';
    task.of = trmm_slice(&task.of, first, MIN(width, trmm_lines(&task.of) - first));
    task.c = element_at(&task.of, task.c, task.ldc, left ? 0 : first, left ? first : 0);
    if (task.diagonal)
        trmm_with_cblas(&task.of);
    else
        add_product(&task);
    return AXLE_OK;
}

static axle_status queue(void *opened, axle_stream *stream, const struct task *task)
{
    const struct state *state = opened;
    int64_t lines = trmm_lines(&task->of);
    int64_t strips = openblas_get_num_threads() == 1 ? state->threads : 1;
    int64_t width = divide_up(lines, strips * STRIP_GRAIN) * STRIP_GRAIN;
    axle_launch launch = {sizeof launch, .grid = {(uint32_t)divide_up(lines, width), 1, 1},
                          .block = {1, 1, 1}};
    /* The last three only tell Axle's layers what the task touches. */
    axle_arg args[] = {AXLE_ARG(*task), AXLE_ARG(width), AXLE_ARG_IN(task->of.a),
                       AXLE_ARG_IN(task->of.b), AXLE_ARG_OUT(task->c)};
    return axle_stream_launch(stream, state->kernel, &launch, args, 5);
}

static bool suits(axle_device *device)
{
    axle_device_info info = {.struct_size = sizeof info};
    return axle_device_get_info(device, &info) == AXLE_OK &&
           strstr(info.image_formats, "cpu-functions") &&
           capability_of(device, AXLE_CAPABILITY_HOST_MEMORY) == AXLE_NATIVE;
}

static void close_state(void *opened)
{
    axle_module_release(((struct state *)opened)->module);
    free(opened);
}

static axle_status load_kernel(struct state *state, axle_device *device)
{
    axle_cpu_function function = {sizeof function, .name = "openblas", .kernel = multiply_strip};
    axle_image image = {sizeof image, .format = "cpu-functions", .data = &function,
                        .size = sizeof function};
    axle_device_info info = {.struct_size = sizeof info};
    TRY(axle_device_get_info(device, &info));
    state->threads = info.compute_units;
    TRY(axle_module_load(device, &image, 1, &state->module));
    return axle_module_kernel(state->module, function.name, &state->kernel);
}

static axle_status open_state(axle_device *device, void **out_state)
{
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return NO_MEMORY();
    axle_status status = load_kernel(state, device);
    if (status == AXLE_OK)
        *out_state = state;
    else
        close_state(state);
    return status;
}

const struct library openblas_library = {.name = "OpenBLAS",
                                         .in_place = true,
                                         .suits = suits,
                                         .open = open_state,
                                         .queue = queue,
                                         .close = close_state};

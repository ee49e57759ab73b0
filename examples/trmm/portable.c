/* Tile products with the portable kernel. Double precision is a module of its own, since a device
 * without it refuses any module that has it. */
#include "kernels.h"
#include "library.h"
#include "trmm_double_kernels.h"
#include "trmm_single_kernels.h"

#include <stdlib.h>

struct state {
    axle_device *device;
    axle_module *modules[2]; /* single and double */
    axle_kernel *kernel;     /* for the precision that was loaded last */
};

static axle_status load(void *opened, const struct trmm_problem *problem)
{
    struct state *state = opened;
    bool wide = trmm_is_double(problem);
    if (wide && capability_of(state->device, AXLE_CAPABILITY_FLOAT64) == AXLE_ABSENT)
        return axle_fail(AXLE_ERROR_UNSUPPORTED, "it has no double precision");
    if (!state->modules[wide])
        TRY(axle_module_load(
            state->device, wide ? trmm_double_kernels_images : trmm_single_kernels_images,
            wide ? trmm_double_kernels_image_count : trmm_single_kernels_image_count,
            &state->modules[wide]));
    const char *name = trmm_is_complex(problem) ? "complex_product" : "real_product";
    TRY(axle_module_kernel(state->modules[wide], name, &state->kernel));
    axle_kernel_info info = {.struct_size = sizeof info};
    TRY(axle_kernel_get_info(state->kernel, &info));
    if (info.max_group_threads < GROUP * GROUP)
        return axle_fail(AXLE_ERROR_UNSUPPORTED, "its groups have at most %u threads, not %d",
                         info.max_group_threads, GROUP * GROUP);
    return AXLE_OK;
}

static int form_of_a(const struct task *task)
{
    const struct trmm_problem *p = &task->of;
    int form = (p->trans != 'N' ? FORM_TRANSPOSED : 0) | (p->trans == 'C' ? FORM_CONJUGATED : 0);
    if (task->diagonal)
        form |= (op_a_is_upper(p) ? FORM_UPPER : FORM_LOWER) | (p->diag == 'U' ? FORM_UNIT : 0);
    return form;
}

static axle_status queue(void *opened, axle_stream *stream, const struct task *task)
{
    const struct state *state = opened;
    const struct trmm_problem *p = &task->of;
    const struct factors f = factors_of(p);
    const int sizes[] = {(int)p->m, (int)p->n, (int)task->k, (int)task->ldc};
    const int x_form = p->side == 'L' ? form_of_a(task) : 0;
    const int y_form = p->side == 'R' ? form_of_a(task) : 0;
    const float single[] = {(float)p->alpha[0], (float)p->alpha[1]};
    axle_arg args[] = {AXLE_ARG(sizes[0]),  AXLE_ARG(sizes[1]),  AXLE_ARG(sizes[2]),
                       AXLE_ARG(single[0]), AXLE_ARG(single[1]), AXLE_ARG_IN(f.x.at),
                       AXLE_ARG(f.x.ld),    AXLE_ARG(x_form),    AXLE_ARG_IN(f.y.at),
                       AXLE_ARG(f.y.ld),    AXLE_ARG(y_form),    AXLE_ARG_OUT(task->c),
                       AXLE_ARG(sizes[3])};
    if (trmm_is_double(p)) {
        args[3] = (axle_arg)AXLE_ARG(p->alpha[0]);
        args[4] = (axle_arg)AXLE_ARG(p->alpha[1]);
    }
    axle_launch launch = {
        sizeof launch, .block = {GROUP, GROUP, 1},
        .grid = {(uint32_t)divide_up(p->m, BLOCK), (uint32_t)divide_up(p->n, BLOCK), 1}};
    return axle_stream_launch(stream, state->kernel, &launch, args, sizeof args / sizeof args[0]);
}

static axle_status open_state(axle_device *device, void **out_state)
{
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return NO_MEMORY();
    state->device = device;
    *out_state = state;
    return AXLE_OK;
}

static void close_state(void *opened)
{
    struct state *state = opened;
    axle_module_release(state->modules[0]);
    axle_module_release(state->modules[1]);
    free(state);
}

const struct library portable_library = {
    .name = "kernel", .open = open_state, .load = load, .queue = queue, .close = close_state};

#include "trial.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

axle_runtime *runtime;
axle_device *devices[4];
uint32_t device_count;
static atomic_int leaks;

static void count_leaks(void *user, uint32_t level, const char *message)
{
    if (strncmp(message, "leak", 4) == 0) {
        print_error("%s\n", message);
        leaks++;
    }
}

void open_devices(char **names, int count)
{
    axle_runtime_options options = {sizeof options, AXLE_RUNTIME_CHECK, .log = count_leaks};
    assert_ok(axle_runtime_create(&options, &runtime));
    assert_in_range(count, 1, COUNT(devices));
    for (device_count = 0; device_count < (uint32_t)count; device_count++)
        devices[device_count] = device_named(runtime, names[device_count]);
    openblas_set_num_threads(1);
}

int close_devices(void **state)
{
    axle_runtime_release(runtime);
    if (leaks)
        exit(EXIT_FAILURE); /* CMocka does not count a failure of a group's tear-down */
    return 0;
}

struct trmm_team *new_team(struct trmm_options options)
{
    struct trmm_team *team = NULL;
    const double equal[] = {1, 1, 1, 1};
    if (!options.weights)
        options.weights = equal;
    assert_ok(trmm_team_create(devices, device_count, &options, &team));
    return team;
}

struct trial trial_new(const char *letters, int64_t m, int64_t n)
{
    struct trial trial = {.problem = {letters[0], letters[1], letters[2], letters[3], letters[4], m,
                                      n, .alpha = {3.5}, .ldb = m + 5}};
    struct trmm_problem *p = &trial.problem;
    p->alpha[1] = trmm_is_complex(p) ? -4.2 : 0;
    p->lda = trmm_order(p) + 3;
    trial.a_size = matrix_size(p, p->lda, trmm_order(p));
    trial.b_size = matrix_size(p, p->ldb, n);
    p->a = trial.a = matrix_new(trial.a_size);
    p->b = matrix_new(trial.b_size);
    trial.expected = matrix_new(trial.b_size);
    matrix_fill_a(p, trial.a);
    matrix_fill_b(p, 0);
    memcpy(trial.expected, p->b, trial.b_size);
    return trial;
}

void trial_free(struct trial *trial)
{
    free(trial->expected);
    free(trial->problem.b);
    free(trial->a);
}

void assert_right(struct trial *trial)
{
    const struct trmm_problem *p = &trial->problem;
    struct trmm_problem reference = *p;
    reference.b = trial->expected;
    trmm_with_cblas(&reference);
    double *row_sums = malloc((size_t)p->m * sizeof(double));
    struct verdict verdict = matrix_judge(p, matrix_distance(p, trial->expected, row_sums));
    free(row_sums);
    if (!verdict.right)
        fail_msg("%c%c%c%c%c of %d x %d has the residual %g and the error %g", p->precision,
                 p->side, p->uplo, p->trans, p->diag, (int)p->m, (int)p->n, verdict.residual,
                 verdict.error);
    size_t size = trmm_element_size(p);
    for (int64_t column = 0; column < p->n; column++) {
        size_t padding = (size_t)(column * p->ldb + p->m) * size;
        assert_memory_equal((char *)p->b + padding, (char *)trial->expected + padding, 5 * size);
    }
}

void assert_untouched(const struct trial *trial)
{
    assert_int_equal(memcmp(trial->problem.b, trial->expected, trial->b_size), 0);
}

void assert_product(struct trmm_team *team, const char *letters, int64_t m, int64_t n)
{
    struct trial trial = trial_new(letters, m, n);
    assert_ok(trmm(team, &trial.problem));
    assert_right(&trial);
    trial_free(&trial);
}

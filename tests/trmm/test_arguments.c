/* Special and wrong arguments, and the test of the result itself. */
#include "trial.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

/* A is [1, 2i; NaN, 3] and B is [1; i], so i A^H B is i [1; -2i + 3i]. */
static void a_product_matches_one_worked_out_on_paper(void **state)
{
    const double a[] = {1, 0, NAN, NAN, 0, 2, 3, 0};
    for (int portable = 0; portable < 2; portable++) {
        double b[] = {1, 0, 0, 1};
        struct trmm_problem problem = {'z', 'l', 'u', 'c', 'n', 2, 1, {0, 1}, a, 2, b, 2};
        struct trmm_team *team = new_team((struct trmm_options){1, .portable = portable});
        assert_ok(trmm(team, &problem));
        assert_true(b[0] == 0 && b[1] == 1 && b[2] == -1 && b[3] == 0);
        assert_string_equal(trmm_team_share(team, 0)->library, portable ? "kernel" : "OpenBLAS");
        trmm_team_destroy(team);
    }
}

#define assert_refused(change, words)                                     \
    do {                                                                  \
        struct trmm_problem p = trial.problem;                            \
        (void)(change);                                                   \
        assert_fails(trmm(team, &p), AXLE_ERROR_INVALID_ARGUMENT, words); \
    } while (0)

static void a_bad_argument_is_named_and_leaves_b_untouched(void **state)
{
    struct trmm_team *team = new_team((struct trmm_options){0});
    struct trial trial = trial_new("DLLNN", 10, 20);
    assert_refused(p.precision = 'h', "precision is 'h'");
    assert_refused(p.side = 'U', "side is 'U'");
    assert_refused(p.uplo = 0, "uplo is 0");
    assert_refused(p.trans = (char)200, "trans is 200");
    assert_refused(p.diag = ' ', "diag is ' '");
    assert_refused(p.m = -1, "m is -1");
    assert_refused(p.n = (int64_t)1 << 32, "n is 4294967296");
    assert_refused(p.m = INT64_MAX, "m is");
    assert_refused(p.m = p.lda = p.ldb = INT32_MAX, "m is 2147483647 and n is 20, and no memory");
    assert_refused(p.lda = 9, "lda is 9");
    assert_refused(p.side = 'R', "lda is 13");
    assert_refused(p.ldb = 9, "ldb is 9");
    assert_refused((p.m = 0, p.ldb = 0), "ldb is 0");
    assert_refused(p.n = p.ldb = INT32_MAX, "ldb is 2147483647, and no memory");
    assert_refused(p.alpha[1] = 1, "alpha");
    assert_refused(p.a = NULL, "a is NULL");
    assert_refused(p.b = NULL, "b is NULL");
    assert_fails(trmm(team, NULL), AXLE_ERROR_INVALID_ARGUMENT, "problem is NULL");
    assert_fails(trmm(NULL, &trial.problem), AXLE_ERROR_INVALID_ARGUMENT, "team is NULL");
    assert_untouched(&trial);
    assert_ok(trmm(team, &trial.problem));
    assert_right(&trial);
    trial_free(&trial);
    trmm_team_destroy(team);
}

static void a_bad_team_is_refused(void **state)
{
    const struct {
        axle_device *second;
        struct trmm_options options;
        const char *words;
    } cases[] = {
        {NULL, {0}, "devices[1] is NULL"},
        {devices[0], {0}, "devices[1] is devices[0] again"},
        {devices[1], {.tile = -1}, "tile is -1"},
        {devices[1], {.weights = (double[]){1, -1}}, "weights[1] is -1"},
        {devices[1], {.weights = (double[]){NAN, 1}}, "weights[0]"},
        {devices[1], {.weights = (double[]){0, 0}}, "weights are all 0"},
    };
    struct trmm_team *team = NULL;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(trmm_team_create((axle_device *[]){devices[0], cases[i].second}, 2,
                                      &cases[i].options, &team),
                     AXLE_ERROR_INVALID_ARGUMENT, cases[i].words);
    assert_fails(trmm_team_create(devices, 0, NULL, &team), AXLE_ERROR_INVALID_ARGUMENT, "devices");
    assert_null(team);
}

static void what_cannot_be_done_is_refused_before_any_device_starts(void **state)
{
    const struct {
        struct trmm_options options;
        axle_status status;
        const char *words;
    } cases[] = {
        {{.tile = 1, .portable = true}, AXLE_ERROR_LIMIT, "tile is 1, which makes"},
        {{64, 40000, .portable = true}, AXLE_ERROR_OUT_OF_MEMORY, "tile is 64, and three"},
        {{.weights = (double[]){0, 1}}, AXLE_ERROR_UNSUPPORTED, "minimal:0 runs no kernels"},
    };
    struct trial trial = trial_new("SLLNN", 400, 400);
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct trmm_team *team = new_team(cases[i].options);
        assert_fails(trmm(team, &trial.problem), cases[i].status, cases[i].words);
        assert_untouched(&trial);
        trmm_team_destroy(team);
    }
    trial_free(&trial);
}

static void a_device_that_cannot_take_part_is_left_out_with_the_reason(void **state)
{
    struct trmm_team *team = new_team((struct trmm_options){0});
    assert_product(team, "DLLNN", 10, 20);
    assert_int_equal(trmm_team_share(team, 0)->lines, 20);
    assert_string_equal(trmm_team_share(team, 1)->library, "none");
    assert_contains(trmm_team_share(team, 1)->note, "double precision");
    assert_null(trmm_team_share(team, 2));
    trmm_team_destroy(team);
}

static void alpha_zero_and_empty_sizes_read_nothing(void **state)
{
    struct trmm_team *team = new_team((struct trmm_options){0});
    struct trmm_problem empty = {'S', 'L', 'L', 'N', 'N', 0, 7, {1}, NULL, 1, NULL, 1};
    assert_ok(trmm(team, &empty));
    empty = (struct trmm_problem){'S', 'L', 'L', 'N', 'N', 7, 0, {1}, NULL, 7, NULL, 7};
    assert_ok(trmm(team, &empty));

    float b[] = {NAN, INFINITY, 5, 6, 1, 2, 7, 8};
    struct trmm_problem zero = {'C', 'R', 'U', 'T', 'N', 1, 2, {0}, NULL, 2, b, 2};
    assert_ok(trmm(team, &zero));
    assert_memory_equal(b, ((float[]){0, 0, 5, 6, 0, 0, 7, 8}), sizeof b);
    trmm_team_destroy(team);
}

static void openblas_keeps_its_number_of_threads(void **state)
{
    struct trmm_team *team = new_team((struct trmm_options){.tile = 16});
    openblas_set_num_threads(2);
    int threads = openblas_get_num_threads();
    assert_product(team, "DLUNN", 40, 50);
    assert_int_equal(openblas_get_num_threads(), threads);
    openblas_set_num_threads(1);
    trmm_team_destroy(team);
}

static void a_device_that_works_in_place_needs_no_memory(void **state)
{
    struct trmm_team *team = new_team((struct trmm_options){32, .memory_limit = 1});
    struct trial trial = trial_new("DLLNN", 10, 20);
    double speed;
    assert_ok(trmm_estimate(team, &trial.problem, &speed));
    assert_ok(trmm(team, &trial.problem));
    assert_right(&trial);
    assert_int_equal(trmm_team_share(team, 0)->bytes_reserved, 0);
    trial_free(&trial);
    trmm_team_destroy(team);
}

static void cuts_follow_the_weights(void **state)
{
    const double weights[] = {0, 3e307, 0, 1e307, 0};
    const int64_t cuts[] = {0, 0, 75, 75, 100, 100};
    for (uint32_t i = 0; i < COUNT(cuts); i++)
        assert_int_equal(trmm_cut(100, weights, 5, i), cuts[i]);
    assert_int_equal(trmm_cut(INT32_MAX, weights, 5, 2), 3 << 29);
    assert_int_equal(trmm_cut(INT32_MAX, weights, 5, 4), INT32_MAX);
}

static void a_wrong_result_is_noticed(void **state)
{
    const float errors[] = {0.001F, NAN, INFINITY};
    double row_sums[200];
    for (size_t i = 0; i < COUNT(errors); i++) {
        struct trial trial = trial_new("SLLNN", 200, 200);
        ((float *)trial.problem.b)[199 * trial.problem.ldb + 199] += errors[i];
        struct distance distance = matrix_distance(&trial.problem, trial.expected, row_sums);
        assert_false(matrix_judge(&trial.problem, distance).right);
        trial_free(&trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_product_matches_one_worked_out_on_paper),
        cmocka_unit_test(a_bad_argument_is_named_and_leaves_b_untouched),
        cmocka_unit_test(a_bad_team_is_refused),
        cmocka_unit_test(what_cannot_be_done_is_refused_before_any_device_starts),
        cmocka_unit_test(a_device_that_cannot_take_part_is_left_out_with_the_reason),
        cmocka_unit_test(alpha_zero_and_empty_sizes_read_nothing),
        cmocka_unit_test(openblas_keeps_its_number_of_threads),
        cmocka_unit_test(a_device_that_works_in_place_needs_no_memory),
        cmocka_unit_test(cuts_follow_the_weights),
        cmocka_unit_test(a_wrong_result_is_noticed),
    };
    open_devices((char *[]){"cpu"}, 1);
    assert_ok(axle_backend_load(runtime, MINIMAL_PLUGIN, NULL)); /* it runs no kernels */
    devices[device_count++] = device_named(runtime, "minimal");
    return cmocka_run_group_tests(tests, NULL, close_devices);
}

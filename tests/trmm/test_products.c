/* usage: test_products LIBRARY DEVICE...
 *
 * Products that must be right on any devices. The last one must use that library. */
#include "trial.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    VARIANTS = 4 * 2 * 2 * 3 * 2
};

static const char *library;

static const char *variant(unsigned index)
{
    static const char *const choices[] = {"SDCZ", "LR", "LU", "NTC", "NU"};
    static char letters[6];
    for (size_t i = 0; i < COUNT(choices); i++) {
        letters[i] = choices[i][index % strlen(choices[i])];
        index /= strlen(choices[i]);
    }
    return letters;
}

static const struct trmm_share *last_share(const struct trmm_team *team)
{
    return trmm_team_share(team, device_count - 1);
}

static bool is_in_place(void)
{
    return strcmp(library, "OpenBLAS") == 0;
}

static void every_variant_and_precision_matches_cblas(void **state)
{
    struct trmm_team *team = new_team((struct trmm_options){.tile = 19});
    for (unsigned i = 0; i < VARIANTS; i++) {
        assert_product(team, variant(i), 41, 46);
        assert_string_equal(last_share(team)->library, library);
        assert_true(last_share(team)->lines > 0);
    }
    trmm_team_destroy(team);
}

/* Tiles of several groups, which skip different parts of a triangle. */
static void large_ragged_tiles_match(void **state)
{
    struct trmm_team *team = new_team((struct trmm_options){.tile = 270});
    const char *const all[] = {"SLLNU", "SLUNN", "DLLTN", "CLUCU",
                               "DRLNU", "SRUNN", "SRLTN", "ZRUCN"};
    for (size_t i = 0; i < COUNT(all); i++)
        assert_product(team, all[i], all[i][1] == 'L' ? 275 : 5, all[i][1] == 'L' ? 5 : 275);
    assert_product(team, "SLLTN", 70, (int64_t)67 * device_count);
    assert_product(team, "SRLNN", (int64_t)67 * device_count, 70);
    trmm_team_destroy(team);
}

/* The limits give from the three blocks that it needs to more than it wants. */
static void random_shapes_match_under_random_limits(void **state)
{
    unsigned seed = 8;
    for (int i = 0; i < 24; i++) {
        const char *letters = variant((unsigned)rand_r(&seed) % VARIANTS);
        int64_t tile = 1 + rand_r(&seed) % 8;
        uint64_t block = ((uint64_t)(tile * tile) * 16 + 255) / 256 * 256;
        const double weights[] = {rand_r(&seed) % 3 + 0.1, rand_r(&seed) % 3, 1, 2};
        struct trmm_options options = {tile, block * (3 + rand_r(&seed) % 24), .weights = weights};
        struct trmm_team *team = new_team(options);
        int64_t m = 1 + rand_r(&seed) % (5 * tile);
        assert_product(team, letters, m, 1 + rand_r(&seed) % (5 * tile));
        assert_in_range(last_share(team)->bytes_reserved, 0, options.memory_limit);
        trmm_team_destroy(team);
    }
}

/* A has 6 tiles a side, of which 21 count, and the last device gets 6 x 2 of B. */
static void matrices_stream_through_a_pool_that_is_too_small(void **state)
{
    const uint64_t block = sizeof(double) * 8 * 8;
    const struct {
        int blocks, tiles_in;
    } cases[] = {{18, 21 + 12}, {12, 2 * 21 + 12}, {9, 2 * (21 + 12)}, {3, 2 * (21 + 21)}};
    double weights[COUNT(devices)] = {0};
    weights[device_count - 1] = 1;
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct trmm_options options = {8, cases[i].blocks * block, .weights = weights};
        struct trmm_team *team = new_team(options);
        assert_product(team, "DLLNN", 48, 16);
        assert_in_range(last_share(team)->bytes_reserved, 0, options.memory_limit);
        assert_int_equal(last_share(team)->bytes_in, is_in_place() ? 0 : cases[i].tiles_in * block);
        assert_int_equal(last_share(team)->bytes_out, is_in_place() ? 0 : 12 * block);
        trmm_team_destroy(team);
    }
}

static void an_earlier_product_leaves_all_of_a_small_pool_usable(void **state)
{
    struct trmm_team *team =
        new_team((struct trmm_options){8, .memory_limit = sizeof(double) * 8 * 8 * 3});
    assert_product(team, "DLLNN", 1, device_count);
    assert_product(team, "DLLNN", 16, 32);
    trmm_team_destroy(team);
}

static void measured_speeds_share_out_every_line(void **state)
{
    struct trmm_team *team = NULL;
    struct trmm_options options = {.memory_limit = 64 << 10}; /* the default tile must shrink */
    struct trial trial = trial_new("SRUTN", 53, 40);
    double speed = 0;
    assert_ok(trmm_team_create(devices, device_count, &options, &team));
    assert_ok(trmm(team, &trial.problem));
    assert_right(&trial);
    int64_t lines = 0;
    for (uint32_t i = 0; trmm_team_share(team, i); i++)
        lines += trmm_team_share(team, i)->lines;
    assert_int_equal(lines, 53);
    assert_ok(trmm_estimate(team, &trial.problem, &speed));
    assert_true(speed > 0 && speed < 1e16);
    trial_free(&trial);
    trmm_team_destroy(team);
}

/* Elements lie more than 2^32 apart, in memory that is mostly never touched. */
static void huge_leading_dimensions_do_not_overflow(void **state)
{
    struct trial trial = trial_new("SRLTN", 4, 6);
    struct trmm_problem far = trial.problem;
    far.lda = far.ldb = (int64_t)1 << 30;
    size_t size = (size_t)far.lda * 6 * sizeof(float);
    float *both = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(both, MAP_FAILED);
    far.a = both;
    far.b = both + 6;
    matrix_fill_a(&far, both);
    matrix_fill_b(&far, 0);
    struct trmm_team *team = new_team((struct trmm_options){.tile = 4});
    assert_ok(trmm(team, &far));
    for (int64_t column = 0; column < far.n; column++)
        memcpy((float *)trial.problem.b + column * trial.problem.ldb,
               (float *)far.b + column * far.ldb, 4 * sizeof(float));
    assert_right(&trial);
    trmm_team_destroy(team);
    munmap(both, size);
    trial_free(&trial);
}

struct seen {
    double last;
    int calls, falls;
};

static void note_progress(void *user, double done)
{
    struct seen *seen = user;
    seen->falls += done <= seen->last;
    seen->last = done;
    seen->calls++;
}

static void progress_rises_to_one(void **state)
{
    struct seen seen = {0};
    struct trmm_team *team =
        new_team((struct trmm_options){8, .progress = note_progress, .user = &seen});
    assert_product(team, "SLUNN", 30, 20);
    assert_int_equal(seen.falls, 0);
    assert_true(seen.calls >= 100 && seen.last == 1);
    trmm_team_destroy(team);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_and_precision_matches_cblas),
        cmocka_unit_test(large_ragged_tiles_match),
        cmocka_unit_test(random_shapes_match_under_random_limits),
        cmocka_unit_test(matrices_stream_through_a_pool_that_is_too_small),
        cmocka_unit_test(an_earlier_product_leaves_all_of_a_small_pool_usable),
        cmocka_unit_test(measured_speeds_share_out_every_line),
        cmocka_unit_test(huge_leading_dimensions_do_not_overflow),
        cmocka_unit_test(progress_rises_to_one),
    };
    library = argv[1];
    open_devices(argv + 2, argc - 2);
    return cmocka_run_group_tests(tests, NULL, close_devices);
}

/* Random writes, erasures and forgettings on a trail, against an array of each byte's tick. */
#include "check/trail.h"
#include "support.h"

#include <stdlib.h>

enum {
    PLACES = 96,
    SEEDS = 20,
    STEPS = 500
};

/* They lie across the border of two address spaces. */
#define FIRST (((place_t)1 << 64) - PLACES / 2)

static unsigned seed;
static struct run *trail;
static uint64_t model[PLACES];

static uint32_t below(uint64_t bound)
{
    return (uint32_t)((uint64_t)rand_r(&seed) % bound);
}

/* Most are short, and many are alike. */
static uint32_t choose_range(uint32_t *out_begin)
{
    uint32_t unit = below(2) ? 8 : 1;
    *out_begin = below(PLACES / unit) * unit;
    uint32_t end = *out_begin + unit * (1 + below(below(8) ? 2 : PLACES));
    return end < PLACES ? end : PLACES;
}

static void change(struct deed *deed)
{
    uint32_t begin;
    uint32_t end = choose_range(&begin);
    const struct mark *mark = below(8) ? &(struct mark){deed, below(2) ? deed : NULL, 0, 0} : NULL;
    assert_ok(trail_write(&trail, FIRST + begin, FIRST + end, mark));
    for (uint32_t i = begin; i < end; i++)
        model[i] = mark ? deed->tick : 0;
}

static void forget(uint64_t known)
{
    trail_forget(&trail, known);
    for (uint32_t i = 0; i < PLACES; i++)
        model[i] = model[i] > known ? model[i] : 0;
}

static void compare(uint32_t begin, uint32_t end, uint64_t known)
{
    const struct run *run = trail_find(trail, FIRST + begin, FIRST + end, known);
    while (begin < end && model[begin] <= known)
        begin++;
    assert_int_equal(run != NULL, begin < end);
    if (run) {
        assert_true(run->begin <= FIRST + begin && FIRST + begin < run->end);
        assert_int_equal(run->mark.deed->tick, model[begin]);
    }
}

static void trail_is_like_an_array(void **state)
{
    static struct deed deeds[STEPS];
    for (unsigned first = 1; first <= SEEDS; first++) {
        seed = first;
        for (uint64_t tick = 1; tick <= STEPS; tick++) {
            deeds[tick - 1] = (struct deed){.refs = 1, .tick = tick};
            for (uint32_t count = 1 + below(3); count--;)
                change(&deeds[tick - 1]);
            if (!below(16))
                forget(tick - below(tick < 40 ? tick : 40));
            for (uint32_t i = 0; i < PLACES; i++)
                compare(i, i + 1, 0);
            uint32_t begin;
            uint32_t end = choose_range(&begin);
            compare(begin, end, tick - below(tick < 20 ? tick : 20));
        }
        forget(STEPS);
        assert_null(trail);
        for (int i = 0; i < STEPS; i++)
            assert_int_equal(deeds[i].refs, 1);
    }
}

static int height_of(const struct run *run) /* NOLINT(misc-no-recursion) */
{
    int left = run ? height_of(run->left) : -1;
    int right = run ? height_of(run->right) : -1;
    return 1 + (left > right ? left : right);
}

static void evenly_spaced_runs_make_a_low_tree(void **state)
{
    struct deed deed = {.refs = 1, .tick = 1};
    for (int shift = 0; shift <= 32; shift += 4) {
        for (place_t i = 0; i < 4096; i++)
            assert_ok(
                trail_write(&trail, i << shift, (i << shift) + 1, &(struct mark){.deed = &deed}));
        assert_in_range(height_of(trail), 12, 48);
        trail_forget(&trail, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trail_is_like_an_array),
        cmocka_unit_test(evenly_spaced_runs_make_a_low_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

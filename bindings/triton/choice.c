#include "choice.h"

#include <inttypes.h>
#include <stdlib.h>

/* Fitting the device counts most, then the number of conditions, then the bits that they fix. */
static uint64_t merit(const struct loaded *loaded)
{
    uint64_t sum = (uint64_t)loaded->fits << 48;
    for (uint32_t i = 0; i < loaded->variant->condition_count; i++) {
        const struct condition *condition = &loaded->variant->conditions[i];
        if (!condition->negated && condition->mask)
            sum += (1U << 24) + (uint32_t)__builtin_popcountll(condition->mask);
    }
    return sum;
}

static int compare(const void *first, const void *second)
{
    const struct loaded *a = first;
    const struct loaded *b = second;
    if (merit(a) != merit(b))
        return merit(a) > merit(b) ? -1 : 1;
    return (int)a->variant->index - (int)b->variant->index;
}

static void add_condition(struct round *round, const struct condition *condition, uint64_t bit)
{
    struct test *test = round->tests;
    struct test *end = test + round->test_count;
    while (test < end && (test->param != condition->param || test->mask != condition->mask ||
                          test->value != condition->value))
        test++;
    if (test == end) {
        *test = (struct test){
            condition->mask, condition->value, {UINT64_MAX, UINT64_MAX}, condition->param};
        round->test_count++;
    }
    test->survivors[condition->negated] &= ~bit;
}

static axle_status prepare_round(struct round *round, const struct loaded *first, uint32_t count)
{
    size_t most = 1;
    for (uint32_t v = 0; v < count; v++)
        most += first[v].variant->condition_count;
    if (!(round->tests = calloc(most, sizeof *round->tests)))
        return FAIL_NO_MEMORY("a Triton kernel");
    for (uint32_t v = 0; v < count; v++) {
        uint64_t bit = UINT64_C(1) << v;
        round->variants |= bit;
        for (uint32_t i = 0; i < first[v].variant->condition_count; i++)
            add_condition(round, &first[v].variant->conditions[i], bit);
    }
    return AXLE_OK;
}

axle_status choice_prepare(struct choice *choice)
{
    qsort(choice->variants, choice->variant_count, sizeof *choice->variants, compare);
    for (uint32_t first = 0; first < choice->variant_count; first += ROUND_SIZE) {
        uint32_t left = choice->variant_count - first;
        TRY(prepare_round(&choice->rounds[choice->round_count++], &choice->variants[first],
                          left < ROUND_SIZE ? left : ROUND_SIZE));
    }
    return AXLE_OK;
}

void choice_clear(struct choice *choice)
{
    for (uint32_t r = 0; r < choice->round_count; r++)
        free(choice->rounds[r].tests);
}

static bool holds(const struct condition *condition, const uint64_t *numbers)
{
    return ((numbers[condition->param] & condition->mask) == condition->value) !=
           condition->negated;
}

axle_status choice_check(const struct manifest *manifest, const struct variant *variant,
                         const uint64_t *numbers)
{
    for (uint32_t i = 0; i < variant->condition_count; i++) {
        const struct condition *condition = &variant->conditions[i];
        if (holds(condition, numbers))
            continue;
        if (condition->constant) {
            char *text = json_dumps(condition->constant, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
            axle_fail(AXLE_ERROR_INVALID_ARGUMENT, "%s", text ? text : "its constant");
            free(text);
        } else if (condition->negated) {
            axle_fail(AXLE_ERROR_INVALID_ARGUMENT, "other than NULL");
        } else {
            axle_fail(AXLE_ERROR_INVALID_ARGUMENT, "a multiple of %" PRIu64, condition->mask + 1);
        }
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "variant %u needs argument %u (%s) to be %s",
                    variant->index, condition->param, manifest->declared[condition->param].name,
                    axle_last_error());
    }
    return AXLE_OK;
}

void choice_explain(const struct choice *choice, const struct manifest *manifest,
                    const uint64_t *numbers)
{
    const struct variant *nearest = choice->variants[0].variant;
    uint32_t fewest = UINT32_MAX;
    for (uint32_t v = 0; v < choice->variant_count; v++) {
        const struct variant *variant = choice->variants[v].variant;
        uint32_t missed = 0;
        for (uint32_t i = 0; i < variant->condition_count; i++)
            missed += !holds(&variant->conditions[i], numbers);
        if (missed < fewest) {
            fewest = missed;
            nearest = variant;
        }
    }
    axle_status status = choice_check(manifest, nearest, numbers);
    axle_fail(status, "no variant of %s on this device takes these values; of the nearest, %s",
              manifest->name, axle_last_error());
}

/* The trace writes its own numbers. Long ones come only in runs too long for a test. */
#include "support.h"
#include "trace/put.h"

#include <inttypes.h>
#include <stdio.h>

static void assert_like_printf(uint64_t value)
{
    char ours[48], theirs[48];
    *put_number(ours, value) = '\0';
    snprintf(theirs, sizeof theirs, "%" PRIu64, value);
    assert_string_equal(ours, theirs);
    *put_thousandths(ours, value) = '\0';
    snprintf(theirs, sizeof theirs, "%" PRIu64 ".%03" PRIu64, value / 1000, value % 1000);
    assert_string_equal(ours, theirs);
}

static void numbers_of_every_length_are_right(void **state)
{
    for (uint64_t power = 1; power <= UINT64_MAX / 10; power *= 10) {
        assert_like_printf(power - 1);
        assert_like_printf(power * 10);
    }
    for (uint64_t value = UINT64_MAX; value; value -= value / 100 + 1)
        assert_like_printf(value);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_of_every_length_are_right)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "test.h"

#include <string.h>

static struct test *first;

static int compare_tests(const struct test *a, const struct test *b)
{
    static const char sections[] = "PSEMKGV";
    if (a->rule[0] != b->rule[0])
        return (int)(strcspn(sections, a->rule) - strcspn(sections, b->rule));
    int order = strcmp(a->rule, b->rule);
    return order ? order : strcmp(a->name, b->name);
}

void test_register(struct test *test)
{
    struct test **place = &first;
    while (*place && compare_tests(*place, test) < 0)
        place = &(*place)->next;
    test->next = *place;
    *place = test;
}

const struct test *test_list(void)
{
    return first;
}

bool test_matches(const struct test *test, const char *filter)
{
    return !filter || strcmp(test->rule, filter) == 0 || strstr(test->name, filter);
}

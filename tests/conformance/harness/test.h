/* Defining tests, and the list of them. */
#ifndef HARNESS_TEST_H
#define HARNESS_TEST_H

#include <stdbool.h>

struct fixture;

struct test {
    const char *rule, *name;
    void (*body)(struct fixture *f);
    bool fresh;
    struct test *next;
};

/* The body gets `f`, a started fixture. */
#define TEST(rule, name) DEFINE_TEST(rule, name, false)

/* The body runs in a new process that has not called Axle yet, and calls fixture_start(f) when it
 * wants to. It may fork, change the environment, and end by exit(0). */
#define FRESH_TEST(rule, name) DEFINE_TEST(rule, name, true)

#define DEFINE_TEST(rule, name, fresh)                             \
    static void name(struct fixture *f);                           \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        static struct test test = {#rule, #name, name, fresh, 0};  \
        test_register(&test);                                      \
    }                                                              \
    static void name(struct fixture *f __attribute__((unused)))

void test_register(struct test *test);

/* The first test, in the order of the rules. */
const struct test *test_list(void);

/* Whether the filter is NULL, the test's rule, or a part of its name. */
bool test_matches(const struct test *test, const char *filter);

#endif

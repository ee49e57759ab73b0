/* The command line: reading it, and writing the one that repeats a test. */
#ifndef HARNESS_OPTIONS_H
#define HARNESS_OPTIONS_H

#include "fixture.h"
#include "test.h"

enum {
    MOST_WORDS = 1024
};

/* The values of an option that may be repeated. */
struct words {
    const char *list[MOST_WORDS];
    int count;
};

struct options {
    const char *program, *plugin, *kernels, *format, *json, *junit;
    struct words devices, filters, tests, exclusions;
    uint32_t seed, repeat;
    double timeout; /* in seconds */
    bool list, help, version, fail_fast, in_process;
};

extern const char usage[];

/* Says why, and gives false, if the arguments make no sense. */
bool options_parse(int argc, char **argv, struct options *out);

bool options_select(const struct options *options, const struct test *test);

/* A shell's command, with Axle's settings from the environment, for the caller to free. A NULL test
 * stands for all that were selected, and a NULL device likewise. */
char *repeating_command(const struct options *options, struct target target,
                        const struct test *test);

#endif

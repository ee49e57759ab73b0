/* The results of a run. */
#ifndef HARNESS_REPORT_H
#define HARNESS_REPORT_H

#include "test.h"

enum outcome {
    PASSED,
    FAILED,
    SKIPPED
};

enum {
    DETAIL_SIZE = 4096
};

/* json_path may be NULL. Says why, and gives false, if the file cannot be written. */
bool report_begin(const char *json_path);

void report_add(const char *device, const struct test *test, enum outcome outcome,
                const char *detail);

/* Writes the file and the totals, and gives the program's exit status. */
int report_end(void);

#endif

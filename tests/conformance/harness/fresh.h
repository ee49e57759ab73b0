/* Runs a test in a new process: this program again, with --fresh-test. */
#ifndef HARNESS_FRESH_H
#define HARNESS_FRESH_H

#include "fixture.h"
#include "report.h"

#include <sys/types.h>

/* Returns if the test passed there, and ends the running test if not. */
void run_in_fresh_process(const struct test *test, struct target target);

/* Waits for a child of the test's, and ends the test unless the child exited with 0. */
void expect_child_passes(pid_t child);

/* The new process's side. */
int fresh_process_main(const char *test_name, struct target target);
bool is_fresh_process(void);
_Noreturn void end_fresh_process(enum outcome outcome, const char *detail);

#endif

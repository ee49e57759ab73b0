/* Runs tests through CMocka, under a watchdog. */
#ifndef HARNESS_RUNNER_H
#define HARNESS_RUNNER_H

#include "fixture.h"
#include "report.h"

/* A test that takes longer is taken to hang. */
#define TEST_SECONDS 90

/* Adds each result to the report. If a test hangs, this ends the report and the process. */
void test_device(struct target target, const char *filter);

/* Leaves the running test, from its own thread. */
_Noreturn void end_test(enum outcome outcome, const char *detail);

#endif

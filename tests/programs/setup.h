/* What the tests of random programs share. They are run as
 *
 *     PROGRAM DEVICE DEVICE FIRST_SEED COUNT
 *
 * and the mock and the minimal backend are among the devices. */
#ifndef PROGRAMS_SETUP_H
#define PROGRAMS_SETUP_H

#include "program.h"

#include <axle/axle.h>

/* False, after printing the usage, if they make no sense. */
bool read_arguments(int argc, char **argv);

/* Generates each seed's program, and calls the function with it. */
void for_each_program(void (*check)(const struct program *program));

/* Options may be NULL. */
axle_runtime *open_devices(const axle_runtime_options *options, axle_device *devices[DEVICES]);

/* Lists the program up to that operation, and fails the test. */
void fail_at(const struct program *program, int op, const char *what, const char *detail);

/* Fails unless a run has read what the serial model reads. */
void compare_with_model(const struct program *program, const struct results *actual);

#endif

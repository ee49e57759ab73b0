/* A second opinion on a program's order, which shares nothing with the checker or the generator:
 * each operation gets the set of all that come before it, and every two accesses are compared. */
#ifndef PROGRAMS_RACES_H
#define PROGRAMS_RACES_H

#include "program.h"

/* The first operation that races with an earlier one, or that ends a capture with a stream not
 * joined back. NONE if there is none. A launch counts as touching the whole of its buffers. */
int find_first_race(const struct program *program);

#endif

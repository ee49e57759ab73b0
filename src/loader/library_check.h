/* dlopen trusts its file: a short one raises SIGBUS, and a bad table crashes or trips an assertion.
 * This follows every table that the loader follows, first. It cannot judge the code itself. */
#ifndef LOADER_LIBRARY_CHECK_H
#define LOADER_LIBRARY_CHECK_H

#include <axle/base.h>

axle_status library_check(const void *data, size_t size);

#endif

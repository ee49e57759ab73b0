#ifndef NATIVE_LAUNCH_H
#define NATIVE_LAUNCH_H

#include "arguments.h"
#include "kernel.h"

#define LAUNCH_KEYWORDS "shared_bytes=0, cluster=1, cooperative=False"

/* For a method with FAST_KEYWORDS, whose first arguments are `words`. */
bool require_count(Py_ssize_t count, Py_ssize_t least, const char *method, const char *words);

/* From an integer, or from up to three. */
bool read_sizes(PyObject *value, const char *name, uint32_t out[3]);

/* `shape` is the grid and the block, and `named` the values of the keywords. */
bool read_launch(PyObject *const *shape, PyObject *const *named, PyObject *names, axle_launch *out);

PyObject *stream_launch(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names);

#endif

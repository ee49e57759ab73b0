#ifndef NATIVE_TRITON_H
#define NATIVE_TRITON_H

#include "arguments.h"

#include <axle/triton.h>

/* Takes a folder's path, or a tuple of (name, bytes). */
PyObject *device_load_triton(PyObject *self, PyObject *source);

/* The values of the keywords in `names`, which may be NULL, follow the `count` others. */
bool triton_read_arguments(PyObject *kernel, PyObject *const *values, Py_ssize_t count,
                           PyObject *names, Queue *queue, struct arguments *out);

PyObject *stream_launch_triton(PyObject *self, PyObject *const *args, Py_ssize_t count,
                               PyObject *names);

#endif

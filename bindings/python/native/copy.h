/* Copies and fills. */
#ifndef NATIVE_COPY_H
#define NATIVE_COPY_H

#include "objects.h"

PyObject *stream_copy(PyObject *self, PyObject *args, PyObject *kwargs);
PyObject *stream_fill(PyObject *self, PyObject *args, PyObject *kwargs);
PyObject *runtime_copy(PyObject *self, PyObject *args, PyObject *kwargs);
PyObject *buffer_to_bytes(PyObject *self, PyObject *ignored);

#endif

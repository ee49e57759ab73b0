/* What a program tells the checker and the tracer. */
#ifndef NATIVE_MARKS_H
#define NATIVE_MARKS_H

#include "objects.h"

PyObject *buffer_mark_part(PyObject *self, PyObject *ignored);
PyObject *stream_mark_access(PyObject *self, PyObject *args, PyObject *kwargs);

PyObject *runtime_flush_trace(PyObject *self, PyObject *ignored);
/* These take a range's name, or None to end it. */
PyObject *runtime_mark_range(PyObject *self, PyObject *name);
PyObject *stream_mark_range(PyObject *self, PyObject *name);

#endif

#ifndef NATIVE_EVENT_H
#define NATIVE_EVENT_H

#include "objects.h"

PyObject *stream_record(PyObject *self, PyObject *args, PyObject *kwargs);
PyObject *stream_wait(PyObject *self, PyObject *event);

#endif

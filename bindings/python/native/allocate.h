/* The ways to get memory of Axle's. */
#ifndef NATIVE_ALLOCATE_H
#define NATIVE_ALLOCATE_H

#include "buffer.h"

/* Its address is its `pointer`. With no device it is plain host memory. */
Memory *allocate(Device *device, uint32_t kind, size_t size);

PyObject *device_alloc(PyObject *self, PyObject *args, PyObject *kwargs);
PyObject *device_register(PyObject *self, PyObject *source);
PyObject *stream_alloc(PyObject *self, PyObject *args, PyObject *kwargs);

#endif

#ifndef NATIVE_POOL_H
#define NATIVE_POOL_H

#include "objects.h"

/* Retains it. */
PyObject *pool_wrap(Device *device, axle_pool *pool);

PyObject *device_get_pool(PyObject *self, void *closure);

#endif

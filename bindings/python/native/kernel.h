#ifndef NATIVE_KERNEL_H
#define NATIVE_KERNEL_H

#include "signature.h"

typedef struct {
    PyObject ob_base;
    PyObject *module, *name;
    axle_kernel *handle;         /* valid while the module's core is taken */
    struct signature *signature; /* NULL if it is not known */
} Kernel;

/* A reference to the core of the kernel's module. */
Handle *kernel_take(PyObject *kernel);

PyObject *module_kernel(PyObject *self, PyObject *args, PyObject *kwargs);

/* module.c. Takes a tuple of (data, format, target, options). */
PyObject *device_load_module(PyObject *self, PyObject *images);

#endif

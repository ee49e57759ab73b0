/* Statuses as exceptions. Every file includes this first, since Python.h must lead.
 *
 * A function that gives false or NULL has raised, unless its comment says otherwise. */
#ifndef NATIVE_ERRORS_H
#define NATIVE_ERRORS_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <axle/axle.h>

#include <stdbool.h>

/* Not a status of Axle's: an exception is set already. */
enum {
    STATUS_RAISED = -1
};

extern PyObject *closed_error;

bool errors_create(const char *package);
bool errors_add(PyObject *module);
PyObject *error_class(axle_status status);

/* Raises unless it is AXLE_OK. Call it before the thread's next call into Axle, which dropping a
 * reference may make. */
bool succeeded(axle_status status);

#define REFUSE(type, ...) (PyErr_Clear(), PyErr_Format(type, __VA_ARGS__), false)
#define REFUSE_VALUE(...) REFUSE(error_class(AXLE_ERROR_INVALID_ARGUMENT), __VA_ARGS__)
#define REFUSE_STATE(...) REFUSE(error_class(AXLE_ERROR_INVALID_STATE), __VA_ARGS__)
#define REFUSE_MEMORY() (PyErr_NoMemory(), false)

/* "NAME must be WANTED, not int". */
void raise_wrong_type(PyObject *value, const char *name, const char *wanted);
#define REFUSE_TYPE(...) (raise_wrong_type(__VA_ARGS__), false)

/* Puts the argument's name before the words of the exception that is set, if it is of a class that
 * takes just words. Any other gets a note. Gives NULL. */
void *blame(const char *name);

/* Clears the exception that is set, and gives it. */
PyObject *take_exception(void);

/* For a host function that has raised: takes over the exception, and gives the status that stands
 * for it. Whoever first gets that status raises a HostFunctionError with the exception as its
 * cause. */
axle_status status_of_exception(PyObject *exception);

/* What tells a host function of its stream's failure, whose words only a sync gets. */
PyObject *error_for_host_function(axle_status status);

/* Anything that may block, since it may be waiting for a host function. */
#define WITHOUT_GIL(...)                            \
    do {                                            \
        PyThreadState *state = PyEval_SaveThread(); \
        __VA_ARGS__;                                \
        PyEval_RestoreThread(state);                \
    } while (0)

#endif

#include "errors.h"

#include <stdio.h>
#include <string.h>

enum {
    /* A status travels through events and replays, so it is what names the exception. */
    FIRST_HOST_STATUS = 1 << 20,
    KEPT_EXCEPTIONS = 16
};

static struct {
    const char *name;
    PyObject **also; /* the built-in class that it derives from too */
    PyObject *type;
} errors[] = {
    [AXLE_ERROR_INVALID_ARGUMENT] = {.name = "InvalidArgumentError", .also = &PyExc_ValueError},
    [AXLE_ERROR_INVALID_STATE] = {.name = "InvalidStateError"},
    [AXLE_ERROR_UNSUPPORTED] = {.name = "UnsupportedError"},
    [AXLE_ERROR_NOT_FOUND] = {.name = "NotFoundError", .also = &PyExc_LookupError},
    [AXLE_ERROR_OUT_OF_MEMORY] = {.name = "OutOfMemoryError", .also = &PyExc_MemoryError},
    [AXLE_ERROR_OUT_OF_HOST_MEMORY] = {.name = "OutOfHostMemoryError", .also = &PyExc_MemoryError},
    [AXLE_ERROR_LIMIT] = {.name = "LimitError", .also = &PyExc_ValueError},
    [AXLE_ERROR_BAD_IMAGE] = {.name = "BadImageError"},
    [AXLE_ERROR_WOULD_DEADLOCK] = {.name = "WouldDeadlockError"},
    [AXLE_ERROR_FORKED] = {.name = "ForkedError"},
    [AXLE_ERROR_DEVICE_LOST] = {.name = "DeviceLostError"},
    [AXLE_ERROR_BACKEND] = {.name = "BackendError"},
};
#define STATUS_END ((axle_status)(sizeof errors / sizeof errors[0]))

static PyObject *base_error, *host_function_error;
PyObject *closed_error;

static struct {
    axle_status status;
    PyObject *exception;
} unreported[KEPT_EXCEPTIONS];

static PyObject *new_class(const char *package, const char *name, PyObject *base, PyObject **also)
{
    char full[256];
    snprintf(full, sizeof full, "%.200s.%s", package, name);
    PyObject *bases = PyTuple_Pack(also ? 2 : 1, base, also ? *also : NULL);
    PyObject *type = bases ? PyErr_NewException(full, bases, NULL) : NULL;
    Py_XDECREF(bases);
    return type;
}

bool errors_create(const char *package)
{
    if (!(base_error = new_class(package, "Error", PyExc_RuntimeError, NULL)))
        return false;
    for (axle_status status = AXLE_ERROR_INVALID_ARGUMENT; status < STATUS_END; status++)
        if (!(errors[status].type =
                  new_class(package, errors[status].name, base_error, errors[status].also)))
            return false;
    return (host_function_error = new_class(package, "HostFunctionError", base_error, NULL)) &&
           (closed_error = new_class(package, "ClosedError", error_class(AXLE_ERROR_INVALID_STATE),
                                     &PyExc_ValueError));
}

static bool add(PyObject *module, PyObject *type)
{
    return PyModule_AddType(module, (PyTypeObject *)type) == 0;
}

bool errors_add(PyObject *module)
{
    for (axle_status status = AXLE_ERROR_INVALID_ARGUMENT; status < STATUS_END; status++)
        if (!add(module, errors[status].type))
            return false;
    return add(module, base_error) && add(module, host_function_error) && add(module, closed_error);
}

PyObject *error_class(axle_status status)
{
    return status >= AXLE_ERROR_INVALID_ARGUMENT && status < STATUS_END ? errors[status].type
                                                                        : base_error;
}

PyObject *take_exception(void)
{
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback)
        PyException_SetTraceback(exception, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return exception;
}

void *blame(const char *name)
{
    PyObject *error = take_exception();
    PyObject *type = (PyObject *)Py_TYPE(error);
    if (type == PyExc_TypeError || type == PyExc_ValueError || type == PyExc_BufferError ||
        PyErr_GivenExceptionMatches(type, base_error)) {
        PyObject *args = Py_BuildValue("(N)", PyUnicode_FromFormat("%s: %S", name, error));
        if (args)
            PyObject_SetAttrString(error, "args", args);
        Py_XDECREF(args);
    } else {
        Py_XDECREF(PyObject_CallMethod(error, "add_note", "N",
                                       PyUnicode_FromFormat("This came from %s.", name)));
    }
    PyErr_Restore(Py_NewRef(type), error, PyException_GetTraceback(error));
    return NULL;
}

static const char host_words[] = "a host function raised";

axle_status status_of_exception(PyObject *exception)
{
    static unsigned count;
    axle_status status = FIRST_HOST_STATUS + (axle_status)(count++ % FIRST_HOST_STATUS);
    PyObject *words = PyObject_Repr(exception);
    const char *text = words ? PyUnicode_AsUTF8AndSize(words, NULL) : NULL;
    PyErr_Clear();

    PyObject *oldest = unreported[status % KEPT_EXCEPTIONS].exception;
    unreported[status % KEPT_EXCEPTIONS].status = status;
    unreported[status % KEPT_EXCEPTIONS].exception = exception;
    Py_XDECREF(oldest);
    axle_fail(status, "%s %s", host_words, text ? text : "an exception");
    Py_XDECREF(words);
    return status;
}

PyObject *error_for_host_function(axle_status status)
{
    if (status < FIRST_HOST_STATUS)
        return PyObject_CallFunction(
            error_class(status), "N",
            PyUnicode_FromFormat("the stream has failed with %s", axle_status_name(status)));
    PyObject *error =
        PyObject_CallFunction(host_function_error, "s", "an earlier host function raised");
    if (error && PyExceptionInstance_Check(error) &&
        unreported[status % KEPT_EXCEPTIONS].status == status)
        PyException_SetCause(error, Py_NewRef(unreported[status % KEPT_EXCEPTIONS].exception));
    return error;
}

static void raise_host_failure(axle_status status)
{
    const char *words = strstr(axle_last_error(), host_words);
    PyErr_Format(host_function_error, "%s", words ? words : axle_last_error());
    PyObject *error = take_exception();
    if (unreported[status % KEPT_EXCEPTIONS].status == status) {
        PyObject *cause = unreported[status % KEPT_EXCEPTIONS].exception;
        memset(&unreported[status % KEPT_EXCEPTIONS], 0, sizeof unreported[0]);
        PyException_SetCause(error, cause);
    }
    PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_DECREF(error);
}

bool succeeded(axle_status status)
{
    if (status == AXLE_OK)
        return true;
    if (status >= FIRST_HOST_STATUS)
        raise_host_failure(status);
    else if (!PyErr_Occurred())
        PyErr_Format(error_class(status), "%s", axle_last_error());
    return false;
}

void raise_wrong_type(PyObject *value, const char *name, const char *wanted)
{
    PyErr_Clear();
    PyObject *type = PyType_GetName(Py_TYPE(value));
    if (type)
        PyErr_Format(PyExc_TypeError, "%s must be %s, not %U", name, wanted, type);
    Py_XDECREF(type);
}

/* Python functions in a stream's order. */
#include "interpreter.h"
#include "queue.h"

/* A call is a list, which the ledger or the graph keeps. */
enum {
    FUNCTION,
    ARGUMENTS,
    ON_FAILURE,
    FIELD_COUNT
};

static void tell_failure(PyObject *on_failure, axle_status status)
{
    if (on_failure == Py_None)
        return;
    PyObject *error = error_for_host_function(status);
    PyObject *result = error ? PyObject_CallFunctionObjArgs(on_failure, error, NULL) : NULL;
    DROP(error);
    if (!result) /* the stream keeps its first failure, so no sync would raise this */
        PyErr_WriteUnraisable(on_failure);
    DROP(result);
}

static axle_status run(PyObject *call, axle_status stream_status, bool last_time)
{
    PyGILState_STATE state;
    if (!interpreter_enter(&state)) {
        interpreter_await_grace();
        return axle_fail(AXLE_ERROR_INVALID_STATE, "the interpreter is exiting");
    }
    PyObject *fields[FIELD_COUNT];
    for (int i = 0; i < FIELD_COUNT; i++) {
        fields[i] = Py_NewRef(PyList_GetItem(call, i));
        if (last_time) /* its closure need not wait for the ledger */
            PyList_SetItem(call, i, Py_NewRef(Py_None));
    }
    PyObject *result = NULL;
    PyObject *exception = NULL;
    if (stream_status != AXLE_OK)
        tell_failure(fields[ON_FAILURE], stream_status);
    else if (!(result = PyObject_CallObject(fields[FUNCTION], fields[ARGUMENTS])))
        exception = take_exception();
    DROP(result);
    for (int i = 0; i < FIELD_COUNT; i++)
        DROP(fields[i]);
    axle_status status = exception ? status_of_exception(exception) : AXLE_OK;
    interpreter_leave(state);
    return status;
}

static axle_status run_once(void *call, axle_status stream_status)
{
    return run(call, stream_status, true);
}

static axle_status run_in_graph(void *call, axle_status stream_status)
{
    return run(call, stream_status, false);
}

static PyObject *new_call(PyObject *args, PyObject *kwargs)
{
    PyObject *function = PyTuple_Size(args) ? PyTuple_GetItem(args, 0) : Py_None;
    PyObject *on_failure = Py_None;
    PyObject *nothing = PyTuple_New(0);
    bool ok = nothing && PARSE(nothing, kwargs, "|O:call", ("on_failure"), &on_failure) &&
              (PyCallable_Check(function) || REFUSE_TYPE(function, "function", "callable")) &&
              (on_failure == Py_None || PyCallable_Check(on_failure) ||
               REFUSE_TYPE(on_failure, "on_failure", "callable"));
    DROP(nothing);
    return ok ? Py_BuildValue("[ONO]", function, PyTuple_GetSlice(args, 1, PY_SSIZE_T_MAX),
                              on_failure)
              : NULL;
}

/* Only a capture of this package's could keep the function alive for its replays. */
static axle_status queue_call(axle_stream *stream, bool captured, PyObject *call)
{
    axle_capture_info capture = {.struct_size = sizeof capture};
    if (!captured && axle_stream_get_capture(stream, &capture) == AXLE_OK && capture.id)
        return axle_fail(AXLE_ERROR_INVALID_STATE,
                         "a Python function cannot go into a capture that other code began");
    return axle_stream_call(stream, captured ? run_in_graph : run_once, call);
}

PyObject *stream_call(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *call = new_call(args, kwargs);
    Queue *queue = call ? queue_take(self) : NULL;
    bool captured = queue && queue->capture;
    struct command command;
    bool ok = queue && QUEUE_COMMAND(&command, queue, queue_call(queue->handle, captured, call));
    if (ok)
        command_hold(&command, call);
    DROP(call);
    return queue_finish(queue, ok);
}

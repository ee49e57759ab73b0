#include "wait.h"

#include "clock.h"
#include "interpreter.h"

#include <math.h>

/* Axle's waits outlast a signal (P1), so this is how late Ctrl-C may be. */
#define SLICE_NS UINT64_C(50000000)

axle_status wait_for(wait_fn function, void *subject, uint64_t timeout_ns)
{
    bool timed = timeout_ns && timeout_ns != AXLE_FOREVER;
    uint64_t start = timed ? now_ns() : 0;
    for (uint64_t left = timeout_ns;;) {
        axle_status status;
        WITHOUT_GIL(status = function(subject, left < SLICE_NS ? left : SLICE_NS));
        if (status != AXLE_NOT_READY || left <= SLICE_NS)
            return status;
        if (PyErr_CheckSignals())
            return STATUS_RAISED;
        if (interpreter_has_stranded()) {
            succeeded(axle_fail(AXLE_ERROR_INVALID_STATE,
                                "the interpreter is exiting, and has cut off a host function"));
            return STATUS_RAISED;
        }
        uint64_t spent = timed ? now_ns() - start : 0;
        left = spent < timeout_ns ? timeout_ns - spent : 0;
    }
}

axle_status sync_event(void *event, uint64_t timeout_ns)
{
    return axle_event_sync(event, timeout_ns);
}

/* A kernel may fail with any status, STATUS_RAISED too. */
bool wait_past(const Handle *event)
{
    return wait_for(sync_event, event->pointer, AXLE_FOREVER) == AXLE_OK || !PyErr_Occurred();
}

bool wait_for_all(PyObject *events)
{
    bool ok = events != NULL;
    for (Py_ssize_t i = 0; ok && i < PyList_Size(events); i++)
        ok = wait_past((Handle *)PyList_GetItem(events, i));
    DROP(events);
    ledgers_collect();
    return ok;
}

bool parse_timeout(PyObject *args, PyObject *kwargs, uint64_t *out_ns)
{
    PyObject *timeout = Py_None;
    *out_ns = AXLE_FOREVER;
    if (!PARSE(args, kwargs, "|O:sync", ("timeout"), &timeout))
        return false;
    if (timeout == Py_None)
        return true;
    double seconds;
    if (!read_real(timeout, "timeout", &seconds))
        return false;
    if (!(seconds >= 0))
        return REFUSE_VALUE("timeout must be 0 or more seconds, not %R", timeout);
    if (seconds < 1e10)
        *out_ns = (uint64_t)ceil(seconds * 1e9);
    return true;
}

PyObject *finish_sync(axle_status status)
{
    bool ok = status == AXLE_NOT_READY || succeeded(status);
    ledgers_tidy();
    return ok ? PyBool_FromLong(status == AXLE_OK) : NULL;
}

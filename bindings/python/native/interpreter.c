#include "interpreter.h"

#include "clock.h"

#include <pthread.h>
#include <stdatomic.h>

#define GRACE_NS UINT64_C(1000000000)

unsigned fork_generation;

/* A thread counts itself and then reads `exiting`; exit does the reverse. */
static atomic_uint entering;
static atomic_bool exiting;
static unsigned inside;
static bool exit_has_begun;
static atomic_bool in_grace;

bool interpreter_enter(PyGILState_STATE *out)
{
    atomic_fetch_add(&entering, 1);
    bool open = !atomic_load(&exiting);
    if (open) {
        *out = PyGILState_Ensure();
        inside++;
    }
    atomic_fetch_sub(&entering, 1);
    return open;
}

void interpreter_leave(PyGILState_STATE state)
{
    inside -= inside > 0; /* it may have forked meanwhile */
    PyGILState_Release(state);
}

bool interpreter_is_exiting(void)
{
    return atomic_load(&exiting);
}

bool interpreter_has_stranded(void)
{
    return interpreter_is_exiting() && inside && !atomic_load(&in_grace);
}

void interpreter_await_grace(void)
{
    while (atomic_load(&in_grace))
        nap();
}

static void shut_out(void)
{
    atomic_store(&exiting, true);
}

static PyObject *note_exit(PyObject *self, PyObject *guard)
{
    exit_has_begun = true;
    return Py_NewRef(Py_None);
}

/* atexit drops its arguments when all of its functions have run, so those may still use host
 * functions, whenever they were registered. multiprocessing drops them in a child that goes on. */
static void after_atexit(PyObject *guard)
{
    if (!exit_has_begun)
        return;
    atomic_store(&in_grace, true);
    shut_out();
    /* Python aborts if it has cut off a thread in the middle of a print. */
    uint64_t deadline = now_ns() + GRACE_NS;
    while (atomic_load(&entering) || (inside && now_ns() < deadline))
        WITHOUT_GIL(nap());
    atomic_store(&in_grace, false);
}

static void start_child(void)
{
    fork_generation++;
    atomic_store(&entering, 0);
    atomic_store(&in_grace, false);
    inside = 0;
}

bool interpreter_watch(void)
{
    static PyMethodDef definition = {"note_exit", note_exit, METH_O, NULL};
    pthread_atfork(NULL, NULL, start_child);
    Py_AtExit(shut_out); /* for a process whose atexit functions were dropped */
    PyObject *module = PyImport_ImportModule("atexit");
    PyObject *result =
        module ? PyObject_CallMethod(module, "register", "NN", PyCFunction_New(&definition, NULL),
                                     PyCapsule_New(&definition, NULL, after_atexit))
               : NULL;
    Py_XDECREF(module);
    Py_XDECREF(result);
    return result != NULL;
}

/* What all of the module's classes share. None can be subclassed or made uninitialised, and the GIL
 * guards all of their state. */
#ifndef NATIVE_OBJECTS_H
#define NATIVE_OBJECTS_H

#include "errors.h"

#include <structmember.h>

/* A class with no Py_tp_new cannot be called. init.c makes `type`. */
struct py_class {
    const char *name;
    size_t size;
    PyType_Slot *slots;
    PyTypeObject *type;
};

extern struct py_class buffer_class, capture_class, device_class, event_class, graph_class,
    handle_class, kernel_class, memory_class, module_class, pool_class, queue_class, runtime_class,
    stream_class, triton_class;

#define IS(object, kind) Py_IS_TYPE((PyObject *)(object), (kind).type)
#define SHARE(object) ((__typeof__(object))Py_NewRef((PyObject *)(object)))
#define DROP(object) Py_XDECREF((PyObject *)(object))
#define METHOD(function) ((PyCFunction)(void (*)(void))(function))
#define KEYWORDS (METH_VARARGS | METH_KEYWORDS)
#define FAST_KEYWORDS (METH_FASTCALL | METH_KEYWORDS)
#define PARSE(args, kwargs, format, names, ...) \
    PyArg_ParseTupleAndKeywords(args, kwargs, format, (char *[]){NAMES_ names, NULL}, __VA_ARGS__)
#define NAMES_(...) __VA_ARGS__

/* Zeroed. */
void *object_new(const struct py_class *kind);
void object_free(void *object);
bool require_class(PyObject *value, const struct py_class *kind, const char *name);

static inline PyObject *none_if(bool ok)
{
    return ok ? Py_NewRef(Py_None) : NULL;
}

/* A types.SimpleNamespace, from Py_BuildValue's format of a dict. */
PyObject *new_record(const char *format, ...);
/* For that format's "O&": a driver's words need not be UTF-8. */
PyObject *new_text(void *text);

/* The name is that of the argument, for messages. */
bool read_unsigned(PyObject *value, const char *name, uint64_t most, uint64_t *out);
bool read_size(PyObject *value, const char *name, uint32_t *out);
bool read_signed(PyObject *value, const char *name, int64_t *out);
bool read_real(PyObject *value, const char *name, double *out);
/* None and NULL give NULL. The text lives as long as the value. */
bool read_optional_text(PyObject *value, const char *name, const char **out);
/* Gives the index of the text among the choices, which end with NULL. */
bool read_choice(PyObject *value, const char *name, const char *const *choices, uint32_t *out);
/* Gives bytes. */
PyObject *read_path(PyObject *value, const char *name);

typedef struct {
    PyObject ob_base;
    axle_runtime *handle;
    PyObject *peers; /* a set of (device, peer) that open_peer has joined, by their handles */
    PyObject *default_streams; /* a vendor's, adopted for DLPack: a Handle by its device's handle */
} Runtime;

/* Several may stand for one device, so compare their handles. */
typedef struct {
    PyObject ob_base;
    Runtime *runtime;
    axle_device *handle;
    const char *name;
    bool is_host; /* its kernels use host memory */
} Device;

Device *device_new(Runtime *runtime, axle_device *handle);
bool device_has_peer(const Device *device, const Device *peer);

/* One reference to something of Axle's. Python code never sees it. */
typedef struct {
    PyObject ob_base;
    void *pointer;
    void (*release)(void *pointer);
} Handle;

/* Takes over the pointer, even if it fails. */
Handle *handle_new(void *pointer, void (*release)(void *pointer));

/* Defines release_NAME, for handle_new. */
#define DEFINE_RELEASE(name)                  \
    static void release_##name(void *pointer) \
    {                                         \
        axle_##name##_release(pointer);       \
    }

/* The start of whatever has close(). Closing only drops `core`, and a call takes a reference to
 * that first, so it may go on whatever other threads and conversions of arguments do. */
typedef struct {
    PyObject ob_base;
    void *core; /* an object; NULL once closed */
    Device *device;
    PyObject *weak_references;
} Resource;

/* For Py_tp_members. */
extern PyMemberDef resource_members[];

/* Takes over the core. If that is NULL it passes the exception on. */
void *resource_new(const struct py_class *kind, Device *device, void *core);
void resource_dealloc(PyObject *self);
/* A new reference to the core of an argument that must be open and of the class. */
void *resource_take(PyObject *value, const struct py_class *kind, const char *name);

PyObject *resource_close(PyObject *self, PyObject *ignored);
PyObject *resource_enter(PyObject *self, PyObject *ignored);
PyObject *resource_get_closed(PyObject *self, void *closure);
PyObject *resource_get_device(PyObject *self, void *closure);
/* For one whose core is a Handle. */
PyObject *resource_get_handle(PyObject *self, void *closure);
PyObject *resource_repr(PyObject *self);

/* clang-format off */
#define CLOSING_METHODS(close)                                                                 \
    {"close", close, METH_NOARGS,                                                              \
     "close($self, /)\n--\n\nLets go of it now. This neither waits for work nor cancels it."}, \
    {"__enter__", resource_enter, METH_NOARGS, NULL},                                          \
    {"__exit__", close, METH_VARARGS, NULL}
#define RESOURCE_METHODS CLOSING_METHODS(resource_close)
#define PROPERTY(name, function, words) {name, function, NULL, words, NULL}
#define RESOURCE_PROPERTIES                                                      \
    PROPERTY("closed", resource_get_closed, "Whether close() has been called."), \
    PROPERTY("device", resource_get_device, "The device that it belongs to.")
/* clang-format on */

#endif

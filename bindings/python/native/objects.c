#include "objects.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *object_new(const struct py_class *kind)
{
    return PyType_GenericAlloc(kind->type, 0);
}

void object_free(void *object)
{
    PyTypeObject *type = Py_TYPE((PyObject *)object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    DROP(type);
}

bool require_class(PyObject *value, const struct py_class *kind, const char *name)
{
    if (IS(value, *kind))
        return true;
    char wanted[32];
    snprintf(wanted, sizeof wanted, "%s %s", kind->name[0] == 'E' ? "an" : "a", kind->name);
    return REFUSE_TYPE(value, name, wanted);
}

PyObject *new_record(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    PyObject *fields = Py_VaBuildValue(format, values);
    va_end(values);
    /* Unlike an import of `types`, this works during finalization. */
    PyObject *example = fields ? PySys_GetObject("implementation") : NULL;
    PyObject *nothing = example ? PyTuple_New(0) : NULL;
    PyObject *record =
        nothing ? PyObject_Call((PyObject *)Py_TYPE(example), nothing, fields) : NULL;
    DROP(nothing);
    DROP(fields);
    return record;
}

PyObject *new_text(void *text)
{
    return PyUnicode_FromFormat("%s", (const char *)text);
}

static PyObject *read_index(PyObject *value, const char *name)
{
    if (PyLong_CheckExact(value))
        return Py_NewRef(value);
    PyObject *number = PyNumber_Index(value);
    if (!number && PyErr_ExceptionMatches(PyExc_TypeError))
        raise_wrong_type(value, name, "an integer");
    return number;
}

bool read_unsigned(PyObject *value, const char *name, uint64_t most, uint64_t *out)
{
    PyObject *number = read_index(value, name);
    if (!number)
        return false;
    *out = PyLong_AsUnsignedLongLong(number);
    DROP(number);
    if (*out <= most && (*out != UINT64_MAX || !PyErr_Occurred()))
        return true;
    return REFUSE_VALUE("%s must be from 0 to %llu", name, (unsigned long long)most);
}

bool read_size(PyObject *value, const char *name, uint32_t *out)
{
    uint64_t size = 0;
    bool ok = read_unsigned(value, name, UINT32_MAX, &size);
    *out = (uint32_t)size;
    return ok;
}

bool read_signed(PyObject *value, const char *name, int64_t *out)
{
    PyObject *number = read_index(value, name);
    if (!number)
        return false;
    int overflow;
    *out = PyLong_AsLongLongAndOverflow(number, &overflow);
    DROP(number);
    return !overflow || REFUSE_VALUE("%s does not fit in 64 bits", name);
}

bool read_real(PyObject *value, const char *name, double *out)
{
    *out = PyFloat_AsDouble(value);
    if (*out != -1 || !PyErr_Occurred())
        return true;
    if (PyErr_ExceptionMatches(PyExc_OverflowError))
        return REFUSE_VALUE("%s is too large for a float", name);
    return PyErr_ExceptionMatches(PyExc_TypeError) && REFUSE_TYPE(value, name, "a number");
}

bool read_optional_text(PyObject *value, const char *name, const char **out)
{
    *out = NULL;
    if (!value || value == Py_None)
        return true;
    if (!PyUnicode_Check(value))
        return REFUSE_TYPE(value, name, "a string");
    Py_ssize_t length;
    if (!(*out = PyUnicode_AsUTF8AndSize(value, &length)))
        return REFUSE_VALUE("%s is not valid Unicode", name);
    return strlen(*out) == (size_t)length || REFUSE_VALUE("%s has a null character", name);
}

bool read_choice(PyObject *value, const char *name, const char *const *choices, uint32_t *out)
{
    const char *text;
    if (!read_optional_text(value, name, &text))
        return false;
    char all[128] = "";
    for (*out = 0; choices[*out]; ++*out) {
        if (text && strcasecmp(text, choices[*out]) == 0)
            return true;
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s'%s'", *out ? ", " : "",
                 choices[*out]);
    }
    return REFUSE_VALUE("%s must be one of %s, not %R", name, all, value);
}

PyObject *read_path(PyObject *value, const char *name)
{
    PyObject *path = NULL;
    if (PyUnicode_FSConverter(value, &path))
        return path;
    if (PyErr_ExceptionMatches(PyExc_TypeError))
        raise_wrong_type(value, name, "a path");
    return NULL;
}

Handle *handle_new(void *pointer, void (*release)(void *pointer))
{
    Handle *handle = object_new(&handle_class);
    if (!handle) {
        WITHOUT_GIL(release(pointer));
        return NULL;
    }
    handle->pointer = pointer;
    handle->release = release;
    return handle;
}

static void handle_dealloc(PyObject *self)
{
    Handle *handle = (Handle *)self;
    WITHOUT_GIL(handle->release(handle->pointer));
    object_free(self);
}

struct py_class handle_class = {"_Handle", sizeof(Handle),
                                (PyType_Slot[]){{Py_tp_dealloc, handle_dealloc}, {0}}, NULL};

void *resource_new(const struct py_class *kind, Device *device, void *core)
{
    Resource *resource = core ? object_new(kind) : NULL;
    if (!resource) {
        DROP(core);
        return NULL;
    }
    resource->core = core;
    resource->device = (Device *)Py_XNewRef((PyObject *)device);
    return resource;
}

PyMemberDef resource_members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(Resource, weak_references), READONLY, NULL}, {0}};

void resource_dealloc(PyObject *self)
{
    PyObject_ClearWeakRefs(self);
    DROP(((Resource *)self)->core);
    DROP(((Resource *)self)->device);
    object_free(self);
}

void *resource_take(PyObject *value, const struct py_class *kind, const char *name)
{
    if (!require_class(value, kind, name))
        return NULL;
    PyObject *core = ((Resource *)value)->core;
    return core ? Py_NewRef(core) : PyErr_Format(closed_error, "%s is closed", name);
}

PyObject *resource_close(PyObject *self, PyObject *ignored)
{
    void *core = ((Resource *)self)->core;
    ((Resource *)self)->core = NULL;
    DROP(core);
    return none_if(true);
}

static bool require_open(PyObject *self)
{
    return ((Resource *)self)->core || REFUSE(closed_error, "%R is not open", self);
}

PyObject *resource_enter(PyObject *self, PyObject *ignored)
{
    return require_open(self) ? Py_NewRef(self) : NULL;
}

PyObject *resource_get_closed(PyObject *self, void *closure)
{
    return PyBool_FromLong(!((Resource *)self)->core);
}

PyObject *resource_get_device(PyObject *self, void *closure)
{
    Device *device = ((Resource *)self)->device;
    return Py_NewRef(device ? (PyObject *)device : Py_None);
}

PyObject *resource_get_handle(PyObject *self, void *closure)
{
    if (!require_open(self))
        return NULL;
    const Handle *handle = ((Resource *)self)->core;
    return PyLong_FromVoidPtr(handle->pointer);
}

PyObject *resource_repr(PyObject *self)
{
    PyObject *type = PyType_GetName(Py_TYPE(self));
    PyObject *words =
        type ? PyUnicode_FromFormat("<%U on %s>", type, ((Resource *)self)->device->name) : NULL;
    DROP(type);
    return words;
}

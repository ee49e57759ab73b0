#include "kernel.h"

#include <stdlib.h>
#include <string.h>

/* The bytes of these are pointers, which Python has none to give for. */
static bool is_of_pointers(const char *format)
{
    return strcasestr(format, "signatures") || strcasestr(format, "cpu-functions");
}

/* All of it is immutable, and lives as long as the tuple. */
static bool read_image(PyObject *fields, axle_image *out)
{
    PyObject *data, *format, *target, *options;
    *out = (axle_image){.struct_size = sizeof *out};
    if (!(PyTuple_Check(fields) || REFUSE_TYPE(fields, "an image", "a tuple")) ||
        !PyArg_ParseTuple(fields, "SOOO", &data, &format, &target, &options) ||
        !read_optional_text(format, "format", &out->format) ||
        !read_optional_text(target, "target", &out->target) ||
        !read_optional_text(options, "options", &out->options))
        return false;
    out->data = PyBytes_AsString(data);
    out->size = (size_t)PyBytes_Size(data);
    return !out->format || !is_of_pointers(out->format) ||
           REFUSE_VALUE("format cannot be %R, which holds pointers", format);
}

DEFINE_RELEASE(module)

PyObject *device_load_module(PyObject *self, PyObject *given)
{
    if (!PyTuple_Check(given) && !REFUSE_TYPE(given, "images", "a tuple"))
        return NULL;
    Py_ssize_t count = PyTuple_Size(given);
    if (count > AXLE_MAX_IMAGES)
        return PyErr_Format(error_class(AXLE_ERROR_LIMIT), "a module has at most %d images",
                            AXLE_MAX_IMAGES);
    axle_image *images = calloc((size_t)count + 1, sizeof *images);
    bool ok = images || REFUSE_MEMORY();
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = read_image(PyTuple_GetItem(given, i), &images[i]);
    Device *device = (Device *)self;
    axle_module *module = NULL;
    axle_status status = STATUS_RAISED;
    if (ok)
        WITHOUT_GIL(status = axle_module_load(device->handle, images, (uint32_t)count, &module));
    free(images);
    return succeeded(status)
               ? resource_new(&module_class, device, handle_new(module, release_module))
               : NULL;
}

static PyMethodDef methods[] = {
    {"kernel", METHOD(module_kernel), KEYWORDS,
     "kernel($self, /, name, params=None)\n--\n\n"
     "params declares its parameters, such as ['int32', 'const float32*'], if the image does not."},
    RESOURCE_METHODS,
    {0}};

static PyGetSetDef properties[] = {
    PROPERTY("handle", resource_get_handle, "The address of its axle_module."),
    RESOURCE_PROPERTIES,
    {0}};

static PyType_Slot slots[] = {{Py_tp_doc, "Kernels on one device, from load_module()."},
                              {Py_tp_dealloc, resource_dealloc},
                              {Py_tp_repr, resource_repr},
                              {Py_tp_members, resource_members},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0}};

struct py_class module_class = {"Module", sizeof(Resource), slots, NULL};

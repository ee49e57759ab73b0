#include "kernel.h"

#include "launch.h"

Handle *kernel_take(PyObject *kernel)
{
    return require_class(kernel, &kernel_class, "kernel")
               ? resource_take(((Kernel *)kernel)->module, &module_class, "the kernel's module")
               : NULL;
}

static bool find(const Handle *module, const char *name, PyObject *params, Kernel *out)
{
    axle_kernel_info info = {.struct_size = sizeof info};
    axle_status status;
    WITHOUT_GIL(status = axle_module_kernel(module->pointer, name, &out->handle));
    if (!succeeded(status) || !succeeded(axle_kernel_get_info(out->handle, &info)))
        return false;
    if (params != Py_None)
        return (out->signature = signature_declare(name, params));
    return !info.params ||
           (out->signature = signature_from_params(name, info.params, info.param_count));
}

PyObject *module_kernel(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *given, *params = Py_None;
    const char *name;
    if (!PARSE(args, kwargs, "O|O:kernel", ("name", "params"), &given, &params) ||
        !read_optional_text(given, "name", &name) ||
        !(name || REFUSE_TYPE(given, "name", "a string")))
        return NULL;
    Handle *module = resource_take(self, &module_class, "module");
    Kernel *kernel = module ? object_new(&kernel_class) : NULL;
    if (kernel)
        kernel->module = Py_NewRef(self);
    if (kernel && !((kernel->name = new_text((void *)name)) && find(module, name, params, kernel)))
        Py_CLEAR(kernel);
    DROP(module);
    return (PyObject *)kernel;
}

static void kernel_dealloc(PyObject *self)
{
    signature_free(((Kernel *)self)->signature);
    DROP(((Kernel *)self)->name);
    DROP(((Kernel *)self)->module);
    object_free(self);
}

static PyObject *kernel_resident_groups(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *block, *shared_bytes = NULL, *cluster = NULL;
    axle_launch launch = {.struct_size = sizeof launch, .grid = {1, 1, 1}};
    if (!PARSE(args, kwargs, "O|$OO:resident_groups", ("block", "shared_bytes", "cluster"), &block,
               &shared_bytes, &cluster) ||
        !read_sizes(block, "block", launch.block) ||
        (shared_bytes && !read_size(shared_bytes, "shared_bytes", &launch.shared_bytes)) ||
        (cluster && !read_sizes(cluster, "cluster", launch.cluster)))
        return NULL;
    Handle *module = kernel_take(self);
    uint32_t groups = 0;
    axle_status status = STATUS_RAISED;
    if (module)
        WITHOUT_GIL(status =
                        axle_kernel_resident_groups(((Kernel *)self)->handle, &launch, &groups));
    PyObject *result = succeeded(status) ? PyLong_FromUnsignedLong(groups) : NULL;
    DROP(module);
    return result;
}

static PyObject *kernel_get_info(PyObject *self, void *closure)
{
    Handle *module = kernel_take(self);
    axle_kernel_info info = {.struct_size = sizeof info};
    PyObject *record = NULL;
    if (module && succeeded(axle_kernel_get_info(((Kernel *)self)->handle, &info)))
        record = new_record("{sO& sO& sO& sI sI s(III)}", "name", new_text, info.name, "format",
                            new_text, info.format, "target", new_text, info.target,
                            "max_group_threads", info.max_group_threads, "max_shared_bytes",
                            info.max_shared_bytes, "required_block", info.required_block[0],
                            info.required_block[1], info.required_block[2]);
    DROP(module);
    return record;
}

static PyObject *kernel_get_name(PyObject *self, void *closure)
{
    return Py_NewRef(((Kernel *)self)->name);
}

static PyObject *kernel_repr(PyObject *self)
{
    const Kernel *kernel = (Kernel *)self;
    return PyUnicode_FromFormat("<Kernel %U on %s>", kernel->name,
                                ((Resource *)kernel->module)->device->name);
}

static PyObject *kernel_get_params(PyObject *self, void *closure)
{
    const struct signature *signature = ((Kernel *)self)->signature;
    return signature ? signature_describe(signature) : Py_NewRef(Py_None);
}

static PyObject *kernel_get_module(PyObject *self, void *closure)
{
    return Py_NewRef(((Kernel *)self)->module);
}

static PyObject *kernel_get_handle(PyObject *self, void *closure)
{
    Handle *module = kernel_take(self);
    PyObject *address = module ? PyLong_FromVoidPtr(((Kernel *)self)->handle) : NULL;
    DROP(module);
    return address;
}

static PyMethodDef methods[] = {
    {"resident_groups", METHOD(kernel_resident_groups), KEYWORDS,
     "resident_groups($self, /, block, *, shared_bytes=0, cluster=1)\n--\n\n"
     "How many such groups run at the same time: the largest cooperative grid."},
    {0}};

static PyGetSetDef properties[] = {
    PROPERTY("name", kernel_get_name, "As Module.kernel was given it."),
    PROPERTY("info", kernel_get_info, "Its name, its image and its limits."),
    PROPERTY("params", kernel_get_params,
             "Such as 'const float32* x'. None if they are not known."),
    PROPERTY("module", kernel_get_module, "The module that it belongs to."),
    PROPERTY("handle", kernel_get_handle, "The address of its axle_kernel."),
    {0}};

static PyType_Slot slots[] = {{Py_tp_doc, "A kernel, from Module.kernel."},
                              {Py_tp_dealloc, kernel_dealloc},
                              {Py_tp_repr, kernel_repr},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0}};

struct py_class kernel_class = {"Kernel", sizeof(Kernel), slots, NULL};

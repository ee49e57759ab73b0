/* The module _native. Its state is static, so it serves the main interpreter alone, and a second
 * import of this very file gets the classes of the first. */
#include "interpreter.h"
#include "objects.h"

#include <stdio.h>

static struct py_class *const classes[] = {
    &buffer_class, &capture_class, &device_class, &event_class,  &graph_class,
    &handle_class, &kernel_class,  &memory_class, &module_class, &pool_class,
    &queue_class,  &runtime_class, &stream_class, &triton_class};
#define CLASS_COUNT (sizeof classes / sizeof classes[0])

static bool has_slot(const struct py_class *kind, int slot)
{
    const PyType_Slot *at = kind->slots;
    while (at->slot && at->slot != slot)
        at++;
    return at->slot;
}

static bool create_class(struct py_class *kind, const char *package)
{
    char name[256];
    snprintf(name, sizeof name, "%.200s.%s", package, kind->name);
    PyType_Spec spec = {name, (int)kind->size, 0, Py_TPFLAGS_IMMUTABLETYPE, kind->slots};
    if (!has_slot(kind, Py_tp_new))
        spec.flags |= Py_TPFLAGS_DISALLOW_INSTANTIATION;
    if (has_slot(kind, Py_tp_traverse))
        spec.flags |= Py_TPFLAGS_HAVE_GC;
    return (kind->type = (PyTypeObject *)PyType_FromSpec(&spec)) != NULL;
}

/* They are named after the package, whatever another project has called that. */
static bool create_all(PyObject *module)
{
    PyObject *spec = PyObject_GetAttrString(module, "__spec__");
    PyObject *name = spec ? PyObject_GetAttrString(spec, "parent") : NULL;
    DROP(spec);
    const char *package = name ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
    bool ok = package && errors_create(package) && interpreter_watch();
    for (size_t i = 0; ok && i < CLASS_COUNT; i++)
        ok = create_class(classes[i], package);
    DROP(name);
    return ok;
}

static int execute(PyObject *module)
{
    static bool created;
    if (PyInterpreterState_GetID(PyInterpreterState_Get()) != 0 ||
        (created && interpreter_is_exiting())) {
        PyErr_SetString(PyExc_ImportError,
                        "Axle works only in the main interpreter, until that exits");
        return -1;
    }
    bool ok = (created = created || create_all(module)) && errors_add(module);
    for (size_t i = 0; ok && i < CLASS_COUNT; i++)
        ok = classes[i]->name[0] == '_' || PyModule_AddType(module, classes[i]->type) == 0;
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", AXLE_VERSION_MAJOR, AXLE_VERSION_MINOR,
             AXLE_VERSION_PATCH);
    return ok ? PyModule_AddStringConstant(module, "__version__", version) : -1;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, execute}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_native", .m_slots = slots};
    return PyModuleDef_Init(&definition);
}

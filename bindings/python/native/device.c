#include "allocate.h"
#include "kernel.h"
#include "pool.h"
#include "triton.h"
#include "wait.h"

static axle_device *handle_of(PyObject *self)
{
    return ((Device *)self)->handle;
}

Device *device_new(Runtime *runtime, axle_device *handle)
{
    axle_device_info info = {.struct_size = sizeof info};
    uint32_t host;
    if (!succeeded(axle_device_get_info(handle, &info)) ||
        !succeeded(axle_device_capability(handle, AXLE_CAPABILITY_HOST_MEMORY, &host)))
        return NULL;
    Device *device = object_new(&device_class);
    if (device) {
        device->runtime = SHARE(runtime);
        device->handle = handle;
        device->name = info.name;
        device->is_host = host != AXLE_ABSENT;
    }
    return device;
}

static void device_dealloc(PyObject *self)
{
    DROP(((Device *)self)->runtime);
    object_free(self);
}

static PyObject *pair_of(const Device *device, const Device *peer)
{
    return Py_BuildValue("NN", PyLong_FromVoidPtr(device->handle),
                         PyLong_FromVoidPtr(peer->handle));
}

bool device_has_peer(const Device *device, const Device *peer)
{
    PyObject *pair = pair_of(device, peer);
    bool found = pair && PySet_Contains(device->runtime->peers, pair) == 1;
    DROP(pair);
    PyErr_Clear();
    return found;
}

static PyObject *device_open_peer(PyObject *self, PyObject *peer)
{
    if (!require_class(peer, &device_class, "peer"))
        return NULL;
    axle_status status;
    WITHOUT_GIL(status = axle_device_open_peer(handle_of(self), handle_of(peer)));
    PyObject *pair = succeeded(status) ? pair_of((Device *)self, (Device *)peer) : NULL;
    bool ok = pair && PySet_Add(((Device *)self)->runtime->peers, pair) == 0;
    DROP(pair);
    return none_if(ok);
}

static axle_status sync_device(void *device, uint64_t timeout_ns)
{
    return axle_device_sync(device, timeout_ns);
}

static PyObject *device_sync(PyObject *self, PyObject *args, PyObject *kwargs)
{
    uint64_t timeout;
    if (!parse_timeout(args, kwargs, &timeout))
        return NULL;
    ledgers_mark(handle_of(self));
    return finish_sync(wait_for(sync_device, handle_of(self), timeout));
}

static PyObject *device_memory_info(PyObject *self, PyObject *ignored)
{
    ledgers_tidy();
    axle_memory_info info = {.struct_size = sizeof info};
    axle_status status;
    WITHOUT_GIL(status = axle_memory_get_info(handle_of(self), &info));
    if (!succeeded(status))
        return NULL;
    return new_record("{sk sk sk sk}", "free", info.free, "total", info.total, "allocated",
                      info.allocated, "cached", info.cached);
}

static PyObject *device_get_info(PyObject *self, void *closure)
{
    axle_device_info info = {.struct_size = sizeof info};
    if (!succeeded(axle_device_get_info(handle_of(self), &info)))
        return NULL;
    const char *kind = info.kind == AXLE_DEVICE_CPU   ? "cpu"
                       : info.kind == AXLE_DEVICE_GPU ? "gpu"
                                                      : "accelerator";
    return new_record(
        "{ss ss sO& sO& sO& sO& sO& sk sk sI sI s(III) s(III) sI sI sI sI sI sI ss sy#}", "kind",
        kind, "backend", info.backend, "description", new_text, info.description, "vendor",
        new_text, info.vendor, "driver", new_text, info.driver, "image_formats", new_text,
        info.image_formats, "target", new_text, info.target, "total_memory", info.total_memory,
        "max_allocation", info.max_allocation, "index", info.index, "compute_units",
        info.compute_units, "max_grid", info.max_grid[0], info.max_grid[1], info.max_grid[2],
        "max_block", info.max_block[0], info.max_block[1], info.max_block[2], "max_group_threads",
        info.max_group_threads, "max_shared_bytes", info.max_shared_bytes, "max_arg_bytes",
        info.max_arg_bytes, "pointer_alignment", info.pointer_alignment, "max_axis_threads",
        info.max_axis_threads, "max_cluster_groups", info.max_cluster_groups, "pci_address",
        info.pci_address, "uuid", info.uuid, (Py_ssize_t)sizeof info.uuid);
}

static PyObject *device_get_capabilities(PyObject *self, void *closure)
{
    static const char *const levels[] = {
        [AXLE_ABSENT] = "absent", [AXLE_EMULATED] = "emulated", [AXLE_NATIVE] = "native"};
    PyObject *all = PyDict_New();
    for (uint32_t i = 0, level; all && axle_capability_name(i); i++) {
        PyObject *word = succeeded(axle_device_capability(handle_of(self), i, &level))
                             ? PyUnicode_FromString(levels[level])
                             : NULL;
        if (!word || PyDict_SetItemString(all, axle_capability_name(i), word))
            Py_CLEAR(all);
        DROP(word);
    }
    return all;
}

static PyObject *device_get_name(PyObject *self, void *closure)
{
    return PyUnicode_FromString(((Device *)self)->name);
}

static PyObject *device_get_runtime(PyObject *self, void *closure)
{
    return Py_NewRef((PyObject *)((Device *)self)->runtime);
}

static PyObject *device_get_handle(PyObject *self, void *closure)
{
    return PyLong_FromVoidPtr(handle_of(self));
}

static PyObject *device_repr(PyObject *self)
{
    return PyUnicode_FromFormat("<Device %s>", ((Device *)self)->name);
}

static Py_hash_t device_hash(PyObject *self)
{
    return (Py_hash_t)((uintptr_t)handle_of(self) >> 4);
}

static PyObject *device_compare(PyObject *self, PyObject *other, int operation)
{
    if (!IS(other, device_class) || (operation != Py_EQ && operation != Py_NE))
        return Py_NewRef(Py_NotImplemented);
    return PyBool_FromLong((handle_of(self) == handle_of(other)) == (operation == Py_EQ));
}

static PyMethodDef methods[] = {
    {"alloc", METHOD(device_alloc), KEYWORDS,
     "alloc($self, /, shape, dtype='void', *, kind='device')\n--\n\n"
     "Memory that is not initialised, of the kind 'device', 'pinned' or 'shared'."},
    {"register", device_register, METH_O,
     "register($self, source, /)\n--\n\n"
     "A Buffer over host memory, which the device copies as fast as pinned memory."},
    {"_load_module", device_load_module, METH_O, NULL},
    {"_load_triton", device_load_triton, METH_O, NULL},
    {"sync", METHOD(device_sync), KEYWORDS, SYNC_DOC("all work queued so far")},
    {"open_peer", device_open_peer, METH_O,
     "open_peer($self, peer, /)\n--\n\nLets its kernels take the peer's buffers from now on."},
    {"memory_info", device_memory_info, METH_NOARGS,
     "memory_info($self, /)\n--\n\nThe bytes that are free, in all, allocated and cached."},
    {0}};

static PyGetSetDef properties[] = {
    PROPERTY("name", device_get_name, "Such as 'opencl:0'."),
    PROPERTY("info", device_get_info, "What it is, and its limits."),
    PROPERTY("capabilities", device_get_capabilities, "Each is 'native', 'emulated' or 'absent'."),
    PROPERTY("pool", device_get_pool, "The pool that Stream.alloc uses by default."),
    PROPERTY("runtime", device_get_runtime, "The runtime that it belongs to."),
    PROPERTY("handle", device_get_handle, "The address of its axle_device."),
    {0}};

static PyType_Slot slots[] = {{Py_tp_doc, "A device, from device() or devices()."},
                              {Py_tp_dealloc, device_dealloc},
                              {Py_tp_repr, device_repr},
                              {Py_tp_hash, device_hash},
                              {Py_tp_richcompare, device_compare},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0}};

struct py_class device_class = {"Device", sizeof(Device), slots, NULL};

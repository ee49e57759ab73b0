#include "pool.h"

#include "ledger.h"

DEFINE_RELEASE(pool)

PyObject *pool_wrap(Device *device, axle_pool *pool)
{
    return succeeded(axle_pool_retain(pool))
               ? resource_new(&pool_class, device, handle_new(pool, release_pool))
               : NULL;
}

PyObject *device_get_pool(PyObject *self, void *closure)
{
    axle_pool *pool;
    axle_status status;
    WITHOUT_GIL(status = axle_device_get_pool(((Device *)self)->handle, &pool));
    return succeeded(status) ? pool_wrap((Device *)self, pool) : NULL;
}

/* C's 0 for no limit would surprise a program whose budget has run out. */
static bool read_limit(PyObject *value, uint64_t *out)
{
    *out = 0;
    return value == Py_None ||
           (read_unsigned(value, "limit", UINT64_MAX, out) &&
            (*out || REFUSE_VALUE("limit must be more than 0, or None for no limit")));
}

static PyObject *pool_new(PyTypeObject *type, PyObject *args, PyObject *kwargs)
{
    PyObject *device, *limit = Py_None;
    int plain = false;
    axle_pool_options options = {.struct_size = sizeof options};
    if (!PARSE(args, kwargs, "O|$Op:Pool", ("device", "limit", "plain_memory"), &device, &limit,
               &plain) ||
        !require_class(device, &device_class, "device") || !read_limit(limit, &options.limit))
        return NULL;
    options.flags = plain ? AXLE_POOL_PLAIN_MEMORY : 0;
    axle_pool *pool;
    if (!succeeded(axle_pool_create(((Device *)device)->handle, &options, &pool)))
        return NULL;
    return resource_new(&pool_class, (Device *)device, handle_new(pool, release_pool));
}

static PyObject *apply(PyObject *self, axle_status (*function)(axle_pool *, uint64_t),
                       uint64_t bytes)
{
    ledgers_tidy();
    Handle *pool = resource_take(self, &pool_class, "pool");
    axle_status status = STATUS_RAISED;
    if (pool)
        WITHOUT_GIL(status = function(pool->pointer, bytes));
    bool ok = succeeded(status);
    DROP(pool);
    return none_if(ok);
}

static PyObject *pool_trim(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *keep = NULL;
    uint64_t bytes = 0;
    bool ok = PARSE(args, kwargs, "|O:trim", ("keep"), &keep) &&
              (!keep || read_unsigned(keep, "keep", UINT64_MAX, &bytes));
    return ok ? apply(self, axle_pool_trim, bytes) : NULL;
}

static PyObject *pool_set_limit(PyObject *self, PyObject *limit)
{
    uint64_t bytes;
    return read_limit(limit, &bytes) ? apply(self, axle_pool_set_limit, bytes) : NULL;
}

static axle_status reset_peaks(axle_pool *pool, uint64_t ignored)
{
    return axle_pool_reset_peaks(pool);
}

static PyObject *pool_reset_peaks(PyObject *self, PyObject *ignored)
{
    return apply(self, reset_peaks, 0);
}

static PyObject *pool_get_info(PyObject *self, void *closure)
{
    ledgers_tidy();
    Handle *pool = resource_take(self, &pool_class, "pool");
    axle_pool_info info = {.struct_size = sizeof info};
    bool ok = pool && succeeded(axle_pool_get_info(pool->pointer, &info));
    DROP(pool);
    if (!ok)
        return NULL;
    PyObject *limit = info.limit ? PyLong_FromUnsignedLongLong(info.limit) : Py_NewRef(Py_None);
    return new_record("{sN sk sk sk sk sk sk sk sk sk}", "limit", limit, "in_use", info.in_use,
                      "cached", info.cached, "reserved", info.reserved, "peak_in_use",
                      info.peak_in_use, "peak_reserved", info.peak_reserved, "block_count",
                      info.block_count, "segment_count", info.segment_count, "allocation_total",
                      info.allocation_total, "driver_allocation_total",
                      info.driver_allocation_total);
}

static PyMethodDef methods[] = {
    {"trim", METHOD(pool_trim), KEYWORDS,
     "trim($self, /, keep=0)\n--\n\nGives idle memory back to the driver, down to `keep` bytes."},
    {"set_limit", pool_set_limit, METH_O,
     "set_limit($self, limit, /)\n--\n\nThe most bytes that it may reserve; None for no limit."},
    {"reset_peaks", pool_reset_peaks, METH_NOARGS,
     "reset_peaks($self, /)\n--\n\nSets the peaks to the present values."},
    RESOURCE_METHODS,
    {0}};

static PyGetSetDef properties[] = {
    PROPERTY("info", pool_get_info, "Its statistics."),
    PROPERTY("handle", resource_get_handle, "The address of its axle_pool."),
    RESOURCE_PROPERTIES,
    {0}};

static PyType_Slot slots[] = {{Py_tp_doc, "Pool(device, *, limit=None, plain_memory=False)\n--\n\n"
                                          "Device memory that streams allocate in their order."},
                              {Py_tp_new, pool_new},
                              {Py_tp_dealloc, resource_dealloc},
                              {Py_tp_repr, resource_repr},
                              {Py_tp_members, resource_members},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0}};

struct py_class pool_class = {"Pool", sizeof(Resource), slots, NULL};

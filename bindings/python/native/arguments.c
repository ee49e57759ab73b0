#include "arguments.h"

#include <axle/triton.h>

#include <stdlib.h>

bool is_number(axle_dtype dtype)
{
    bool is_word = dtype.bits == 8 || dtype.bits == 16 || dtype.bits == 32 || dtype.bits == 64;
    return is_word && dtype.lanes == 1 && dtype.code != kDLComplex &&
           (dtype.bits > 8 || !is_real(dtype));
}

/* NumPy's bool is no integer to Python, but has the buffer protocol. */
static bool is_numpy_bool(PyObject *value)
{
    Py_buffer view;
    if (PyLong_Check(value) || !PyObject_CheckBuffer(value) ||
        PyObject_GetBuffer(value, &view, PyBUF_RECORDS_RO)) {
        PyErr_Clear();
        return false;
    }
    bool found = !view.ndim && view.format && view.format[0] == '?';
    PyBuffer_Release(&view);
    return found;
}

bool read_number(PyObject *value, const char *name, axle_dtype dtype, union scalar *out)
{
    double real;
    int64_t integer;
    if (is_real(dtype))
        return read_real(value, name, &real) &&
               (round_real(real, dtype, out) ||
                REFUSE_VALUE("%s is %R, too large for %s", name, value, name_dtype(dtype).text));
    if (dtype.code == kDLBool && is_numpy_bool(value))
        value = PyObject_IsTrue(value) == 1 ? Py_True : Py_False;
    if (dtype.code != kDLInt)
        return read_unsigned(value, name, integer_most(dtype), &out->bits);
    if (!read_signed(value, name, &integer))
        return false;
    out->bits = (uint64_t)integer;
    return integer_fits(integer, dtype) ||
           REFUSE_VALUE("%s must be from %lld to %llu", name, (long long)integer_least(dtype),
                        (unsigned long long)integer_most(dtype));
}

bool require_usable(const struct operand *operand, const Device *device, bool writes,
                    const char *name)
{
    return memory_require_reach(operand->memory, device, name) &&
           (operand->layout->contiguous || REFUSE_VALUE("%s must be contiguous", name)) &&
           (!writes || !operand->layout->read_only || REFUSE_VALUE("%s is read-only", name));
}

static bool require_elements(const struct layout *layout, const struct param *param)
{
    if (!param->dtype.bits)
        return true;
    if (layout->dtype.bits && !same_dtype(layout->dtype, param->dtype))
        return REFUSE(PyExc_TypeError, "%s must be a buffer of %s, not of %s", param->label,
                      name_dtype(param->dtype).text, name_dtype(layout->dtype).text);
    unsigned alignment = param->dtype.bits / (param->dtype.code == kDLComplex ? 16U : 8U);
    return !((uintptr_t)layout->data & (alignment - 1)) ||
           REFUSE_VALUE("%s must be aligned to %u bytes", param->label, alignment);
}

static bool read_pointer(PyObject *value, const struct param *param, const Device *device,
                         Queue *queue, struct slot *slot, axle_arg *out)
{
    *out = (axle_arg){param->kind, sizeof(void *), &slot->value};
    slot->value.pointer = NULL;
    if (value == Py_None) {
        out->kind = param->flags & AXLE_PARAM_ANY_KIND ? AXLE_ARG_POINTER : param->kind;
        return true;
    }
    struct operand operand;
    if (!operand_read(value, param->label, device->runtime, queue, &operand))
        return false;
    slot->memory = operand.memory;
    slot->value.pointer = operand.layout->data;
    if (param->flags & AXLE_PARAM_ANY_KIND)
        out->kind = operand.layout->read_only ? AXLE_ARG_CONST_POINTER : AXLE_ARG_POINTER;
    return require_usable(&operand, device, out->kind == AXLE_ARG_POINTER, param->label) &&
           require_elements(operand.layout, param);
}

/* They are copied, since another thread could change them. */
static bool read_bytes(PyObject *value, const struct param *param, struct slot *slot, axle_arg *out)
{
    if (!PyObject_CheckBuffer(value) || IS(value, buffer_class))
        return REFUSE(
            PyExc_TypeError,
            "%s is of a type that is not known, so it must be bytes or a typed number such "
            "as numpy.float32; or give Module.kernel its params",
            param->label);
    if (!(slot->bytes = PyBytes_FromObject(value)))
        return blame(param->label);
    Py_ssize_t size = PyBytes_Size(slot->bytes);
    *out = (axle_arg){AXLE_ARG_VALUE, (uint32_t)size, PyBytes_AsString(slot->bytes)};
    return (param->size ? size == param->size : size <= UINT32_MAX) ||
           REFUSE_VALUE("%s must have %u bytes, not %zd", param->label, param->size, size);
}

static bool read_constexpr(PyObject *value, const struct param *param, struct slot *slot,
                           axle_arg *out)
{
    *out = (axle_arg){param->kind, param->size, &slot->value};
    if (PyUnicode_Check(value) ? param->flags & AXLE_TRITON_PARAM_TEXT
                               : value == Py_None && param->flags & AXLE_TRITON_PARAM_OPTIONAL) {
        *out = (axle_arg){AXLE_ARG_CONST_POINTER, sizeof(void *), &slot->value};
        const char *text;
        slot->bytes = Py_NewRef(value);
        bool ok = read_optional_text(value, param->label, &text);
        slot->value.pointer = text;
        return ok;
    }
    if (param->kind == AXLE_ARG_VALUE)
        return read_number(value, param->label, param->dtype, &slot->value);
    return REFUSE_TYPE(value, param->label,
                       param->flags & AXLE_TRITON_PARAM_TEXT ? "a string" : "None");
}

/* Where the driver knows only sizes, an array goes by its address, and all else as its bytes. */
static bool stands_for_memory(PyObject *value, const struct param *param)
{
    if (!(param->flags & AXLE_PARAM_ANY_KIND))
        return param->kind != AXLE_ARG_VALUE;
    return value == Py_None || PyObject_HasAttrString(value, "__dlpack__");
}

static bool read_argument(PyObject *value, const struct param *param, const Device *device,
                          Queue *queue, struct slot *slot, axle_arg *out)
{
    if (param->flags & AXLE_TRITON_PARAM_CONSTEXPR)
        return read_constexpr(value, param, slot, out);
    if (stands_for_memory(value, param))
        return read_pointer(value, param, device, queue, slot, out);
    if (!is_number(param->dtype) || param->dtype.bits != 8 * param->size)
        return read_bytes(value, param, slot, out);
    *out = (axle_arg){AXLE_ARG_VALUE, param->size, &slot->value};
    return read_number(value, param->label, param->dtype, &slot->value);
}

bool arguments_read(struct arguments *out, const struct param *params, PyObject *const *values,
                    uint32_t count, const Device *device, Queue *queue)
{
    if (count > USUAL_ARGUMENTS) {
        struct slot *slots = malloc(count * (sizeof *out->slots + sizeof *out->args));
        if (!slots)
            return REFUSE_MEMORY();
        out->slots = slots;
        out->args = (axle_arg *)(slots + count);
    }
    while (out->count < count) {
        uint32_t at = out->count++;
        out->slots[at] = (struct slot){0};
        if (!read_argument(values[at], &params[at], device, queue, &out->slots[at], &out->args[at]))
            return false;
    }
    return true;
}

bool arguments_read_all(struct arguments *out, const struct signature *signature,
                        PyObject *const *values, Py_ssize_t count, const Device *device,
                        Queue *queue)
{
    if (count != signature->count)
        return REFUSE(PyExc_TypeError, "%s takes %u arguments, not %zd", signature->kernel,
                      signature->count, count);
    return arguments_read(out, signature->params, values, signature->count, device, queue);
}

void arguments_hold(const struct arguments *arguments, const struct command *command)
{
    for (uint32_t i = 0; i < arguments->count; i++)
        if (arguments->slots[i].memory)
            command_hold(command, arguments->slots[i].memory);
}

void arguments_clear(struct arguments *arguments)
{
    for (uint32_t i = 0; i < arguments->count; i++) {
        memory_drop(arguments->slots[i].memory);
        DROP(arguments->slots[i].bytes);
    }
    if (arguments->slots != arguments->usual_slots)
        free(arguments->slots);
}

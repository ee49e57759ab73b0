/* From Python's values to a launch's arguments. */
#ifndef NATIVE_ARGUMENTS_H
#define NATIVE_ARGUMENTS_H

#include "buffer.h"
#include "signature.h"

#include "common/numbers.h"

enum {
    USUAL_ARGUMENTS = 16
};

struct slot {
    union scalar value;
    Memory *memory;  /* that the argument points into, if any */
    PyObject *bytes; /* or a string: what the argument's value lies in, if not in `value` */
};

struct arguments {
    uint32_t count;
    axle_arg *args;
    struct slot *slots;
    axle_arg usual_args[USUAL_ARGUMENTS];
    struct slot usual_slots[USUAL_ARGUMENTS];
};

static inline void arguments_init(struct arguments *arguments)
{
    arguments->count = 0;
    arguments->args = arguments->usual_args;
    arguments->slots = arguments->usual_slots;
}

/* For kernels of the device. The queue, which may be NULL, is for DLPack's handshake. */
bool arguments_read(struct arguments *out, const struct param *params, PyObject *const *values,
                    uint32_t count, const Device *device, Queue *queue);
bool arguments_read_all(struct arguments *out, const struct signature *signature,
                        PyObject *const *values, Py_ssize_t count, const Device *device,
                        Queue *queue);
void arguments_hold(const struct arguments *arguments, const struct command *command);
void arguments_clear(struct arguments *arguments);

bool is_number(axle_dtype dtype);
bool read_number(PyObject *value, const char *name, axle_dtype dtype, union scalar *out);

/* A kernel or a fill sees only an address, so the rest must be as it expects. */
bool require_usable(const struct operand *operand, const Device *device, bool writes,
                    const char *name);

#endif

/* From the FFI's values to a launch's arguments. A failure leaves its words in axle_last_error. */
#ifndef TVM_FFI_ARGUMENTS_H
#define TVM_FFI_ARGUMENTS_H

#include "common/numbers.h"

#include <axle/axle.h>
#include <tvm/ffi/c_api.h>

/* The exception that a refused value raises. */
enum fault {
    NO_FAULT,
    TYPE_ERROR,
    VALUE_ERROR /* for a range too, since the FFI has no OverflowError */
};

#define FAULT(fault, ...) (axle_fail(AXLE_ERROR_INVALID_ARGUMENT, __VA_ARGS__), (fault))

/* What follows the header of the value's object. */
static inline const void *object_cell(const TVMFFIAny *value)
{
    return (const char *)value->v_obj + sizeof(TVMFFIObject);
}

/* arguments.c. The argument refers to `room`, or into the value. */
enum fault read_argument(const TVMFFIAny *value, const axle_param *param, DLDevice device,
                         union scalar *room, axle_arg *out);
enum fault read_address(const TVMFFIAny *value, const char *wanted, union scalar *out);
enum fault wrong_type(const TVMFFIAny *value, const char *wanted);

/* numbers.c. */
enum fault read_number(const TVMFFIAny *value, uint32_t type, union scalar *out);

/* tensors.c. The type is that of its elements. */
enum fault read_tensor(const DLTensor *tensor, uint32_t type, DLDevice device, union scalar *out);

#endif

#include "arguments.h"

#include <axle/triton.h>

#include <string.h>

enum fault wrong_type(const TVMFFIAny *value, const char *wanted)
{
    const TVMFFIByteArray *key = &TVMFFIGetTypeInfo(value->type_index)->type_key;
    return FAULT(TYPE_ERROR, "must be %s, not %.*s", wanted, (int)key->size, key->data);
}

enum fault read_address(const TVMFFIAny *value, const char *wanted, union scalar *out)
{
    switch (value->type_index) {
    case kTVMFFINone:
        out->pointer = NULL;
        return NO_FAULT;
    case kTVMFFIOpaquePtr:
        out->pointer = value->v_ptr;
        return NO_FAULT;
    case kTVMFFIInt:
    case kTVMFFIBigInt:
        return read_number(value, AXLE_TYPE_U64, out);
    default:
        return wrong_type(value, wanted);
    }
}

static enum fault read_pointer(const TVMFFIAny *value, uint32_t type, DLDevice device,
                               union scalar *out)
{
    if (value->type_index == kTVMFFITensor)
        return read_tensor(object_cell(value), type, device, out);
    if (value->type_index == kTVMFFIDLTensorPtr && value->v_ptr)
        return read_tensor(value->v_ptr, type, device, out);
    return read_address(value, "a tensor, a pointer or an address", out);
}

/* These two give no data if the value is of another type. The FFI terminates its strings. */
static TVMFFIByteArray text_of(const TVMFFIAny *value)
{
    if (value->type_index == kTVMFFIStr)
        return *(const TVMFFIByteArray *)object_cell(value);
    if (value->type_index == kTVMFFISmallStr)
        return (TVMFFIByteArray){value->v_bytes, value->small_str_len};
    if (value->type_index == kTVMFFIRawStr && value->v_c_str)
        return (TVMFFIByteArray){value->v_c_str, strlen(value->v_c_str)};
    return (TVMFFIByteArray){0};
}

static TVMFFIByteArray bytes_of(const TVMFFIAny *value)
{
    if (value->type_index == kTVMFFIBytes)
        return *(const TVMFFIByteArray *)object_cell(value);
    if (value->type_index == kTVMFFISmallBytes)
        return (TVMFFIByteArray){value->v_bytes, value->small_str_len};
    if (value->type_index == kTVMFFIByteArrayPtr && value->v_ptr)
        return *(const TVMFFIByteArray *)value->v_ptr;
    return (TVMFFIByteArray){0};
}

static enum fault read_struct(const TVMFFIAny *value, const axle_param *param, axle_arg *out)
{
    TVMFFIByteArray bytes = bytes_of(value);
    if (!bytes.data)
        return wrong_type(value, "bytes");
    if (bytes.size != param->size)
        return FAULT(VALUE_ERROR, "must have %u bytes, not %zu", param->size, bytes.size);
    out->value = bytes.data;
    return NO_FAULT;
}

static enum fault read_constexpr(const TVMFFIAny *value, const axle_param *param,
                                 union scalar *room, axle_arg *out)
{
    TVMFFIByteArray text = text_of(value);
    if (text.data && memchr(text.data, '\0', text.size))
        return FAULT(VALUE_ERROR, "has a null character");
    if (text.data ? param->flags & AXLE_TRITON_PARAM_TEXT
                  : value->type_index == kTVMFFINone && param->flags & AXLE_TRITON_PARAM_OPTIONAL) {
        room->pointer = text.data;
        *out = (axle_arg){AXLE_ARG_CONST_POINTER, sizeof room->pointer, room};
        return NO_FAULT;
    }
    if (param->kind == AXLE_ARG_VALUE)
        return read_number(value, param->type, room);
    return wrong_type(value, param->flags & AXLE_TRITON_PARAM_TEXT ? "a string" : "None");
}

enum fault read_argument(const TVMFFIAny *value, const axle_param *param, DLDevice device,
                         union scalar *room, axle_arg *out)
{
    *out = (axle_arg){param->kind, param->size, room};
    if (param->flags & AXLE_TRITON_PARAM_CONSTEXPR)
        return read_constexpr(value, param, room, out);
    if (param->kind != AXLE_ARG_VALUE)
        return read_pointer(value, param->type, device, room);
    return axle_dlpack_dtype(param->type).bits == 8 * param->size
               ? read_number(value, param->type, room)
               : read_struct(value, param, out);
}

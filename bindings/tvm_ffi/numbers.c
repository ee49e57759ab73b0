#include "arguments.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

/* An integer past int64_t has two words or more, the lowest first. */
static bool read_large(const TVMFFIAny *value, uint64_t *out)
{
    TVMFFIByteArray content = TVMFFIBigIntGetContentByteArray(value);
    uint64_t words[2];
    if (content.size != sizeof words)
        return false;
    memcpy(words, content.data, sizeof words);
    *out = words[0];
    return words[1] == 0;
}

static enum fault read_integer(const TVMFFIAny *value, axle_dtype dtype, union scalar *out)
{
    uint64_t most = integer_most(dtype);
    bool fits;
    if (value->type_index == kTVMFFIInt || value->type_index == kTVMFFIBool) {
        out->bits = (uint64_t)value->v_int64;
        fits = integer_fits(value->v_int64, dtype);
    } else if (value->type_index == kTVMFFIBigInt) {
        fits = read_large(value, &out->bits) && out->bits <= most;
    } else {
        return wrong_type(value, dtype.code == kDLBool ? "a bool" : "an integer");
    }
    return fits ? NO_FAULT
                : FAULT(VALUE_ERROR, "must be from %" PRId64 " to %" PRIu64, integer_least(dtype),
                        most);
}

static enum fault read_real(const TVMFFIAny *value, axle_dtype dtype, union scalar *out)
{
    if (value->type_index == kTVMFFIBigInt)
        return FAULT(VALUE_ERROR, "is an integer of more than 63 bits; give a float");
    if (value->type_index != kTVMFFIFloat && value->type_index != kTVMFFIInt)
        return wrong_type(value, "a number");
    double real = value->type_index == kTVMFFIFloat ? value->v_float64 : (double)value->v_int64;
    return round_real(real, dtype, out)
               ? NO_FAULT
               : FAULT(VALUE_ERROR, "is %g, too large for %d bits", real, dtype.bits);
}

enum fault read_number(const TVMFFIAny *value, uint32_t type, union scalar *out)
{
    axle_dtype dtype = axle_dlpack_dtype(type);
    return is_real(dtype) ? read_real(value, dtype, out) : read_integer(value, dtype, out);
}

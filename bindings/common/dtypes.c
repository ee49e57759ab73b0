#include "dtypes.h"

#include <stdio.h>
#include <strings.h>

static const struct {
    const char *name;
    uint8_t code, bits;
} known[] = {
    {"int8", kDLInt, 8},
    {"int16", kDLInt, 16},
    {"int32", kDLInt, 32},
    {"int64", kDLInt, 64},
    {"uint8", kDLUInt, 8},
    {"uint16", kDLUInt, 16},
    {"uint32", kDLUInt, 32},
    {"uint64", kDLUInt, 64},
    {"float16", kDLFloat, 16},
    {"float32", kDLFloat, 32},
    {"float64", kDLFloat, 64},
    {"bfloat16", kDLBfloat, 16},
    {"complex32", kDLComplex, 32},
    {"complex64", kDLComplex, 64},
    {"complex128", kDLComplex, 128},
    {"bool", kDLBool, 8},
    {"float8_e3m4", kDLFloat8_e3m4, 8},
    {"float8_e4m3", kDLFloat8_e4m3, 8},
    {"float8_e4m3b11fnuz", kDLFloat8_e4m3b11fnuz, 8},
    {"float8_e4m3fn", kDLFloat8_e4m3fn, 8},
    {"float8_e4m3fnuz", kDLFloat8_e4m3fnuz, 8},
    {"float8_e5m2", kDLFloat8_e5m2, 8},
    {"float8_e5m2fnuz", kDLFloat8_e5m2fnuz, 8},
    {"float8_e8m0fnu", kDLFloat8_e8m0fnu, 8},
};
#define KNOWN_COUNT (sizeof known / sizeof known[0])

struct name name_dtype(axle_dtype dtype)
{
    size_t i = 0;
    while (i < KNOWN_COUNT && (known[i].code != dtype.code || known[i].bits != dtype.bits))
        i++;
    struct name name;
    int length = i < KNOWN_COUNT ? snprintf(name.text, sizeof name.text, "%s", known[i].name)
                                 : snprintf(name.text, sizeof name.text, "%d bits of code %d",
                                            dtype.bits, dtype.code);
    if (dtype.lanes != 1)
        snprintf(name.text + length, sizeof name.text - (size_t)length, "x%d", dtype.lanes);
    return name;
}

bool parse_dtype(const char *name, axle_dtype *out)
{
    for (size_t i = 0; i < KNOWN_COUNT; i++)
        if (strcasecmp(name, known[i].name) == 0) {
            *out = (axle_dtype){known[i].code, known[i].bits, 1};
            return true;
        }
    return false;
}

struct name name_device(DLDevice device)
{
    static const char *const types[] = {
        [kDLCPU] = "cpu",   [kDLCUDA] = "cuda",      [kDLOpenCL] = "opencl",
        [kDLROCM] = "rocm", [kDLExtDev] = "ext_dev", [kDLOneAPI] = "oneapi"};
    unsigned type = device.device_type;
    struct name name;
    if (type < sizeof types / sizeof types[0] && types[type])
        snprintf(name.text, sizeof name.text, "%s:%d", types[type], device.device_id);
    else
        snprintf(name.text, sizeof name.text, "device %d of type %u", device.device_id, type);
    return name;
}

/* The names of DLPack's types and devices. */
#ifndef COMMON_DTYPES_H
#define COMMON_DTYPES_H

#include <axle/dlpack.h>
#include <dlpack/dlpack.h>

#include <stdbool.h>

struct name {
    char text[48];
};

/* As NumPy and PyTorch name it, such as "float32" or "bool". Lanes follow: "int8x4". */
struct name name_dtype(axle_dtype dtype);
/* Takes such a name, of one lane and of whole bytes. */
bool parse_dtype(const char *name, axle_dtype *out);

struct name name_device(DLDevice device);

static inline bool same_dtype(axle_dtype a, axle_dtype b)
{
    return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
}

static inline axle_dtype from_dl_dtype(DLDataType dtype)
{
    return (axle_dtype){dtype.code, dtype.bits, dtype.lanes};
}

#endif

#include "numbers.h"

#include <math.h>

/* To 16 bits, of which `fraction` follow the exponent. False if it is finite but too large. */
static bool narrow(double real, int fraction, uint64_t *out)
{
    int bias = (1 << (14 - fraction)) - 1;
    uint64_t infinity = (uint64_t)(2 * bias + 1) << fraction;
    uint64_t size = isnan(real) ? infinity | 1U << (fraction - 1) : infinity;
    if (isfinite(real)) {
        int exponent = real != 0 && ilogb(real) > 1 - bias ? ilogb(real) : 1 - bias;
        size = ((uint64_t)(exponent + bias - 1) << fraction) +
               (uint64_t)rint(ldexp(fabs(real), fraction - exponent));
    }
    *out = (signbit(real) ? 0x8000 : 0) | size;
    return size < infinity || !isfinite(real);
}

bool round_real(double real, axle_dtype dtype, union scalar *out)
{
    if (dtype.bits == 32)
        return isfinite(out->f32 = (float)real) || !isfinite(real);
    if (dtype.bits == 16)
        return narrow(real, dtype.code == kDLBfloat ? 7 : 10, &out->bits);
    out->f64 = real;
    return true;
}

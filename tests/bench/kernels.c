#include "heat/kernels.c" /* NOLINT(bugprone-suspicious-include): the demo's own kernel */

AXLE_KERNEL(empty)
{
}

AXLE_KERNEL(store, AXLE_OUT(int, out), AXLE_VALUE(int, value))
{
    *out = value;
}

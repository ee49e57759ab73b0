#include "heat/kernels.c" /* NOLINT(bugprone-suspicious-include): the demo's own kernel */

AXLE_KERNEL(empty)
{
}

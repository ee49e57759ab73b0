#include <axle/module.h>

AXLE_API axle_status fail_with(const axle_cpu_group *group, void *const *args);

axle_status fail_with(const axle_cpu_group *group, void *const *args)
{
    return *(const axle_status *)args[0];
}

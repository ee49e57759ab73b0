/* CPU kernels written straight against axle_cpu_kernel. Built twice, with different ANSWERs. */
#include <axle/module.h>

#include <stdlib.h>

typedef axle_status (*visitor)(const axle_cpu_group *group, void *user);

AXLE_API axle_status visit(const axle_cpu_group *group, void *const *args);
AXLE_API axle_status answer(const axle_cpu_group *group, void *const *args);
AXLE_API int step(void);
AXLE_API int some_data = 1;

/* Lets a test be the kernel. */
axle_status visit(const axle_cpu_group *group, void *const *args)
{
    return (*(visitor *)args[0])(group, *(void **)args[1]);
}

/* The C library has a function of this name too. */
__attribute__((noinline)) int step(void)
{
    return ANSWER * some_data + (getenv("") != NULL);
}

axle_status answer(const axle_cpu_group *group, void *const *args)
{
    static int (*volatile function)(void) = step;
    **(int **)args[0] = function();
    return AXLE_OK;
}

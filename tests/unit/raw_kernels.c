/* CPU kernels written straight against axle_cpu_kernel. Built with different ANSWERs. */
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

#if ANSWER == 4
static _Thread_local volatile int factor = ANSWER;
#else
static const int factor = ANSWER;
#endif

/* The C library has a function of this name too. */
__attribute__((noinline)) int step(void)
{
    return factor * some_data + (getenv("") != NULL);
}

axle_status answer(const axle_cpu_group *group, void *const *args)
{
    static int (*volatile function)(void) = step;
    **(int **)args[0] = function();
    return AXLE_OK;
}

/* As a later axle/kernel.h might describe a kernel. */
AXLE_API axle_status later(const axle_cpu_group *group, void *const *args)
    __attribute__((alias("answer")));
AXLE_API const struct {
    axle_signature known;
    uint64_t later_field;
} axle_signature_of_later = {{sizeof axle_signature_of_later, 0, "later", &(const axle_param){0}},
                             1};

#if ANSWER == 3
/* Like a static object's destructor. */
static void (*destructor)(void);

static void run_destructor(void)
{
    if (destructor)
        destructor();
}

__attribute__((constructor)) static void construct(void)
{
    atexit(run_destructor);
}

AXLE_API axle_status set_destructor(const axle_cpu_group *group, void *const *args);

axle_status set_destructor(const axle_cpu_group *group, void *const *args)
{
    destructor = *(void (**)(void))args[0];
    return AXLE_OK;
}
#endif

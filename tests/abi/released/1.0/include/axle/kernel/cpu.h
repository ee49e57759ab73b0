/* Private to axle/kernel.h: the kernel language in C, where one call runs one group. */
#ifndef AXLE_KERNEL_CPU_H
#define AXLE_KERNEL_CPU_H

#include <axle/module.h>

#include <math.h>
#include <stdbool.h>

#define AXLE_TARGET_CPU 1

#define AXLE_FUNCTION static inline __attribute__((unused))
#define AXLE_GLOBAL
#define AXLE_LOCAL
#define AXLE_SHARED _Alignas(64)
#define AXLE_DYNAMIC_SHARED(type) ((type *)axle_group_.shared)

/* The group is passed by value, so that no store of the kernel's can alias it. */
#define AXLE_BODY_(name, ...)                                               \
    static inline __attribute__((unused)) void axle_body_##name(AXLE_EACH_( \
        AXLE_PARAM_, __VA_ARGS__) const axle_cpu_group axle_group_ __attribute__((unused)))

/* clang-format off */
#define AXLE_TYPE_OF_(type) _Generic((type *)0,                                   \
    int8_t *: AXLE_TYPE_I8, char *: AXLE_TYPE_I8, uint8_t *: AXLE_TYPE_U8,        \
    int16_t *: AXLE_TYPE_I16, uint16_t *: AXLE_TYPE_U16,                          \
    int32_t *: AXLE_TYPE_I32, uint32_t *: AXLE_TYPE_U32,                          \
    int64_t *: AXLE_TYPE_I64, uint64_t *: AXLE_TYPE_U64,                          \
    float *: AXLE_TYPE_F32, double *: AXLE_TYPE_F64, default: AXLE_TYPE_OTHER)
#define AXLE_KIND_VALUE_ AXLE_ARG_VALUE
#define AXLE_KIND_IN_ AXLE_ARG_CONST_POINTER
#define AXLE_KIND_OUT_ AXLE_ARG_POINTER
#define AXLE_DESCRIBE_(kind, type, name) \
    {AXLE_KIND_##kind##_, sizeof(AXLE_PARAM_##kind##_(type)), AXLE_TYPE_OF_(type), 0, #name},
#define AXLE_PARAMS_(name, ...) \
    static const axle_param axle_params_of_##name[] = {AXLE_EACH_(AXLE_DESCRIBE_, __VA_ARGS__){0}}
/* clang-format on */

#ifndef AXLE_SIGNATURES_ONLY_

#define AXLE_UNPACK_(kind, type, name) \
    AXLE_PARAM_##kind##_(type) name;   \
    __builtin_memcpy(&name, *axle_args_++, sizeof(AXLE_PARAM_##kind##_(type)));
#define AXLE_PASS_(kind, type, name) name,

/* The label lets a kernel have a name that math.h has taken. */
#define AXLE_DEFINE_KERNEL_(name, ...)                                                          \
    AXLE_PARAMS_(name, __VA_ARGS__);                                                            \
    AXLE_API extern const axle_signature axle_signature_of_##name;                              \
    const axle_signature axle_signature_of_##name = {                                           \
        sizeof(axle_signature), sizeof axle_params_of_##name / sizeof(axle_param) - 1, #name,   \
        axle_params_of_##name};                                                                 \
    AXLE_BODY_(name, __VA_ARGS__);                                                              \
    AXLE_API axle_status axle_entry_of_##name(const axle_cpu_group *,                           \
                                              void *const *) __asm__(#name);                    \
    axle_status axle_entry_of_##name(const axle_cpu_group *axle_this_, void *const *axle_args_) \
    {                                                                                           \
        (void)axle_args_;                                                                       \
        AXLE_EACH_(AXLE_UNPACK_, __VA_ARGS__)                                                   \
        axle_body_##name(AXLE_EACH_(AXLE_PASS_, __VA_ARGS__) * axle_this_);                     \
        return AXLE_OK;                                                                         \
    }                                                                                           \
    AXLE_BODY_(name, __VA_ARGS__)

#else /* axle_add_kernels() compiles the source once more, to describe its kernels. */

#define AXLE_DEFINE_KERNEL_(name, ...) \
    AXLE_PARAMS_(name, __VA_ARGS__);   \
    AXLE_BODY_(name, __VA_ARGS__)

#endif

/* Outside a thread loop these name functions, which makes a thread's index there a compile error.
 * Inside, the loop's counters hide them. */
void axle_thread_0(void);
void axle_thread_1(void);
void axle_thread_2(void);

#define AXLE_GROUP_(axis) ((int)axle_group_.id[axis])
#define AXLE_GRID_(axis) ((int)axle_group_.grid[axis])
#define AXLE_BLOCK_(axis) ((int)axle_group_.block[axis])
#define AXLE_THREAD_(axis) (+axle_thread_##axis)

static inline int axle_threads_below_(int64_t bound, int64_t first, int block)
{
    return bound <= first ? 0 : bound - first < block ? (int)(bound - first) : block;
}

#define AXLE_COUNT_BELOW_(bound, axis) \
    axle_threads_below_((int64_t)(bound), AXLE_FIRST_INDEX_(axis), AXLE_BLOCK_(axis))
/* clang-format off */
#define AXLE_THREADS_(width, height, depth)                                                 \
    AXLE_OUTSIDE_LOOPS_("thread loops do not nest")                                         \
    for (int axle_width_ = AXLE_COUNT_BELOW_(width, 0),                                     \
             axle_height_ = AXLE_COUNT_BELOW_(height, 1),                                   \
             axle_depth_ = AXLE_COUNT_BELOW_(depth, 2), axle_thread_2 = 0;                  \
         axle_thread_2 < axle_depth_; axle_thread_2++)                                      \
        for (int axle_thread_1 = 0; axle_thread_1 < axle_height_; axle_thread_1++)          \
            _Pragma("omp simd")                                                             \
            for (int axle_thread_0 = 0; axle_thread_0 < axle_width_; axle_thread_0++)

/* Heads a statement, and does nothing. */
#define AXLE_OUTSIDE_LOOPS_(message)                                                        \
    switch (sizeof(struct {                                                                 \
        _Static_assert(_Generic(axle_thread_0, int: 0, default: 1), message);               \
        char unused;                                                                        \
    })) default:
/* clang-format on */

/* The loop before it has ended for all threads already. */
#define AXLE_BARRIER() \
    AXLE_OUTSIDE_LOOPS_("AXLE_BARRIER() goes between thread loops, not in one")(void) 0

#define AXLE_PER_THREAD(type, name) _Alignas(64) type name[1024]
#define AXLE_MINE(name) \
    name[(AXLE_THREAD_(2) * AXLE_BLOCK_(1) + AXLE_THREAD_(1)) * AXLE_BLOCK_(0) + AXLE_THREAD_(0)]

#define AXLE_INTEGER_ADD_(suffix, type)                                       \
    static inline type axle_atomic_add_##suffix##_(type *address, type value) \
    {                                                                         \
        return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);          \
    }
#define AXLE_FLOAT_ADD_(suffix, type)                                                  \
    static inline type axle_atomic_add_##suffix##_(type *address, type value)          \
    {                                                                                  \
        type old;                                                                      \
        type sum;                                                                      \
        __atomic_load(address, &old, __ATOMIC_RELAXED);                                \
        do                                                                             \
            sum = old + value;                                                         \
        while (!__atomic_compare_exchange(address, &old, &sum, true, __ATOMIC_RELAXED, \
                                          __ATOMIC_RELAXED));                          \
        return old;                                                                    \
    }
AXLE_INTEGER_ADD_(i32, int32_t)
AXLE_INTEGER_ADD_(u32, uint32_t)
AXLE_INTEGER_ADD_(i64, int64_t)
AXLE_INTEGER_ADD_(u64, uint64_t)
AXLE_FLOAT_ADD_(f32, float)
AXLE_FLOAT_ADD_(f64, double)

/* clang-format off */
#define axle_atomic_add(address, value) _Generic(*(address),      \
    int32_t: axle_atomic_add_i32_, uint32_t: axle_atomic_add_u32_, \
    int64_t: axle_atomic_add_i64_, uint64_t: axle_atomic_add_u64_, \
    float: axle_atomic_add_f32_, double: axle_atomic_add_f64_)(address, value)
/* clang-format on */

#define axle_rsqrtf(x) (1.0F / sqrtf(x))
#define axle_rsqrt(x) (1.0 / sqrt(x))

#endif

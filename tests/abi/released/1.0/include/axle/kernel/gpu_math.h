/* Private to axle/kernel.h: the maths functions for double in CUDA and HIP.
 *
 * They call the vendor's library by its own names, AXLE_LIBRARY_(name), for two reasons. C converts
 * an argument to double, where C++ looks for an overload and for fmax(x, 0) finds none that runs on
 * the device. And a kernel named tanh would take the place of the function, on which nvcc hangs. */
#ifndef AXLE_KERNEL_GPU_MATH_H
#define AXLE_KERNEL_GPU_MATH_H

/* X(name, number of arguments) */
/* clang-format off */
#define AXLE_MATH_FUNCTIONS_(X) \
    X(acos, 1) X(acosh, 1) X(asin, 1) X(asinh, 1) X(atan, 1) X(atanh, 1) X(cbrt, 1) X(ceil, 1) \
    X(cos, 1) X(cosh, 1) X(erf, 1) X(erfc, 1) X(exp, 1) X(exp2, 1) X(expm1, 1) X(fabs, 1) \
    X(floor, 1) X(lgamma, 1) X(log, 1) X(log10, 1) X(log1p, 1) X(log2, 1) X(rint, 1) X(round, 1) \
    X(sin, 1) X(sinh, 1) X(sqrt, 1) X(tan, 1) X(tanh, 1) X(tgamma, 1) X(trunc, 1) X(atan2, 2) \
    X(copysign, 2) X(fmax, 2) X(fmin, 2) X(fmod, 2) X(hypot, 2) X(pow, 2) X(fma, 3)
/* clang-format on */
#define AXLE_TAKES_1_(type) type x
#define AXLE_TAKES_2_(type) type x, type y
#define AXLE_TAKES_3_(type) type x, type y, type z

/* A file may also hold host code that calls these. */
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define AXLE_CALLEE_(name) AXLE_LIBRARY_(name)
#else
#define AXLE_CALLEE_(name) __builtin_##name
#endif

#define AXLE_FOR_DOUBLE_(name, count)                                                              \
    extern "C" __attribute__((device)) double AXLE_LIBRARY_(name)(AXLE_TAKES_##count##_(double));  \
    static inline                                                                                  \
        __attribute__((host, device, unused)) double axle_##name##_(AXLE_TAKES_##count##_(double)) \
    {                                                                                              \
        return AXLE_CALLEE_(name)(AXLE_TAKES_##count##_());                                        \
    }
AXLE_MATH_FUNCTIONS_(AXLE_FOR_DOUBLE_)

#define acos(x) axle_acos_(x)
#define acosh(x) axle_acosh_(x)
#define asin(x) axle_asin_(x)
#define asinh(x) axle_asinh_(x)
#define atan(x) axle_atan_(x)
#define atanh(x) axle_atanh_(x)
#define cbrt(x) axle_cbrt_(x)
#define ceil(x) axle_ceil_(x)
#define cos(x) axle_cos_(x)
#define cosh(x) axle_cosh_(x)
#define erf(x) axle_erf_(x)
#define erfc(x) axle_erfc_(x)
#define exp(x) axle_exp_(x)
#define exp2(x) axle_exp2_(x)
#define expm1(x) axle_expm1_(x)
#define fabs(x) axle_fabs_(x)
#define floor(x) axle_floor_(x)
#define lgamma(x) axle_lgamma_(x)
#define log(x) axle_log_(x)
#define log10(x) axle_log10_(x)
#define log1p(x) axle_log1p_(x)
#define log2(x) axle_log2_(x)
#define rint(x) axle_rint_(x)
#define round(x) axle_round_(x)
#define sin(x) axle_sin_(x)
#define sinh(x) axle_sinh_(x)
#define sqrt(x) axle_sqrt_(x)
#define tan(x) axle_tan_(x)
#define tanh(x) axle_tanh_(x)
#define tgamma(x) axle_tgamma_(x)
#define trunc(x) axle_trunc_(x)
#define atan2(x, y) axle_atan2_(x, y)
#define copysign(x, y) axle_copysign_(x, y)
#define fmax(x, y) axle_fmax_(x, y)
#define fmin(x, y) axle_fmin_(x, y)
#define fmod(x, y) axle_fmod_(x, y)
#define hypot(x, y) axle_hypot_(x, y)
#define pow(x, y) axle_pow_(x, y)
#define fma(x, y, z) axle_fma_(x, y, z)

/* The vendors' rsqrt would round differently from the CPU's. */
#define axle_rsqrtf(x) (1.0F / sqrtf(x))
#define axle_rsqrt(x) (1.0 / sqrt(x))

#endif

/* The thread's floating-point mode: rounding, flush-to-zero, traps and raised flags.
 * fegetenv and fesetenv would cost more than a whole launch, so this reads the registers. */
#ifndef OS_FLOAT_MODE_H
#define OS_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__)

struct float_mode {
    uint32_t sse;
    uint16_t x87;
};

static inline struct float_mode float_mode_get(void)
{
    struct float_mode mode;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(mode.sse), "=m"(mode.x87));
    return mode;
}

static inline void float_mode_change(struct float_mode from, struct float_mode to)
{
    if (from.sse != to.sse)
        __asm__ volatile("ldmxcsr %0" : : "m"(to.sse));
    /* A raised x87 flag would trap as soon as the new mode unmasks it. */
    if (from.x87 != to.x87)
        __asm__ volatile("fnclex; fldcw %0" : : "m"(to.x87));
}

/* Keeps the raised flags, so that an ordinary thread needs no change at all. */
static inline struct float_mode float_mode_default(struct float_mode current)
{
    return (struct float_mode){0x1f80 | (current.sse & 0x3f), 0x37f};
}

/* For when the present mode need not be kept. Reading the SSE register takes five times as long as
 * writing it. */
static inline void float_mode_overwrite(void)
{
    struct float_mode mode = {.sse = ~0U};
    __asm__ volatile("fnstcw %0" : "=m"(mode.x87));
    float_mode_change(mode, float_mode_default((struct float_mode){0}));
}

#elif defined(__aarch64__)

struct float_mode {
    uint64_t control, status;
};

static inline struct float_mode float_mode_get(void)
{
    struct float_mode mode;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(mode.control), "=r"(mode.status));
    return mode;
}

static inline void float_mode_change(struct float_mode from, struct float_mode to)
{
    if (from.control != to.control)
        __asm__ volatile("msr fpcr, %0" : : "r"(to.control));
    if (from.status != to.status)
        __asm__ volatile("msr fpsr, %0" : : "r"(to.status));
}

static inline struct float_mode float_mode_default(struct float_mode current)
{
    return (struct float_mode){0, current.status};
}

static inline void float_mode_overwrite(void)
{
    struct float_mode mode = float_mode_get();
    float_mode_change(mode, float_mode_default(mode));
}

#else
#error "Axle runs on x86-64 and aarch64"
#endif

/* Switches to the default mode, and returns the one to put back. */
static inline struct float_mode float_mode_reset(void)
{
    struct float_mode found = float_mode_get();
    float_mode_change(found, float_mode_default(found));
    return found;
}

static inline void float_mode_restore(struct float_mode found)
{
    float_mode_change(float_mode_get(), found);
}

#endif

/* What processor this is, and which images it runs. */
#include "cpu.h"

#include <elf.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#if defined(__x86_64__)

#include <cpuid.h>
#include <pthread.h>

#define MACHINE EM_X86_64

/* The levels of the x86-64 psABI. Each includes those before it. */
static const char *const targets[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};

struct registers {
    unsigned a, b, c, d;
};

/* Each takes tens of microseconds in a virtual machine, so none is spent on asking whether the leaf
 * exists. Every x86-64 processor has the extended ones that are used here. */
static struct registers cpuid(unsigned leaf)
{
    struct registers r;
    __cpuid_count(leaf, 0, r.a, r.b, r.c, r.d);
    return r;
}

static bool has(unsigned features, unsigned wanted)
{
    return (features & wanted) == wanted;
}

static uint32_t detect_level(void)
{
    unsigned basic = cpuid(1).c;
    unsigned extended = cpuid(0x80000001).c;
    if (!has(basic, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B) ||
        !has(extended, bit_LAHF_LM))
        return 0;
    if (!has(basic, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE | bit_OSXSAVE) ||
        !has(extended, bit_LZCNT))
        return 1;
    unsigned structured = cpuid(7).b; /* OSXSAVE shows that there are leaves up to 13 */
    if (!has(structured, bit_AVX2 | bit_BMI | bit_BMI2))
        return 1;
    /* The operating system must also save the wider registers. */
    unsigned saved;
    __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    if (!has(saved, 0x6))
        return 1;
    return has(saved, 0xe6) && has(structured, bit_AVX512F | bit_AVX512BW | bit_AVX512CD |
                                                   bit_AVX512DQ | bit_AVX512VL)
               ? 3
               : 2;
}

static uint32_t detected_level;

static void remember_level(void)
{
    detected_level = detect_level();
}

static uint32_t level(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, remember_level);
    return detected_level;
}

void cpu_identify(char *vendor, char *model, size_t size)
{
    struct registers id = cpuid(0);
    snprintf(vendor, size, "%.4s%.4s%.4s", (char *)&id.b, (char *)&id.d, (char *)&id.c);
    struct registers brand[4] = {cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004)};
    const char *text = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    snprintf(model, size, "%.*s%s", length, text, length ? "" : "x86-64 processor");
}

#else

#define MACHINE EM_AARCH64

static const char *const targets[] = {"aarch64"};

static uint32_t level(void)
{
    return 0;
}

void cpu_identify(char *vendor, char *model, size_t size)
{
    snprintf(vendor, size, "%s", "");
    snprintf(model, size, "aarch64 processor");
}

#endif

const char *cpu_best_target(void)
{
    return targets[level()];
}

static bool is_for_this_machine(const axle_image *image)
{
    Elf64_Ehdr header;
    if (image->size < sizeof header)
        return false;
    memcpy(&header, image->data, sizeof header);
    return header.e_machine == MACHINE;
}

uint32_t cpu_rank_for_processor(const axle_image *image)
{
    /* One that does not look right is loaded only for want of another, to say what is wrong. */
    if (!*image->target)
        return is_for_this_machine(image) ? 2 : 1;
    for (uint32_t i = 0; i <= level(); i++)
        if (strcmp(image->target, targets[i]) == 0)
            return 2 + i;
    return 0;
}

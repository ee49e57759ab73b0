/* Hints to the processor. */
#ifndef OS_PROCESSOR_H
#define OS_PROCESSOR_H

#define CACHE_LINE 64

/* Belongs in every spinning loop. */
static inline void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

/* Starts to take a cache line from the core that read it last. Any address will do. */
static inline void prefetch_to_write(const void *address)
{
#if defined(__x86_64__)
    __asm__("prefetchw (%0)" : : "r"(address)); /* the builtin needs -mprfchw */
#else
    __builtin_prefetch(address, 1);
#endif
}

#endif

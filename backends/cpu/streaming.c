/* Writing past the caches. An ordinary store first reads the line that it overwrites, which for
 * data that will not stay cached is a third of a copy's traffic and half of a fill's. The C library
 * knows that, but sees only one thread's piece of a transfer. */
#include "cpu.h"

#include <string.h>

#if defined(__x86_64__)
#include <emmintrin.h>

void cpu_stream_lines(char *dst, const char *src, size_t src_step, size_t count)
{
    for (; count; count--, dst += CPU_LINE, src += src_step)
        for (size_t at = 0; at < CPU_LINE; at += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(dst + at), _mm_loadu_si128((const __m128i *)(src + at)));
    _mm_sfence(); /* these stores are otherwise not ordered with the end of the command */
}

#else

/* Arm's cores notice runs of whole lines by themselves. */
void cpu_stream_lines(char *dst, const char *src, size_t src_step, size_t count)
{
    if (src_step)
        memcpy(dst, src, count * CPU_LINE);
    else
        for (; count; count--, dst += CPU_LINE)
            memcpy(dst, src, CPU_LINE);
}

#endif

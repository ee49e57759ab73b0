#include "trace/quick_clock.h"

enum {
    RATE_BITS = 24,
    GOOD_TICKS = 65536,
    READING_TICKS = 400, /* a longer one was interrupted */
    LEAST_RATE_TICKS = 1 << 21
};

/* 0 where there is no counter that is cheaper than the clock. */
static uint64_t read_ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

__attribute__((cold, noinline)) static uint64_t read_truly(struct quick_clock *clock,
                                                           uint64_t before)
{
    uint64_t time = clock_now();
    uint64_t ticks = read_ticks();
    clock->good_for = 0;
    if (ticks - before > READING_TICKS)
        return time;
    if (ticks - clock->rate_ticks >= LEAST_RATE_TICKS) {
        if (time - clock->rate_time < SECOND) { /* the machine may have slept */
            uint64_t rate = ((time - clock->rate_time) << RATE_BITS) / (ticks - clock->rate_ticks);
            clock->rate = (uint32_t)(rate - rate / 1024); /* to err early */
        }
        clock->rate_ticks = ticks;
        clock->rate_time = time;
    }
    clock->ticks = ticks;
    clock->time = time;
    clock->good_for = clock->rate ? GOOD_TICKS : 0;
    return time;
}

__attribute__((noinline)) uint64_t quick_clock_now(struct quick_clock *clock)
{
    uint64_t ticks = read_ticks();
    uint64_t since = ticks - clock->ticks;
    uint64_t time = since < clock->good_for ? clock->time + (since * clock->rate >> RATE_BITS)
                                            : read_truly(clock, ticks);
    return clock->latest = time > clock->latest ? time : clock->latest + 1;
}

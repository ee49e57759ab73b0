#include "progress.h"

#include "trmm.h"

#include <stdio.h>
#include <unistd.h>

struct meter meter_new(double quiet_seconds)
{
    return (struct meter){.quiet_until = trmm_clock() + quiet_seconds,
                          .on_terminal = isatty(STDERR_FILENO)};
}

void meter_begin(struct meter *meter, const char *stage, int rounds)
{
    meter->stage = stage;
    meter->round = meter->shown = 0;
    meter->rounds = rounds;
}

void meter_show(void *user, double done)
{
    struct meter *meter = user;
    int percent = (int)((meter->round + done) / meter->rounds * 100);
    int step = meter->on_terminal ? 1 : 10;
    if (percent / step == meter->shown / step || trmm_clock() < meter->quiet_until)
        return;
    meter->shown = percent;
    meter->line_is_open = meter->on_terminal;
    fprintf(stderr, meter->on_terminal ? "\r%s %d%%" : "%s %d%%\n", meter->stage, percent);
}

void meter_end(struct meter *meter)
{
    if (meter->line_is_open)
        fprintf(stderr, "\r%20s\r", "");
    meter->line_is_open = false;
}

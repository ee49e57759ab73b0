/* Progress on standard error: one line that changes on a terminal, and otherwise a few. */
#ifndef TRMM_PROGRESS_H
#define TRMM_PROGRESS_H

#include <stdbool.h>

struct meter {
    double quiet_until; /* on trmm_clock() */
    const char *stage;
    int round, rounds; /* of the stage, each of which goes from 0 to 1 */
    int shown;         /* the last percentage */
    bool on_terminal, line_is_open;
};

struct meter meter_new(double quiet_seconds);
void meter_begin(struct meter *meter, const char *stage, int rounds);
void meter_show(void *meter, double done);
void meter_end(struct meter *meter);

#endif

/* The command line. */
#ifndef TRMM_SETTINGS_H
#define TRMM_SETTINGS_H

#include "trmm.h"

enum {
    MOST_DEVICES = 64,
    MOST_REPEATS = 1000,
    EXIT_USAGE = 2,
    EXIT_UNSUPPORTED = 77
};

struct settings {
    struct trmm_problem problem; /* checked, and without matrices */
    struct trmm_options options; /* without weights */
    const char *devices[MOST_DEVICES];
    double weights[MOST_DEVICES];
    uint32_t device_count, weight_count;
    int repeats;
    bool compare, progress, help, version;
};

extern const char settings_usage[];

/* All ranks call this together. It ends them if one's are wrong, or if they differ in what counts.
 */
void settings_read(int argc, char **argv, struct settings *out);

#endif

/* What --compare times in turn with the team: threaded OpenBLAS, and cuBLAS on each NVIDIA device.
 */
#ifndef TRMM_RIVALS_H
#define TRMM_RIVALS_H

#include "job.h"

struct rival {
    char name[128];
    struct trmm_team *team; /* NULL for OpenBLAS */
    double *seconds;        /* of each round; NULL if it cannot run, and the name then says why */
};

struct rivals {
    struct rival each[1 + MOST_DEVICES];
    uint32_t count;
};

/* This runs each once, untimed. */
void rivals_open(struct rivals *rivals, struct job *job);
void rivals_run(struct rivals *rivals, struct job *job, int round);
void rivals_close(struct rivals *rivals);

#endif

/* One rank's part of a run: its devices, and its lines of B. Any failure ends the program. */
#ifndef TRMM_JOB_H
#define TRMM_JOB_H

#include "matrices.h"
#include "progress.h"
#include "settings.h"

struct job {
    struct settings settings;
    struct meter meter;
    axle_runtime *runtime;
    axle_device *devices[MOST_DEVICES];
    bool pins[MOST_DEVICES][2]; /* whether the device has registered A, and B */
    double weights[MOST_DEVICES];
    uint32_t device_count;
    struct trmm_team *team;
    int64_t first_line;
    struct trmm_problem part;
    void *a, *expected;
    int cblas_threads;
};

/* Takes the settings as read, and the rest as zeros. */
void job_open(struct job *job);
void job_close(struct job *job);
void job_check(axle_status status);

/* Each starts from the first B, and gives the seconds that the product took on the slowest rank.
 * The second leaves its result in `expected`. */
double job_multiply(struct job *job, struct trmm_team *team);
double job_multiply_with_cblas(struct job *job);

/* Compares B with `expected`, over all ranks. */
struct verdict job_judge(const struct job *job);

#endif

#include "rivals.h"

#include "ranks.h"

#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Idle threads spin for a while, OpenBLAS's for the longest. */
static void let_threads_settle(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 150000000}, NULL);
}

static void give_rounds(struct rival *rival, const struct job *job)
{
    rival->seconds = calloc((size_t)job->settings.repeats, sizeof(double));
    if (!rival->seconds)
        ranks_fail(EXIT_FAILURE, "out of memory");
}

/* With one tile for everything, a team makes the same copies, from the same pinned memory, and
 * between them one call of cuBLAS's trmm. */
static void open_cublas(struct rival *rival, struct job *job, uint32_t index)
{
    const char *device = trmm_team_share(job->team, index)->device;
    struct trmm_options options = {.tile = TRMM_MAX_SIZE};
    job_check(trmm_team_create(&job->devices[index], 1, &options, &rival->team));
    axle_status status = trmm(rival->team, &job->part);
    if (status == AXLE_ERROR_OUT_OF_MEMORY) {
        snprintf(rival->name, sizeof rival->name, "cuBLAS on %s: the matrices do not fit", device);
        trmm_team_destroy(rival->team);
        rival->team = NULL;
        return;
    }
    job_check(status);
    snprintf(rival->name, sizeof rival->name, "%s on %s in one call, with the same copies",
             trmm_team_share(rival->team, 0)->library, device);
    give_rounds(rival, job);
}

void rivals_open(struct rivals *rivals, struct job *job)
{
    job_multiply_with_cblas(job);
    struct rival *openblas = &rivals->each[rivals->count++];
    snprintf(openblas->name, sizeof openblas->name, "OpenBLAS in one call, %d threads, %s kernels",
             job->cblas_threads, openblas_get_corename());
    give_rounds(openblas, job);
    let_threads_settle();
    job_multiply(job, job->team);
    for (uint32_t i = 0; i < job->device_count; i++)
        if (strcmp(trmm_team_share(job->team, i)->library, "cuBLAS") == 0)
            open_cublas(&rivals->each[rivals->count++], job, i);
}

void rivals_run(struct rivals *rivals, struct job *job, int round)
{
    for (struct rival *rival = rivals->each; rival < rivals->each + rivals->count; rival++) {
        if (!rival->seconds)
            continue;
        rival->seconds[round] =
            rival->team ? job_multiply(job, rival->team) : job_multiply_with_cblas(job);
        if (rival->team && round == 0 && !job_judge(job).right)
            ranks_fail(EXIT_FAILURE, "the result of %s is WRONG", rival->name);
        let_threads_settle();
    }
}

void rivals_close(struct rivals *rivals)
{
    for (uint32_t i = 0; i < rivals->count; i++) {
        trmm_team_destroy(rivals->each[i].team);
        free(rivals->each[i].seconds);
    }
}

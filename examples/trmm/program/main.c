/* axle-trmm: times a triangular product on any mix of devices and ranks, and checks the result. */
#include "ranks.h"
#include "rivals.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TABLE_SIZE = 8192 /* of one rank's rows */
};

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts them. */
static double median(double *seconds, int count)
{
    qsort(seconds, (size_t)count, sizeof *seconds, compare_times);
    return (seconds[(count - 1) / 2] + seconds[count / 2]) / 2;
}

static double gigaflops(const struct trmm_problem *problem, double part, double seconds)
{
    bool idle = seconds <= 0 || (problem->alpha[0] == 0 && problem->alpha[1] == 0);
    return idle ? 0 : part * trmm_flops(problem) / seconds * 1e-9;
}

static void print_problem(const struct trmm_problem *p)
{
    printf("%ctrmm %c%c%c%c: m %" PRId64 ", n %" PRId64 ", alpha %g", tolower(p->precision),
           p->side, p->uplo, p->trans, p->diag, p->m, p->n, p->alpha[0]);
    if (trmm_is_complex(p))
        printf("%+gi", p->alpha[1]);
    printf(ranks.count > 1 ? ", %d ranks\n" : "\n", ranks.count);
    fflush(stdout);
}

static void write_rows(FILE *table, const struct job *job)
{
    const struct trmm_problem *whole = &job->settings.problem;
    const struct trmm_share *share;
    for (uint32_t i = 0; (share = trmm_team_share(job->team, i)); i++) {
        double part = share->lines ? (double)share->lines / (double)trmm_lines(whole) : 0;
        if (ranks.count > 1)
            fprintf(table, "%-5d", ranks.self);
        fprintf(table, "%-13s %-8s %5" PRId64 " %8" PRId64 " %6.1f%% %9.1f %9.1f %9.1f %9.1f\n",
                share->device, share->library, share->tile, share->lines, 100 * part,
                gigaflops(whole, part, share->seconds), (double)share->bytes_in * 0x1p-20,
                (double)share->bytes_out * 0x1p-20, (double)share->bytes_reserved * 0x1p-20);
        if (*share->note)
            fprintf(table, "  (%s)\n", share->note);
    }
}

static void print_shares(const struct job *job)
{
    char own[TABLE_SIZE] = "";
    FILE *table = fmemopen(own, sizeof own - 1, "w");
    if (!table)
        ranks_fail(EXIT_FAILURE, "out of memory");
    write_rows(table, job);
    fclose(table);
    char(*all)[TABLE_SIZE] = ranks_gather(own, sizeof own);
    if (ranks.self == 0) {
        printf("%s%-13s %-8s %5s %8s %7s %9s %9s %9s %9s\n", ranks.count > 1 ? "rank " : "",
               "device", "library", "tile", job->part.side == 'L' ? "columns" : "rows", "share",
               "GFLOP/s", "MiB in", "MiB out", "MiB held");
        for (int rank = 0; rank < ranks.count; rank++)
            fputs(all[rank], stdout);
    }
    free(all);
}

static void print_speed(const struct settings *settings, double *seconds)
{
    const struct trmm_problem *problem = &settings->problem;
    printf("%.1f GFLOP/s", gigaflops(problem, 1, median(seconds, settings->repeats)));
    if (settings->repeats > 1)
        printf(" (%.1f to %.1f)", gigaflops(problem, 1, seconds[settings->repeats - 1]),
               gigaflops(problem, 1, seconds[0]));
}

static void print_results(const struct settings *settings, const struct rivals *rivals,
                          double *seconds, struct verdict verdict)
{
    double ours = median(seconds, settings->repeats);
    for (const struct rival *rival = rivals->each; rival < rivals->each + rivals->count; rival++) {
        fputs(rival->name, stdout);
        if (rival->seconds) {
            fputs(": ", stdout);
            print_speed(settings, rival->seconds);
            printf("; Axle runs at %.2fx", median(rival->seconds, settings->repeats) / ours);
        }
        putchar('\n');
    }
    print_speed(settings, seconds);
    printf(" in %.3g s, residual %.2g, error %.2g: %s\n", ours, verdict.residual, verdict.error,
           verdict.right ? "ok" : "WRONG");
}

static bool run(struct job *job)
{
    const struct settings *settings = &job->settings;
    static double seconds[MOST_REPEATS];
    static struct rivals rivals;
    if (settings->compare) {
        meter_begin(&job->meter, "warming up", 1);
        rivals_open(&rivals, job);
        meter_end(&job->meter);
    }
    meter_begin(&job->meter, "multiplying", settings->repeats);
    for (int round = 0; round < settings->repeats; round++) {
        job->meter.round = round;
        rivals_run(&rivals, job, round);
        seconds[round] = job_multiply(job, job->team);
    }
    meter_end(&job->meter);
    if (!settings->compare) {
        meter_begin(&job->meter, "checking", 1);
        job_multiply_with_cblas(job);
        meter_end(&job->meter);
    }
    struct verdict verdict = job_judge(job);
    print_shares(job);
    if (ranks.self == 0)
        print_results(settings, &rivals, seconds, verdict);
    rivals_close(&rivals);
    return verdict.right;
}

int main(int argc, char **argv)
{
    static struct job job;
    bool right = true;
    ranks_start();
    settings_read(argc, argv, &job.settings);
    if (!job.settings.help && !job.settings.version) {
        if (ranks.self == 0)
            print_problem(&job.settings.problem);
        job_open(&job);
        right = run(&job);
        job_close(&job);
    } else if (ranks.self == 0 && job.settings.help) {
        fputs(settings_usage, stdout);
    } else if (ranks.self == 0) {
        printf("axle-trmm %d.%d.%d\n", AXLE_VERSION_MAJOR, AXLE_VERSION_MINOR, AXLE_VERSION_PATCH);
    }
    fflush(stdout); /* before another rank's failure ends this one */
    ranks_finish();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

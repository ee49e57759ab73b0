/* Samples, and their medians. */
#include "bench.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST_SETTLING_MS = 5000
};

void give_up(const char *what, const char *why)
{
    fprintf(stderr, "axle-bench: %s: %s\n", what, why);
    exit(1);
}

double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void sleep_ms(int ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL);
}

static bool is_running(const char *thread)
{
    char text[320];
    snprintf(text, sizeof text, "/proc/self/task/%s/stat", thread);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    const char *name_end = fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
    fclose(file);
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

static int count_running_threads(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        give_up("/proc/self/task", "cannot read it");
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(threads));)
        count += entry->d_name[0] != '.' && is_running(entry->d_name);
    closedir(threads);
    return count;
}

void settle(void)
{
    for (int waited = 0; count_running_threads() > 1; waited++) {
        if (waited == MOST_SETTLING_MS)
            give_up("an idle thread", "it never stops spinning; is OMP_WAIT_POLICY set?");
        sleep_ms(1);
    }
}

static double repeat(void (*run)(const struct workload *), const struct workload *workload,
                     double least_ns)
{
    double began = now_ns();
    double elapsed;
    int64_t operations = 0;
    do {
        run(workload);
        operations += workload->count;
        elapsed = now_ns() - began;
    } while (elapsed < least_ns);
    return elapsed / (double)operations;
}

double take_sample(void (*run)(const struct workload *), const struct workload *workload)
{
    repeat(run, workload, workload->least_ms * 1e6 / 4);
    if (workload->idle_ms)
        sleep_ms(workload->idle_ms);
    double ns = repeat(run, workload, workload->least_ms * 1e6);
    settle();
    return ns;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void take_turns(struct result *result, int sides, int samples,
                double (*sample)(int side, const void *context), const void *context)
{
    double(*times)[samples] = calloc((size_t)sides, sizeof *times);
    if (!times)
        give_up("calloc", "out of memory");
    for (int i = 0; i < samples; i++)
        for (int side = 0; side < sides; side++)
            times[side][i] = sample(side, context);
    for (int side = 0; side < sides; side++) {
        struct figure *figure = &result->figures[side];
        qsort(times[side], (size_t)samples, sizeof(double), compare);
        figure->median = (times[side][(samples - 1) / 2] + times[side][samples / 2]) / 2;
        figure->low = times[side][samples / 4];
        figure->high = times[side][samples - 1 - samples / 4];
        figure->samples = samples;
    }
    result->count = sides;
    free(times);
}

struct contest {
    const struct contender *contenders;
    const struct workload *workload;
};

static double sample_contender(int side, const void *context)
{
    const struct contest *contest = context;
    return take_sample(contest->contenders[side].run, contest->workload);
}

void measure(struct result *result, const struct contender *contenders, int sides,
             const struct workload *workload, int samples)
{
    for (int side = 0; side < sides; side++)
        result->figures[side].name = contenders[side].name;
    settle();
    take_turns(result, sides, samples, sample_contender, &(struct contest){contenders, workload});
}

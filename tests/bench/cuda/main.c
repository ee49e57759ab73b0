/* An NVIDIA GPU through Axle and through the CUDA Runtime, measured in turns in one process. */
#include "sides.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TARGET 1.03 /* Axle's time over the CUDA Runtime's */

enum {
    SMALL = 4 << 10,
    LARGE = 64 << 20
};

/* Batches are short, since a full queue would make the host wait and so hide what its calls cost.
 */
static const struct comparison {
    const char *name;
    enum operation operation;
    int batches, batch, size; /* a batch is queued, and then the host waits */
} comparisons[] = {
    {"empty launch, 250 queued", LAUNCH, 20, 250, 0},
    {"empty launch + sync", LAUNCH, 1000, 1, 0},
    {"empty launch, adopted stream", LAUNCH_ADOPTED, 20, 250, 0},
    {"copy 4 KiB to device, 250 queued", COPY_TO_DEVICE, 12, 250, SMALL},
    {"copy 4 KiB to host + sync", COPY_TO_HOST, 1000, 1, SMALL},
    {"copy 64 MiB to device + sync", COPY_TO_DEVICE, 3, 1, LARGE},
    {"copy 64 MiB to host + sync", COPY_TO_HOST, 3, 1, LARGE},
    {"fill 4 KiB, 250 queued", FILL, 12, 250, SMALL},
    {"fill 64 MiB + sync", FILL, 50, 1, LARGE},
    {"record, 250 queued", RECORD, 40, 250, 0},
    {"launch on the other stream", HOP, 15, 100, 0},
};
#define COMPARISONS (sizeof comparisons / sizeof comparisons[0])

struct options {
    const char *device, *filter, *json_path;
    int samples;
    bool smoke;
};

/* Each timed run follows an untimed one of the same side, so no change of context is timed. */
static void run_axle(const struct workload *workload)
{
    const struct job *job = (const struct job *)workload;
    context_set(job->axle_has_context);
    through_axle_run(job);
}

static void run_cuda(const struct workload *workload)
{
    context_set(true);
    through_cuda_run((const struct job *)workload);
}

static bool meets_target(const struct comparison *comparison, const struct options *options,
                         const struct shared *shared, bool has_context)
{
    static const struct contender sides[2] = {{"Axle", run_axle}, {"CUDA Runtime", run_cuda}};
    int batches = options->smoke ? 1 : comparison->batches;
    struct job job = {{.count = batches * comparison->batch,
                       .sync_each = comparison->batch,
                       .size = comparison->size,
                       .buffers = {shared->buffers[0], shared->buffers[1]}},
                      comparison->operation,
                      has_context};
    struct result result = {comparison->name, .relation = COST, .target = TARGET,
                            .has_rivals = true};
    measure(&result, sides, 2, &job.workload, options->samples);
    return report(&result);
}

static void run(const struct options *options)
{
    struct shared shared;
    report_open(options->json_path, options->samples);
    report_section("Beside the CUDA Runtime");
    through_axle_open(options->device, LARGE, &shared);
    through_axle_adopt(through_cuda_open(&shared));
    context_open();

    int made = 0, met = 0;
    for (int has_context = 1; has_context >= 0; has_context--) {
        if (!has_context)
            report_section("Beside the CUDA Runtime, from a thread with no context current");
        for (size_t i = 0; i < COMPARISONS; i++) {
            if (!strcasestr(comparisons[i].name, options->filter))
                continue;
            made++;
            met += meets_target(&comparisons[i], options, &shared, has_context);
        }
    }
    printf("\n%d of %d comparisons met the target%s\n", met, made,
           options->smoke ? ", in a smoke test whose figures mean nothing" : "");
    through_axle_close();
    through_cuda_close();
    report_close();
}

static bool any_matches(const char *filter)
{
    for (size_t i = 0; i < COMPARISONS; i++)
        if (strcasestr(comparisons[i].name, filter))
            return true;
    return false;
}

static int usage(FILE *to, int status)
{
    fputs("usage: axle-bench-cuda [--device NAME] [--samples N] [--filter TEXT] [--json FILE] "
          "[--smoke]\n"
          "  --device   one of the backends cuda and cudart (cuda:0)\n"
          "  --samples  for each side of each comparison, 1 to 1000 (21)\n"
          "  --filter   only the comparisons with TEXT in their name\n"
          "  --json     write the results there too\n"
          "  --smoke    one short sample of each, only to see that they run\n"
          "  --version  print the version\n",
          to);
    return status;
}

static int print_version(void)
{
    printf("axle-bench-cuda %d.%d.%d\n", AXLE_VERSION_MAJOR, AXLE_VERSION_MINOR,
           AXLE_VERSION_PATCH);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct option known[] = {
        {"device", required_argument, NULL, 'd'}, {"samples", required_argument, NULL, 's'},
        {"filter", required_argument, NULL, 'f'}, {"smoke", no_argument, NULL, 'k'},
        {"json", required_argument, NULL, 'j'},   {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},      {0}};
    struct options options = {.device = "cuda", .filter = ""};
    long samples = 21;
    char *rest = "";
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'd')
            options.device = optarg;
        else if (option == 's')
            samples = strtol(optarg, &rest, 10);
        else if (option == 'f')
            options.filter = optarg;
        else if (option == 'j')
            options.json_path = optarg;
        else if (option == 'k')
            options.smoke = true;
        else if (option == 'v')
            return print_version();
        else
            return option == 'h' ? usage(stdout, 0) : usage(stderr, 2);
    }
    if (optind < argc || *rest || samples < 1 || samples > 1000)
        return usage(stderr, 2);
    options.samples = options.smoke ? 1 : (int)samples;
    if (!any_matches(options.filter))
        give_up(options.filter, "no comparison has that in its name");
    const char *obstacle = through_cuda_obstacle();
    if (obstacle) {
        printf("no usable GPU: %s\n", obstacle);
        return EXIT_NO_GPU;
    }
    run(&options);
    return 0;
}

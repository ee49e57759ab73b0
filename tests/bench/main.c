/* The CPU device beside its peers, and the OpenCL backend beside plain OpenCL, measured in turns in
 * one process. */
#include "bench.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void libc_copy(const struct workload *workload)
{
    memcpy(workload->buffers[1], workload->buffers[0], (size_t)workload->size);
}

static void libc_fill(const struct workload *workload)
{
    memset(workload->buffers[1], 'x', (size_t)workload->size);
}

enum buffers {
    NO_BUFFERS,
    PLATES,
    BYTES
};

struct comparison {
    const char *name;
    void (*axle)(const struct workload *);
    struct contender peer;
    int count, sync_each, size;
    enum buffers buffers;
    double target; /* the peer's time over Axle's; 0 if there is none */
};

/* clang-format off */
static const struct comparison comparisons[] = {
    {"empty launch, 2000 queued", axle_side_empty, {"PoCL", pocl_side_empty}, 10000, 2000, 1, NO_BUFFERS, 20},
    {"empty launch + sync", axle_side_empty, {"PoCL", pocl_side_empty}, 2000, 1, 1, NO_BUFFERS, 100},
    {"launch on the other stream", axle_side_hop, {"PoCL", pocl_side_hop}, 2000, 2000, 1, NO_BUFFERS, 0},
    {"64 empty groups + sync", axle_side_empty, {"OpenMP", openmp_side_empty}, 20000, 1, 64, NO_BUFFERS, 1},
    {"heat step, 64 x 64", axle_side_heat, {"OpenMP", openmp_side_heat}, 10000, 10000, 64, PLATES, 1},
    {"heat step, 256 x 256", axle_side_heat, {"OpenMP", openmp_side_heat}, 4000, 4000, 256, PLATES, 1},
    {"heat step + sync, 256 x 256", axle_side_heat, {"OpenMP", openmp_side_heat}, 4000, 1, 256, PLATES, 1},
    {"heat step, 1024 x 1024", axle_side_heat, {"OpenMP", openmp_side_heat}, 300, 300, 1024, PLATES, 1},
    {"heat step, 4096 x 4096", axle_side_heat, {"OpenMP", openmp_side_heat}, 16, 16, 4096, PLATES, 1},
    {"copy 256 MiB", axle_side_copy, {"memcpy", libc_copy}, 1, 1, 256 << 20, BYTES, 0},
    {"fill 256 MiB", axle_side_fill, {"memset", libc_fill}, 1, 1, 256 << 20, BYTES, 0},
};

/* Here the target is the most that Axle's time may be over the peer's. */
static const struct comparison opencl_comparisons[] = {
    {"opencl: empty, 2000 queued", backend_side_empty, {"raw", pocl_side_empty}, 10000, 2000, 1, NO_BUFFERS, 1.05},
    {"opencl: 2 args, 2000 queued", backend_side_store, {"raw", pocl_side_store}, 10000, 2000, 1, NO_BUFFERS, 1.05},
    {"opencl: empty + sync", backend_side_empty, {"raw", pocl_side_empty}, 2000, 1, 1, NO_BUFFERS, 0},
    {"opencl: upload 256 MiB", backend_side_upload, {"raw", pocl_side_upload}, 1, 1, LARGE_BYTES, BYTES, 1.05},
    {"opencl: download 256 MiB", backend_side_download, {"raw", pocl_side_download}, 1, 1, LARGE_BYTES, BYTES, 1.05},
    {"opencl: on device 256 MiB", backend_side_copy, {"raw", pocl_side_copy}, 1, 1, LARGE_BYTES, BYTES, 1.05},
};
/* clang-format on */

/* Both sides work on the same memory, so that neither is luckier with its addresses. */
static void allocate_buffers(const struct comparison *comparison, struct workload *workload)
{
    size_t size = (size_t)comparison->size;
    /* Bytes get a page more, for HOST_END. */
    size_t floats = comparison->buffers == PLATES ? size * size : (size + 4096) / sizeof(float);
    for (int i = 0; i < 2 && comparison->buffers != NO_BUFFERS; i++) {
        float *buffer = workload->buffers[i] = axle_side_allocate(floats * sizeof(float));
        for (size_t cell = 0; cell < floats; cell++)
            buffer[cell] = 20.0F + (float)(cell % 7);
    }
}

static void compare(const struct comparison *comparison, int samples, bool as_cost)
{
    struct workload workload = {comparison->count, comparison->sync_each, comparison->size, {0}};
    allocate_buffers(comparison, &workload);
    struct contender sides[2] = {{"Axle", comparison->axle}, comparison->peer};
    struct timing timings[2];
    measure(sides, &workload, samples, timings);
    axle_side_free(workload.buffers[0]);
    axle_side_free(workload.buffers[1]);

    print_comparison(timings, comparison->peer.name, comparison->target, as_cost);
    putchar('\n');
}

static int compare_opencl(int samples, const char *filter, bool have_pocl)
{
    int matched = 0;
    for (size_t i = 0; i < sizeof opencl_comparisons / sizeof opencl_comparisons[0]; i++) {
        if (!strcasestr(opencl_comparisons[i].name, filter))
            continue;
        if (!matched++ && have_pocl) {
            pocl_side_allocate();
            printf("\nThe backend opencl on %s\n", backend_side_open());
            printf("%-28s %10s %6s %-7s %16s %9s  %s\n", "", "Axle", "", "peer", "", "time",
                   "at most");
        }
        printf("%-28s", opencl_comparisons[i].name);
        fflush(stdout);
        if (have_pocl)
            compare(&opencl_comparisons[i], samples, true);
        else
            puts(" skipped: PoCL is not installed");
    }
    if (matched && have_pocl)
        backend_side_close();
    return matched;
}

static int usage(FILE *to, int status)
{
    fputs("usage: axle-bench [--samples N] [--filter TEXT]\n"
          "  --samples  for each side of each comparison, 1 to 1000 (21)\n"
          "  --filter   only the comparisons with TEXT in their name\n",
          to);
    return status;
}

static int run(int samples, const char *filter)
{
    axle_side_open();
    const axle_device_info *device = axle_side_device();
    openmp_side_open((int)device->compute_units, axle_side_target());
    const char *pocl = pocl_side_open();
    printf("%s, %u threads, %s; %s\n", device->description, device->compute_units,
           axle_side_target(), pocl ? pocl : "no PoCL");
    printf("Medians of %d samples, +- half the range between the quartiles\n\n", samples);
    printf("%-28s %10s %6s %-7s %16s %9s  %s\n", "", "Axle", "", "peer", "", "speed-up", "target");

    int matched = 0;
    for (size_t i = 0; i < sizeof comparisons / sizeof comparisons[0]; i++) {
        if (!strcasestr(comparisons[i].name, filter))
            continue;
        matched++;
        printf("%-28s", comparisons[i].name);
        fflush(stdout);
        if (!pocl && strcmp(comparisons[i].peer.name, "PoCL") == 0)
            puts(" skipped: PoCL is not installed");
        else
            compare(&comparisons[i], samples, false);
    }
    matched += compare_opencl(samples, filter, pocl);
    if (pocl)
        pocl_side_close();
    axle_side_close();
    matched += replay_run(samples, filter);
    matched += trace_run(samples, filter);
    matched += pool_run(samples, filter);
    matched += inference_run(filter);
    matched += staged_run(samples, filter);
    matched += overhead_run(samples, filter);
    matched += triton_run(samples, filter);
    matched += checked_run(samples, filter);
    if (!matched)
        give_up(filter, "no comparison has that in its name");
    return 0;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"samples", required_argument, NULL, 's'},
                                            {"filter", required_argument, NULL, 'f'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    long samples = 21;
    const char *filter = "";
    char *rest = "";
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 's')
            samples = strtol(optarg, &rest, 10);
        else if (option == 'f')
            filter = optarg;
        else
            return option == 'h' ? usage(stdout, 0) : usage(stderr, 2);
    }
    if (optind < argc || *rest || samples < 1 || samples > 1000)
        return usage(stderr, 2);
    return run((int)samples, filter);
}

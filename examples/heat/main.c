/* Solves the heat equation on each device, and checks the result against plain C. */
#include "heat.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* In degrees, of up to 100. Devices round differently, since they may fuse a multiply and an add.
 */
#define TOLERANCE 0.01

static const char usage[] =
    "usage: heat [--size N] [--steps N] [--plates N] [--device NAME]\n"
    "  --size    cells along a plate's side (1024)\n"
    "  --steps   time steps (200)\n"
    "  --plates  plates to solve; one is copied while another is computed (4)\n"
    "  --device  only this device (every one that runs kernels)\n";

double heat_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int number(const char *option, const char *text, long least, long most)
{
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most) {
        fprintf(stderr, "heat: %s is \"%s\"; it must be a number from %ld to %ld\n", option, text,
                least, most);
        exit(2);
    }
    return (int)value;
}

static const char *parse(int argc, char **argv, struct problem *problem)
{
    static const struct option options[] = {
        {"size", required_argument, NULL, 'n'},   {"steps", required_argument, NULL, 's'},
        {"plates", required_argument, NULL, 'p'}, {"device", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},         {0}};
    const char *device = NULL;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'n') {
            problem->size = number("--size", optarg, 3, 32768);
        } else if (option == 's') {
            problem->steps = number("--steps", optarg, 0, 10000000);
        } else if (option == 'p') {
            problem->plates = number("--plates", optarg, 1, 1000);
        } else if (option == 'd') {
            device = optarg;
        } else {
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? 0 : 2);
        }
    }
    if (optind < argc) {
        fprintf(stderr, "heat: unexpected argument \"%s\"\n%s", argv[optind], usage);
        exit(2);
    }
    return device;
}

static double largest_difference(const float *a, const float *b, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count && !isnan(largest); i++) {
        double difference = fabs((double)a[i] - b[i]);
        if (!(difference <= largest))
            largest = difference;
    }
    return largest;
}

static bool check_device(axle_device *device, const struct problem *problem, const float *expected,
                         float *plates)
{
    axle_device_info info = {.struct_size = sizeof info};
    axle_device_get_info(device, &info);
    struct report report;
    heat_start(problem, plates);
    if (!heat_solve(device, problem, plates, &report))
        return false;
    double error =
        largest_difference(plates, expected, plate_cells(problem) * (size_t)problem->plates);
    printf("%-10s %-20s %9.1f ms %9.1f ms %10.1e  %s\n", info.name, report.image,
           report.seconds * 1e3, report.kernel_seconds * 1e3, error,
           error <= TOLERANCE ? "ok" : "WRONG");
    return error <= TOLERANCE;
}

/* only may be NULL, for every device. */
static bool check_devices(axle_runtime *runtime, axle_device *only, const struct problem *problem,
                          float *expected, float *plates)
{
    printf("Heat diffusion: %d plates of %d x %d, %d steps\n", problem->plates, problem->size,
           problem->size, problem->steps);
    printf("%-10s %-20s %12s %12s %10s\n", "device", "image", "time", "in kernels", "error");
    heat_start(problem, expected);
    double began = heat_clock();
    if (!heat_solve_plainly(problem, expected)) {
        fputs("heat: out of memory\n", stderr);
        return false;
    }
    printf("%-31s %9.1f ms\n", "plain C", (heat_clock() - began) * 1e3);
    if (only)
        return check_device(only, problem, expected, plates);

    bool right = true;
    axle_device *device;
    for (uint32_t i = 0; axle_device_at(runtime, i, &device) == AXLE_OK; i++) {
        uint32_t kernels = AXLE_ABSENT;
        axle_device_capability(device, AXLE_CAPABILITY_KERNELS, &kernels);
        if (kernels != AXLE_ABSENT)
            right &= check_device(device, problem, expected, plates);
    }
    return right;
}

int main(int argc, char **argv)
{
    struct problem problem = {.size = 1024, .steps = 200, .plates = 4};
    const char *name = parse(argc, argv, &problem);
    axle_runtime *runtime = NULL;
    axle_device *device;
    if (axle_runtime_create(NULL, &runtime) != AXLE_OK ||
        axle_device_find(runtime, name, &device) != AXLE_OK) {
        fprintf(stderr, "heat: %s\n", axle_last_error());
        axle_runtime_release(runtime);
        return 1;
    }
    size_t bytes = plate_cells(&problem) * (size_t)problem.plates * sizeof(float);
    float *expected = malloc(bytes);
    float *plates = malloc(bytes);
    if (!expected || !plates)
        fprintf(stderr, "heat: cannot allocate twice %zu bytes for the plates\n", bytes);
    bool right = expected && plates &&
                 check_devices(runtime, name ? device : NULL, &problem, expected, plates);
    free(plates);
    free(expected);
    axle_runtime_release(runtime);
    return right ? 0 : 1;
}

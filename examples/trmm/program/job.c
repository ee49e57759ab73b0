#include "job.h"

#include "ranks.h"

#include <cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FLOPS_BETWEEN_REPORTS 1e11

void job_check(axle_status status)
{
    if (status == AXLE_OK)
        return;
    bool is_usage = status == AXLE_ERROR_INVALID_ARGUMENT || status == AXLE_ERROR_LIMIT;
    int failure = status == AXLE_ERROR_UNSUPPORTED ? EXIT_UNSUPPORTED : EXIT_FAILURE;
    ranks_fail(is_usage ? EXIT_USAGE : failure, "%s", axle_last_error());
}

static axle_device_info info_of(axle_device *device)
{
    axle_device_info info = {.struct_size = sizeof info};
    job_check(axle_device_get_info(device, &info));
    return info;
}

/* As OpenCL lists a card that has a backend of its own. Parts of a card share its address too. */
static bool is_listed_already(axle_device *device, axle_device *const *listed, uint32_t count)
{
    axle_device_info info = info_of(device);
    for (uint32_t i = 0; i < count && *info.pci_address; i++)
        if (strcmp(info.pci_address, info_of(listed[i]).pci_address) == 0 &&
            strcmp(info.backend, info_of(listed[i]).backend) != 0)
            return true;
    return false;
}

/* Those that were named, or else all, with the processors last. */
static uint32_t list_devices(const struct job *job, axle_device **out)
{
    const struct settings *settings = &job->settings;
    for (uint32_t i = 0; i < settings->device_count; i++) {
        job_check(axle_device_find(job->runtime, settings->devices[i], &out[i]));
        for (uint32_t j = 0; j < i; j++)
            if (out[i] == out[j])
                ranks_fail(EXIT_USAGE, "--device names %s twice", info_of(out[i]).name);
    }
    uint32_t count = settings->device_count;
    axle_device *device;
    for (int processors = 0; processors < 2 && !settings->device_count; processors++)
        for (uint32_t i = 0; axle_device_at(job->runtime, i, &device) == AXLE_OK; i++)
            if ((info_of(device).kind == AXLE_DEVICE_CPU) == processors && count < MOST_DEVICES &&
                !is_listed_already(device, out, count))
                out[count++] = device;
    if (!count)
        job_check(axle_device_find(job->runtime, NULL, &out[count++])); /* which says why */
    return count;
}

/* A machine's devices are dealt out to its ranks in turn, until both have run out. */
static void choose_devices(struct job *job)
{
    axle_device *all[MOST_DEVICES];
    uint32_t count = list_devices(job, all);
    uint32_t weight_count = job->settings.weight_count;
    if (weight_count && weight_count != count)
        ranks_fail(EXIT_USAGE, "--weights must have one number for each of the %u devices", count);
    for (uint32_t i = ranks.local_self % count; i < count; i += ranks.local_count) {
        job->weights[job->device_count] = job->settings.weights[i];
        job->devices[job->device_count++] = all[i];
    }
}

/* This rank's, from --weights. The division keeps the sum finite. */
static double given_weight(const struct job *job)
{
    double weight = 0;
    for (uint32_t i = 0; i < job->device_count; i++)
        weight += job->weights[i] / MOST_DEVICES;
    return weight;
}

/* A rank whose devices cannot do the precision is left out, unless all are. */
static double *gather_weights(const struct job *job)
{
    double weight = 0;
    /* This also warms the devices up. */
    axle_status status = trmm_estimate(job->team, &job->settings.problem, &weight);
    if (status == AXLE_OK && job->settings.weight_count)
        weight = given_weight(job);
    if (status != AXLE_ERROR_UNSUPPORTED)
        job_check(status);
    double most = weight;
    ranks_max(&most, 1);
    if (most == 0)
        job_check(status);
    if (status != AXLE_OK)
        fprintf(stderr, "axle-trmm: rank %d is left out: %s\n", ranks.self, axle_last_error());
    return ranks_gather(&weight, sizeof weight);
}

/* Every rank has all of A, and lines of B in proportion to its speed. */
static void choose_lines(struct job *job)
{
    const struct trmm_problem *whole = &job->settings.problem;
    double *weights = gather_weights(job);
    job->first_line = trmm_cut(trmm_lines(whole), weights, ranks.count, ranks.self);
    int64_t end = trmm_cut(trmm_lines(whole), weights, ranks.count, ranks.self + 1);
    free(weights);
    job->part = trmm_slice(whole, job->first_line, end - job->first_line);
    if (job->part.m)
        job->part.ldb -= whole->m - job->part.m;
}

/* A vendor's pinning serves all of its devices. */
static void pin(struct job *job, int which, void *matrix, size_t size)
{
    for (uint32_t i = 0; i < job->device_count; i++) {
        uint32_t level = AXLE_ABSENT;
        axle_device_capability(job->devices[i], AXLE_CAPABILITY_REGISTERED_MEMORY, &level);
        bool needed = level == AXLE_NATIVE && info_of(job->devices[i]).kind != AXLE_DEVICE_CPU;
        for (uint32_t j = 0; j < i; j++)
            needed &= !job->pins[j][which] ||
                      strcmp(info_of(job->devices[i]).vendor, info_of(job->devices[j]).vendor) != 0;
        job->pins[i][which] =
            needed && axle_memory_register(job->devices[i], matrix, size) == AXLE_OK;
        if (needed && !job->pins[i][which])
            fprintf(stderr, "axle-trmm: copies will not overlap: %s\n", axle_last_error());
    }
}

static void make_matrices(struct job *job)
{
    struct trmm_problem *part = &job->part;
    size_t a_size = matrix_size(part, part->lda, trmm_order(part));
    size_t b_size = matrix_size(part, part->ldb, part->n);
    double bytes = (double)a_size + 2 * (double)b_size;
    ranks_sum_on_machine(&bytes);
    if (bytes > (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) ||
        !(job->a = matrix_new(a_size)) || !(part->b = matrix_new(b_size)) ||
        !(job->expected = matrix_new(b_size)))
        ranks_fail(EXIT_FAILURE, "-m and -n are too large: A and two of B take %.3g GiB of memory",
                   bytes * 0x1p-30);
    part->a = job->a;
    matrix_fill_a(part, job->a);
    pin(job, 0, job->a, a_size);
    pin(job, 1, part->b, b_size);
}

void job_open(struct job *job)
{
    job->meter = meter_new(ranks.self ? INFINITY : job->settings.progress ? 0 : 1);
    job_check(axle_runtime_create(NULL, &job->runtime));
    choose_devices(job);
    struct trmm_options options = job->settings.options;
    options.weights = given_weight(job) > 0 ? job->weights : NULL; /* a rank may have no share */
    options.progress = meter_show;
    options.user = &job->meter;
    openblas_set_num_threads(1); /* so that Axle's threads do the work: see ../openblas.c */
    job_check(trmm_team_create(job->devices, job->device_count, &options, &job->team));
    choose_lines(job);
    make_matrices(job);
}

void job_close(struct job *job)
{
    trmm_team_destroy(job->team);
    for (uint32_t i = 0; i < job->device_count; i++) {
        axle_memory_unregister(job->devices[i], job->pins[i][0] ? job->a : NULL);
        axle_memory_unregister(job->devices[i], job->pins[i][1] ? job->part.b : NULL);
    }
    free(job->expected);
    free(job->part.b);
    free(job->a);
    axle_runtime_release(job->runtime);
}

double job_multiply(struct job *job, struct trmm_team *team)
{
    matrix_fill_b(&job->part, job->first_line);
    ranks_meet();
    double began = trmm_clock();
    axle_status status = trmm(team, &job->part);
    double seconds = trmm_clock() - began;
    if (status != AXLE_OK)
        meter_end(&job->meter);
    job_check(status);
    ranks_max(&seconds, 1);
    return seconds;
}

/* It is one call where its time counts, and otherwise several, to show progress. */
double job_multiply_with_cblas(struct job *job)
{
    struct trmm_problem problem = job->part;
    problem.b = job->expected;
    matrix_fill_b(&problem, job->first_line);
    axle_device *cpu;
    job_check(axle_device_find(job->runtime, "cpu", &cpu));
    openblas_set_num_threads((int)info_of(cpu).compute_units);

    int64_t lines = trmm_lines(&problem);
    int64_t calls = 1;
    if (!job->settings.compare)
        calls += (int64_t)fmin(trmm_flops(&problem) / FLOPS_BETWEEN_REPORTS, 99);
    double began = trmm_clock();
    for (int64_t i = 0; i < calls; i++) {
        int64_t first = lines * i / calls;
        struct trmm_problem slice = trmm_slice(&problem, first, lines * (i + 1) / calls - first);
        trmm_with_cblas(&slice);
        if (!job->settings.compare)
            meter_show(&job->meter, (double)(i + 1) / (double)calls);
    }
    double seconds = trmm_clock() - began;
    job->cblas_threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    return seconds;
}

struct verdict job_judge(const struct job *job)
{
    double *row_sums = malloc((size_t)(job->part.m + 1) * sizeof(double));
    if (!row_sums)
        ranks_fail(EXIT_FAILURE, "out of memory");
    struct distance own = matrix_distance(&job->part, job->expected, row_sums);
    double largest[] = {own.difference, own.element, own.norm};
    if (job->part.side == 'L') { /* every rank has a part of each row */
        ranks_sum(row_sums, (int)job->part.m);
        for (int64_t row = 0; row < job->part.m; row++)
            largest[2] = fmax(largest[2], row_sums[row]);
    }
    free(row_sums);
    ranks_max(largest, 3);
    return matrix_judge(&job->settings.problem,
                        (struct distance){largest[0], largest[1], largest[2]});
}

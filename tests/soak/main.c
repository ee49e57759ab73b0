/* Eight threads queue mixed commands for a long time. Memory, threads and descriptors must stay
 * flat: the last three quarters of the run may not use much more than the first.
 *
 *     soak [COMMANDS [DEVICE]]
 */
#include "worker.h"

#include <dirent.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    THREADS = 8,
    STAGES = 20
};

enum resource {
    RESIDENT_KIB,
    THREAD_COUNT,
    DESCRIPTORS,
    RESOURCES
};

/* Workers come and go with the host functions, and a released module may not be unloaded yet. */
static const struct {
    const char *name;
    long slack;
} resources[RESOURCES] = {
    {"resident KiB", 8192}, {"threads", 2L * THREADS}, {"descriptors", THREADS}};

static long count_entries(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        abort();
    long count = -2;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static long resident_kib(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file))
        abort();
    fclose(file);
    char *rest;
    strtol(line, &rest, 10);
    return strtol(rest, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

static void run_stage(struct worker workers[THREADS], uint64_t goal)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].goal = (goal + THREADS - 1) / THREADS;
        if (pthread_create(&threads[i], NULL, worker_run, &workers[i]) != 0)
            abort();
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static bool stays_flat(struct worker workers[THREADS], uint64_t total)
{
    long early[RESOURCES] = {0};
    bool flat = true;
    printf("%14s %14s %14s %14s\n", "commands", resources[0].name, resources[1].name,
           resources[2].name);
    for (uint64_t stage = 1; stage <= STAGES; stage++) {
        run_stage(workers, total / STAGES * stage);
        long now[RESOURCES] = {resident_kib(), count_entries("/proc/self/task"),
                               count_entries("/proc/self/fd")};
        printf("%14" PRIu64 " %14ld %14ld %14ld\n", total / STAGES * stage, now[0], now[1], now[2]);
        fflush(stdout);
        for (int i = 0; i < RESOURCES; i++) {
            if (stage <= STAGES / 4 && now[i] > early[i])
                early[i] = now[i];
            if (now[i] > early[i] + resources[i].slack) {
                printf("%s have grown from %ld\n", resources[i].name, early[i]);
                flat = false;
            }
        }
    }
    return flat;
}

int main(int argc, char **argv)
{
    char *rest = "";
    long long total = argc > 1 ? strtoll(argv[1], &rest, 10) : 100000000;
    if (argc > 3 || *rest || total < STAGES) {
        fprintf(stderr, "usage: soak [COMMANDS [DEVICE]], with at least %d commands\n", STAGES);
        return 2;
    }
    axle_runtime *runtime = NULL;
    axle_device *device = NULL;
    axle_status status = axle_runtime_create(NULL, &runtime);
    if (status == AXLE_OK)
        status = axle_device_find(runtime, argc > 2 ? argv[2] : "cpu", &device);
    struct worker workers[THREADS] = {0};
    for (int i = 0; i < THREADS && status == AXLE_OK; i++) {
        workers[i].device = device;
        workers[i].random_state = (uint64_t)i;
        status = axle_event_create(device, 0, &workers[i].own);
        workers[(i + 1) % THREADS].neighbours = workers[i].own;
    }
    if (status != AXLE_OK) {
        fprintf(stderr, "soak: %s\n", axle_last_error());
        return 1;
    }
    bool flat = stays_flat(workers, (uint64_t)total);
    for (int i = 0; i < THREADS; i++)
        axle_event_release(workers[i].own);
    axle_runtime_release(runtime);
    return !flat;
}

#include "os/cores.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads up to two numbers. What is missing or is no number, such as "max", reads as 0. */
static void read_numbers(const char *directory, const char *name, long long out[2])
{
    char path[PATH_MAX];
    char text[64] = "";
    FILE *file = NULL;
    if (snprintf(path, sizeof path, "%s/%s", directory, name) < (int)sizeof path)
        file = fopen(path, "re");
    if (file) {
        if (!fgets(text, sizeof text, file))
            text[0] = '\0';
        fclose(file);
    }
    char *rest;
    out[0] = strtoll(text, &rest, 10);
    out[1] = strtoll(rest, NULL, 10);
}

static uint32_t quota_of(const char *directory, bool unified)
{
    long long quota[2];
    read_numbers(directory, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (quota[0] <= 0)
        return UINT32_MAX;
    long long period[2] = {quota[1]};
    if (!unified)
        read_numbers(directory, "cpu.cfs_period_us", period);
    if (period[0] <= 0 || quota[0] / period[0] >= UINT32_MAX)
        return UINT32_MAX;
    return (uint32_t)((quota[0] - 1) / period[0] + 1);
}

/* A container sees its own cgroup as the root, where going up through the parents ends. */
static uint32_t quota_with_parents(const char *root, char *group, bool unified)
{
    uint32_t least = UINT32_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char directory[PATH_MAX];
        snprintf(directory, sizeof directory, "%s%s%s", root, unified ? "" : "/cpu", group);
        uint32_t quota = quota_of(directory, unified);
        least = quota < least ? quota : least;
    }
    return least;
}

static bool lists_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

uint32_t cores_in_cgroup(const char *membership, const char *root)
{
    uint32_t least = UINT32_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return least;
    /* Each line is "number:controllers:path". Version 2 has no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        bool unified = controllers[0] == '\0';
        if (unified || lists_cpu(controllers)) {
            uint32_t quota = quota_with_parents(root, group, unified);
            least = quota < least ? quota : least;
        }
    }
    fclose(file);
    return least;
}

uint32_t cores_available(struct affinity *out_affinity)
{
    memset(out_affinity, 0, sizeof *out_affinity);
    if (sched_getaffinity(0, sizeof *out_affinity, out_affinity->sets) != 0)
        return 1;
    uint32_t allowed = (uint32_t)CPU_COUNT_S(sizeof *out_affinity, out_affinity->sets);
    uint32_t quota = cores_in_cgroup("/proc/self/cgroup", "/sys/fs/cgroup");
    return quota < allowed ? quota : allowed;
}

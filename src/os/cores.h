/* How much of the machine this process may use. */
#ifndef OS_CORES_H
#define OS_CORES_H

#include <sched.h>
#include <stdint.h>

/* Room for 8192 processors, Linux's most. */
struct affinity {
    cpu_set_t sets[8];
};

/* The calling thread's affinity mask, and the lesser of its size and the cgroup's quota. */
uint32_t cores_available(struct affinity *out_affinity);

/* The tightest CPU quota on a process's cgroups and their parents, rounded up to whole cores, or
 * UINT32_MAX. membership is a file like /proc/self/cgroup, and root is where they are mounted. */
uint32_t cores_in_cgroup(const char *membership, const char *root);

#endif

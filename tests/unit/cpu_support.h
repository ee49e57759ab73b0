/* A runtime with the CPU device and raw_kernels.c loaded. */
#ifndef UNIT_CPU_SUPPORT_H
#define UNIT_CPU_SUPPORT_H

#include "support.h"

struct cpu {
    axle_runtime *runtime;
    axle_device *device;
    axle_module *module;
    axle_stream *stream;
};

/* threads is AXLE_CPU_THREADS, or NULL. */
struct cpu cpu_open(const char *threads);
void cpu_close(struct cpu *cpu);

/* Launches a grid whose groups call this function. */
typedef axle_status (*visitor)(const axle_cpu_group *group, void *user);
void visit(const struct cpu *cpu, axle_stream *stream, axle_launch launch, visitor function,
           void *user);

axle_status visit_gate(const axle_cpu_group *group, void *gate);
axle_status visit_count(const axle_cpu_group *group, void *atomic_count);

#endif

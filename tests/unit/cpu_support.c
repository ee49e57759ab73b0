#include "cpu_support.h"

#include <stdlib.h>

struct cpu cpu_open(const char *threads)
{
    setenv("AXLE_CPU_THREADS", threads ? threads : "", 1);
    struct cpu cpu = {.runtime = new_runtime()};
    cpu.device = device_named(cpu.runtime, "cpu");
    cpu.stream = new_stream(cpu.device, 0);
    axle_image image = image_from_file(RAW_KERNELS_1);
    assert_ok(axle_module_load(cpu.device, &image, 1, &cpu.module));
    free((void *)image.data);
    return cpu;
}

void cpu_close(struct cpu *cpu)
{
    assert_ok(axle_device_sync(cpu->device, AXLE_FOREVER));
    axle_stream_release(cpu->stream);
    axle_module_release(cpu->module);
    axle_runtime_release(cpu->runtime);
}

void visit(const struct cpu *cpu, axle_stream *stream, axle_launch launch, visitor function,
           void *user)
{
    axle_arg args[] = {AXLE_ARG(function), AXLE_ARG_OUT(user)};
    assert_ok(axle_stream_launch(stream, kernel_named(cpu->module, "visit"), &launch, args, 2));
}

axle_status visit_gate(const axle_cpu_group *group, void *gate)
{
    return gate_pass(gate, AXLE_OK);
}

axle_status visit_count(const axle_cpu_group *group, void *atomic_count)
{
    atomic_fetch_add((atomic_int *)atomic_count, 1);
    return AXLE_OK;
}

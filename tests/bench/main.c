/* Axle beside its peers. docs/performance.md gives the method. */
#include "sections.h"
#include "sides.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

/* The GPU comes before those that put a stand-in for its driver into the environment. */
static section_fn *const sections[] = {runtimes_run, loops_run,  blas_run,      gpu_run,
                                       pool_run,     growth_run, size_run,      opencl_backend_run,
                                       replay_run,   trace_run,  inference_run, staged_run,
                                       overhead_run, triton_run, checked_run};

static void report_machine(void)
{
    char text[256];
    struct utsname system = {0};
    axle_side_open();
    const axle_device_info *cpu = axle_side_device();
    snprintf(text, sizeof text, "%s, %u threads, %s", cpu->description, cpu->compute_units,
             axle_side_target());
    axle_side_close();
    report_fact("processor", text);
    uname(&system);
    snprintf(text, sizeof text, "%s %s", system.sysname, system.release);
    report_fact("system", text);
    double load = 0;
    getloadavg(&load, 1);
    snprintf(text, sizeof text, "%.1f", load);
    report_fact("load", text);
    report_fact("compiler", COMPILER);
    report_fact("axle", VERSION);
}

static int usage(FILE *to, int status)
{
    fputs("usage: axle-bench [--samples N] [--filter TEXT] [--json FILE]\n"
          "  --samples  for each side of each comparison, 1 to 1000 (21)\n"
          "  --filter   only the comparisons with TEXT in their name\n"
          "  --json     write the results there too\n",
          to);
    return status;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"samples", required_argument, NULL, 's'},
                                            {"filter", required_argument, NULL, 'f'},
                                            {"json", required_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    long samples = 21;
    const char *filter = "";
    const char *json_path = NULL;
    char *rest = "";
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 's')
            samples = strtol(optarg, &rest, 10);
        else if (option == 'f')
            filter = optarg;
        else if (option == 'j')
            json_path = optarg;
        else
            return option == 'h' ? usage(stdout, 0) : usage(stderr, 2);
    }
    if (optind < argc || *rest || samples < 1 || samples > 1000)
        return usage(stderr, 2);

    report_open(json_path, (int)samples);
    report_machine();
    for (int i = 0; i < COUNT_OF(sections); i++)
        sections[i]((int)samples, filter);
    if (!report_count())
        give_up(filter, "no comparison has that in its name");
    report_close();
    return 0;
}

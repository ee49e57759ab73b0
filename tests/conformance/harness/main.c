/* axle-conformance: says whether the devices on this machine follow Axle's rules. */
#include "child.h"
#include "images.h"
#include "report.h"
#include "supervisor.h"
#include "text.h"
#include "worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    EXIT_USAGE = 2
};

struct output {
    const char *path; /* may be NULL */
    bool (*write)(const struct results *results, FILE *file);
    FILE *file;
};

static int list_tests(const struct options *options)
{
    for (const struct test *test = test_list(); test; test = test->next)
        if (options_select(options, test))
            printf("%s %s\n", test->rule, test->name);
    return EXIT_SUCCESS;
}

static int run_in_process(const struct options *options)
{
    run_alone(test_named(options->tests.list[0]),
              (struct target){options->plugin, options->devices.list[0], options->seed});
    puts("passed");
    return EXIT_SUCCESS;
}

static bool cannot_write(const struct output *output)
{
    complain("cannot write \"%s\": %s", output->path, strerror(errno));
    return false;
}

/* Before the run, so that a bad path costs no time and no older results are taken for these. */
static bool open_output(struct output *output)
{
    return !output->path || (output->file = fopen(output->path, "we")) || cannot_write(output);
}

static bool are_apart(const struct output *a, const struct output *b)
{
    struct stat of_a;
    struct stat of_b;
    bool same = a->file && b->file && fstat(fileno(a->file), &of_a) == 0 &&
                fstat(fileno(b->file), &of_b) == 0 && S_ISREG(of_a.st_mode) &&
                of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino;
    if (same)
        complain("--json and --junit name the same file");
    return !same;
}

static bool close_output(struct output *output, const struct results *results)
{
    if (!output->file)
        return true;
    bool written = output->write(results, output->file);
    return (fclose(output->file) == 0 && written) || cannot_write(output);
}

static int run_tests(const struct options *options)
{
    struct output json = {options->json, write_json, NULL};
    struct output junit = {options->junit, write_junit, NULL};
    struct results results = {0};
    if (open_output(&json) && open_output(&junit) && are_apart(&json, &junit) && children_prepare())
        supervise(options, &results);

    bool written = close_output(&json, &results);
    written = close_output(&junit, &results) && written;
    report_summary(&results);
    results_free(&results);
    if (children_interruption()) {
        complain("the run was cut short: %s", strsignal(children_interruption()));
        heed_interruption();
    }
    if (!results.counts[PASSED] && !results.counts[FAILED])
        complain("no test ran%s", results.counts[SKIPPED] ? ": each was skipped" : "");
    return written && results.counts[PASSED] && !results.counts[FAILED] ? EXIT_SUCCESS
                                                                        : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static struct options options;
    setvbuf(stdout, NULL, _IOLBF, 0); /* for progress, and for the last words of a driver */
    if (!options_parse(argc, argv, &options)) {
        complain("--help lists the options");
        return EXIT_USAGE;
    }
    if (options.help) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (options.version) {
        printf("axle-conformance %d.%d.%d\n", AXLE_VERSION_MAJOR, AXLE_VERSION_MINOR,
               AXLE_VERSION_PATCH);
        return EXIT_SUCCESS;
    }
    if (options.list)
        return list_tests(&options);
    if ((options.kernels && !images_add_folder(options.kernels)) ||
        (options.format && !images_keep_format(options.format)))
        return EXIT_FAILURE;
    return options.in_process ? run_in_process(&options) : run_tests(&options);
}

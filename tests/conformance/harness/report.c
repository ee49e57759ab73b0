#include "report.h"

#include "json_text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const char *path;
    FILE *file;
    json_t *results;
    unsigned counts[SKIPPED + 1];
} report;

static bool cannot_write(void)
{
    fprintf(stderr, "axle-conformance: cannot write \"%s\": %s\n", report.path, strerror(errno));
    return false;
}

bool report_begin(const char *json_path)
{
    report.path = json_path;
    if (json_path) {
        report.file = fopen(json_path, "we");
        if (!report.file)
            return cannot_write();
    }
    report.results = json_array();
    return true;
}

void report_add(const char *device, const struct test *test, enum outcome outcome,
                const char *detail)
{
    static const char *const names[] = {[PASSED] = "pass", [FAILED] = "fail", [SKIPPED] = "skip"};
    report.counts[outcome]++;
    json_array_append_new(report.results,
                          json_pack("{so ss ss ss so}", "device", json_text(device), "test",
                                    test->name, "rule", test->rule, "outcome", names[outcome],
                                    "detail", json_text(detail)));
}

static bool write_json(void)
{
    json_t *root = json_pack("{sO}", "results", report.results);
    bool written = json_dumpf(root, report.file, JSON_INDENT(2)) == 0;
    written = fputc('\n', report.file) != EOF && written;
    written = fclose(report.file) == 0 && written;
    json_decref(root);
    return written || cannot_write();
}

int report_end(void)
{
    const unsigned *counts = report.counts;
    bool written = !report.file || write_json();
    bool ran = counts[PASSED] || counts[FAILED];
    json_decref(report.results);
    if (!ran)
        fprintf(stderr, "axle-conformance: no test ran\n");
    printf("%u passed, %u failed, %u skipped\n", counts[PASSED], counts[FAILED], counts[SKIPPED]);
    fflush(stdout);
    return written && ran && !counts[FAILED] ? EXIT_SUCCESS : EXIT_FAILURE;
}

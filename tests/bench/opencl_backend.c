/* The backend opencl beside plain OpenCL, both on PoCL and in this process. */
#include "sections.h"
#include "sides.h"

#include <string.h>

/* clang-format off */
static const struct row {
    const char *name;
    void (*axle)(const struct workload *), (*raw)(const struct workload *);
    int count, sync_each, size;
    double target;
} rows[] = {
    {"opencl: empty, 2000 queued",  backend_side_empty,    opencl_side_empty,    6000, 2000, 1,           1.05},
    {"opencl: 2 args, 2000 queued", backend_side_store,    opencl_side_store,    6000, 2000, 1,           1.05},
    {"opencl: empty + sync",        backend_side_empty,    opencl_side_empty,    1000, 1,    1,           0},
    {"opencl: upload 256 MiB",      backend_side_upload,   opencl_side_upload,   1,    1,    LARGE_BYTES, 1.05},
    {"opencl: download 256 MiB",    backend_side_download, opencl_side_download, 1,    1,    LARGE_BYTES, 1.05},
    {"opencl: on device 256 MiB",   backend_side_copy,     opencl_side_copy,     1,    1,    LARGE_BYTES, 1.05},
};
/* clang-format on */

static bool open_sides(void)
{
    if (!opencl_side_open("PoCL"))
        return false;
    opencl_side_prepare(LARGE_BYTES);
    axle_side_open();
    report_peer("the backend opencl's driver", backend_side_open());
    return true;
}

static void run_row(const struct row *row, int samples)
{
    struct workload workload = {
        .count = row->count, .sync_each = row->sync_each, .size = row->size};
    struct result result = {row->name, .relation = COST, .target = row->target};
    axle_side_allocate(&workload, (size_t)row->size + 4096); /* a page more, for HOST_END */
    measure(&result, (struct contender[]){{"Axle", row->axle}, {"raw OpenCL", row->raw}}, 2,
            &workload, samples);
    axle_side_free(&workload);
    report(&result);
}

void opencl_backend_run(int samples, const char *filter)
{
    bool is_open = false;
    report_section("The backend opencl beside plain OpenCL");
    for (int i = 0; i < COUNT_OF(rows); i++) {
        if (!strcasestr(rows[i].name, filter))
            continue;
        is_open = is_open || open_sides();
        if (is_open)
            run_row(&rows[i], samples);
        else
            report_skipped(rows[i].name, "the OpenCL loader finds no PoCL");
    }
    if (is_open) {
        backend_side_close();
        axle_side_close();
        opencl_side_close();
    }
}

/* The TRMM example on the CPU device, beside one threaded call of OpenBLAS. */
#include "children/child.h"
#include "sections.h"

#include <string.h>

static double sample(int side, const void *child)
{
    return child_sample(child,
                        &(struct request){.work = side ? TRMM_WITH_OPENBLAS : TRMM_WITH_AXLE});
}

void blas_run(int samples, const char *filter)
{
    struct result result = {"TRMM, 4096 in double", .target = 0.95, .has_rivals = true,
                            .figures = {{.name = "Axle"}, {.name = "OpenBLAS"}}};
    if (!strcasestr(result.name, filter))
        return;
    report_section("Beside OpenBLAS");
    struct child child;
    if (!child_start(&child, CHILDREN "/bench_trmm", (char *[]){NULL}))
        give_up(result.name, "its process did not start");
    report_peer(child.greeting.name, child.greeting.version);
    take_turns(&result, 2, fewer_samples(samples), sample, &child);
    child_end(&child);
    report(&result);
}

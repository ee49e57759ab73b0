/* The TRMM example and OpenBLAS's dtrmm, on the same matrices. This is a child because merely
 * loading OpenBLAS starts threads that spin. */
#include "trmm.h"
#include "child.h"

#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>

static struct trmm_team *team;
static int threads;
static double *a, *b;

static void fill(double *matrix, uint32_t seed)
{
    for (size_t i = 0; i < (size_t)TRMM_SIZE * TRMM_SIZE; i++)
        matrix[i] = (double)bench_random(&seed) / (1 << 20) - 0.5;
}

static double multiply(enum work work)
{
    struct trmm_problem problem = {.precision = 'D',
                                   .side = 'L',
                                   .uplo = 'L',
                                   .trans = 'N',
                                   .diag = 'N',
                                   .m = TRMM_SIZE,
                                   .n = TRMM_SIZE,
                                   .alpha = {1},
                                   .a = a,
                                   .lda = TRMM_SIZE,
                                   .b = b,
                                   .ldb = TRMM_SIZE};
    fill(b, 2);
    openblas_set_num_threads(work == TRMM_WITH_AXLE ? 1 : threads);
    double began = now_ns();
    if (work == TRMM_WITH_AXLE)
        CHECK(trmm(team, &problem));
    else
        trmm_with_cblas(&problem);
    double ns = now_ns() - began;
    settle();
    return ns;
}

/* A product is so long that only each side's first needs an untimed one before it. */
static double sample(struct request *request)
{
    static bool is_warm[TRMM_WITH_OPENBLAS + 1];
    if (!is_warm[request->work])
        multiply(request->work);
    is_warm[request->work] = true;
    return multiply(request->work);
}

int main(void)
{
    axle_runtime *runtime;
    axle_device *cpu;
    axle_device_info info = {.struct_size = sizeof info};
    CHECK(axle_runtime_create(NULL, &runtime));
    CHECK(axle_device_find(runtime, "cpu", &cpu));
    CHECK(axle_device_get_info(cpu, &info));
    CHECK(trmm_team_create(&cpu, 1, NULL, &team));
    threads = (int)info.compute_units;
    a = aligned_alloc(4096, sizeof(double[TRMM_SIZE][TRMM_SIZE]));
    b = aligned_alloc(4096, sizeof(double[TRMM_SIZE][TRMM_SIZE]));
    if (!a || !b)
        give_up("the matrices", "out of memory");
    fill(a, 1);

    struct greeting greeting = {.name = "OpenBLAS"};
    snprintf(greeting.version, sizeof greeting.version, "%s", openblas_get_config());
    serve(&greeting, sample);
    trmm_team_destroy(team);
    axle_runtime_release(runtime);
    free(a);
    free(b);
    return 0;
}

#include "ranks.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* MPI's own error handler ends the job, so its calls need no checks. */
#ifdef TRMM_WITH_MPI
#include <mpi.h>
static MPI_Comm machine; /* the ranks that share this one's memory */
#define WITH_MPI(call) (started ? (void)(call) : (void)0)
#else
#define WITH_MPI(call) ((void)started)
#endif

struct ranks ranks = {.count = 1, .local_count = 1};
static bool started;

/* Started alone, MPI would launch a daemon for nothing. */
static bool was_launched(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
}

void ranks_start(void)
{
    if (!was_launched())
        return;
#ifdef TRMM_WITH_MPI
    int threading;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    started = true;
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.self);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &ranks.local_self);
    MPI_Comm_size(machine, &ranks.local_count);
#else
    fputs("axle-trmm: this build has no MPI, so each rank does the whole product\n", stderr);
#endif
}

void ranks_finish(void)
{
    WITH_MPI(MPI_Finalize());
}

void ranks_fail(int status, const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (ranks.count > 1)
        fprintf(stderr, "axle-trmm: rank %d: %s\n", ranks.self, message);
    else
        fprintf(stderr, "axle-trmm: %s\n", message);
    /* After a plain exit, not every launcher would end the others. */
    WITH_MPI(MPI_Abort(MPI_COMM_WORLD, status));
    exit(status);
}

void *ranks_gather(const void *own, size_t size)
{
    void *all = malloc(size * (size_t)ranks.count);
    if (!all)
        ranks_fail(EXIT_FAILURE, "out of memory");
    memcpy(all, own, size);
    WITH_MPI(MPI_Allgather(own, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, MPI_COMM_WORLD));
    return all;
}

void ranks_sum(double *values, int count)
{
    (void)values, (void)count;
    WITH_MPI(MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
}

void ranks_sum_on_machine(double *value)
{
    (void)value;
    WITH_MPI(MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_DOUBLE, MPI_SUM, machine));
}

void ranks_max(double *values, int count)
{
    (void)values, (void)count;
    WITH_MPI(MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
}

void ranks_meet(void)
{
    WITH_MPI(MPI_Barrier(MPI_COMM_WORLD));
}

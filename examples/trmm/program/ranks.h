/* The processes that share a product. Without MPI, or without mpirun, there is one. */
#ifndef TRMM_RANKS_H
#define TRMM_RANKS_H

#include <stddef.h>

extern struct ranks {
    int self, count;
    int local_self, local_count; /* among those on this machine */
} ranks;

void ranks_start(void);
void ranks_finish(void);

/* Prints the message, and ends all ranks with that status. */
_Noreturn void ranks_fail(int status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* All ranks call these together, and all get the result. The caller frees that of a gather. */
void *ranks_gather(const void *own, size_t size);
void ranks_sum(double *values, int count);
void ranks_sum_on_machine(double *value);
void ranks_max(double *values, int count);
void ranks_meet(void);

#endif

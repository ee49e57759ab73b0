/* A product on the devices that the command line names, beside CBLAS's. */
#ifndef TRMM_TRIAL_H
#define TRMM_TRIAL_H

#include "program/matrices.h"
#include "support.h"

extern axle_runtime *runtime;
extern axle_device *devices[4];
extern uint32_t device_count;

/* The runtime is checked, so a race, or memory that is left at the end, fails a test. */
void open_devices(char **names, int count);
int close_devices(void **state);

/* Unless the options have weights, the devices get equal shares. */
struct trmm_team *new_team(struct trmm_options options);

struct trial {
    struct trmm_problem problem;
    void *a, *expected;
    size_t a_size, b_size;
};

/* The letters are the precision, side, uplo, trans and diag. Both matrices have a few rows of
 * padding. That, and all of A that does not count, is NaN. */
struct trial trial_new(const char *letters, int64_t m, int64_t n);
void trial_free(struct trial *trial);

/* B is CBLAS's result with its padding as it was, or else B is as it was altogether. */
void assert_right(struct trial *trial);
void assert_untouched(const struct trial *trial);

void assert_product(struct trmm_team *team, const char *letters, int64_t m, int64_t n);

#endif

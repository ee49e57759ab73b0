/* A triangular matrix product over any mix of devices, written against Axle's public API alone.
 * docs/trmm.md says how it works. A failure's cause is in axle_last_error(). */
#ifndef TRMM_H
#define TRMM_H

#include <axle/axle.h>

#include <stdbool.h>

#define TRMM_MAX_SIZE INT32_MAX  /* of m, n, lda, ldb and the tile, as in BLAS */
#define TRMM_MAX_TASKS (1 << 24) /* tile products on one device, which a tiny tile would pass */

/* B := alpha op(A) B, or alpha B op(A). The members are BLAS's, with letters of either case.
 * Both matrices are in host memory, by columns. Copies overlap compute only if that is pinned. */
struct trmm_problem {
    char precision;  /* S, D, C or Z */
    char side;       /* L: A is m x m, on the left. R: it is n x n, on the right */
    char uplo;       /* L or U: the triangle of A that counts */
    char trans;      /* op(A) is N: A itself, T: its transpose, or C: its conjugate transpose */
    char diag;       /* U: A's diagonal counts as ones. N: as it is */
    int64_t m, n;    /* B's rows and columns */
    double alpha[2]; /* the real part, and the imaginary one, which is 0 for S and D */
    const void *a;
    int64_t lda;
    void *b;
    int64_t ldb;
};

/* Zero is each one's default. */
struct trmm_options {
    int64_t tile;          /* a tile's side; by default each device chooses its own */
    uint64_t memory_limit; /* bytes of each device's pool; by default most of what is free */
    bool portable;         /* use no BLAS, but the portable kernel on every device */
    const double *weights; /* one for each device, in place of measured speeds; copied */
    /* Gets the part that is done, rising to 1. Called on Axle's threads, one call at a time. */
    void (*progress)(void *user, double done);
    void *user;
};

/* Devices that share products, with their streams, pools, kernels and speeds. One thread at a time
 * may use a team. Options may be NULL. */
struct trmm_team;
axle_status trmm_team_create(axle_device *const *devices, uint32_t count,
                             const struct trmm_options *options, struct trmm_team **out);
void trmm_team_destroy(struct trmm_team *team);

/* Returns when B is complete. Devices that cannot do this precision get no share.
 * B is untouched after AXLE_ERROR_INVALID_ARGUMENT, whose message names the member, and when no
 * device can take part, there are too many tasks, or three tiles do not fit in a device's memory.
 * If a device fails in the middle, B is partly overwritten and that team goes on failing. */
axle_status trmm(struct trmm_team *team, const struct trmm_problem *problem);

/* The flops a second to expect of the team. This loads the kernels and times each device, which
 * trmm() otherwise does when it first needs to. The matrices may be NULL. */
axle_status trmm_estimate(struct trmm_team *team, const struct trmm_problem *problem, double *out);

/* A device's part in the team's last product. */
struct trmm_share {
    const char *device;  /* its name */
    const char *library; /* "OpenBLAS", "cuBLAS" or "kernel"; "none" if it could not take part */
    const char *note;    /* why it could not, or why it lacks its vendor's BLAS; else "" */
    int64_t lines;       /* columns of B if A is on the left, else rows */
    int64_t tile;
    double seconds;
    uint64_t bytes_in, bytes_out; /* copied to the device, and back */
    uint64_t bytes_reserved;      /* the most that its pool held */
};

/* Valid until the next call on the team. NULL past the last device. */
const struct trmm_share *trmm_team_share(const struct trmm_team *team, uint32_t index);

/* Checks all but the matrices' addresses, and gives the problem with its letters in upper case. */
axle_status trmm_check(const struct trmm_problem *problem, struct trmm_problem *out);

/* Where part `index` of `count` begins, if `lines` are cut in proportion to the weights. */
int64_t trmm_cut(int64_t lines, const double *weights, uint32_t count, uint32_t index);

double trmm_clock(void); /* in seconds */

/* The rest takes a checked problem. */

double trmm_flops(const struct trmm_problem *problem);

static inline bool trmm_is_complex(const struct trmm_problem *problem)
{
    return problem->precision == 'C' || problem->precision == 'Z';
}

static inline bool trmm_is_double(const struct trmm_problem *problem)
{
    return problem->precision == 'D' || problem->precision == 'Z';
}

static inline size_t trmm_element_size(const struct trmm_problem *problem)
{
    return (trmm_is_double(problem) ? sizeof(double) : sizeof(float)) << trmm_is_complex(problem);
}

/* A's side. */
static inline int64_t trmm_order(const struct trmm_problem *problem)
{
    return problem->side == 'L' ? problem->m : problem->n;
}

/* B's columns if A is on the left, else its rows. They do not depend on one another. */
static inline int64_t trmm_lines(const struct trmm_problem *problem)
{
    return problem->side == 'L' ? problem->n : problem->m;
}

/* The product of `count` of those lines. */
struct trmm_problem trmm_slice(const struct trmm_problem *problem, int64_t first, int64_t count);

/* The same product as one call of CBLAS, with as many threads as OpenBLAS is set to use. */
void trmm_with_cblas(const struct trmm_problem *problem);

#endif

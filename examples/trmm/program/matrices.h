/* Matrices to try the product on, and the test of its result. All take checked problems. */
#ifndef TRMM_MATRICES_H
#define TRMM_MATRICES_H

#include "trmm.h"

#define MOST_RESIDUAL 10

/* Whole pages, so that they can be pinned, and full of NaN. NULL if there is no memory. */
size_t matrix_size(const struct trmm_problem *problem, int64_t ld, int64_t columns);
void *matrix_new(size_t size);

/* Elements are from -0.5 to 0.5, and depend only on their place in the whole matrix. A is written
 * only where it counts, and B may be a rank's part, from that line on. */
void matrix_fill_a(const struct trmm_problem *problem, void *a);
void matrix_fill_b(const struct trmm_problem *problem, int64_t first_line);

/* NaN counts as infinite. */
struct distance {
    double difference; /* the largest between two elements */
    double element;    /* the largest that was expected */
    double norm;       /* the largest sum over a row that was expected */
};

/* Of the problem's B from `expected`, which has the same shape. row_sums gets m values. */
struct distance matrix_distance(const struct trmm_problem *problem, const void *expected,
                                double *row_sums);

struct verdict {
    double residual; /* DPLASMA's: the difference over norm x max(m, n) x epsilon */
    /* The difference over element x A's side x epsilon. Large matrices need this too, since the
     * residual lets through errors as large as the elements themselves. */
    double error;
    bool right;
};

struct verdict matrix_judge(const struct trmm_problem *whole, struct distance distance);

#endif

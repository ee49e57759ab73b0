#include "matrices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAGE = 4096
};

size_t matrix_size(const struct trmm_problem *problem, int64_t ld, int64_t columns)
{
    return ((size_t)(ld * columns) * trmm_element_size(problem) / PAGE + 1) * PAGE;
}

void *matrix_new(size_t size)
{
    void *matrix = aligned_alloc(PAGE, size);
    return matrix ? memset(matrix, 0xff, size) : NULL;
}

/* SplitMix64's mixing. */
static double noise(uint64_t x)
{
    x = (x + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return (double)(int64_t)(x >> 11) * 0x1p-53 - 0.5;
}

/* `place` is that of the first in the whole matrix, and leaves room for one more bit. */
static void fill_run(const struct trmm_problem *problem, void *matrix, int64_t first, int64_t count,
                     uint64_t place)
{
    int shift = trmm_is_complex(problem);
    for (int64_t i = 0; i < count << shift; i++) {
        double value = noise((place << shift) + (uint64_t)i);
        if (trmm_is_double(problem))
            ((double *)matrix)[(first << shift) + i] = value;
        else
            ((float *)matrix)[(first << shift) + i] = (float)value;
    }
}

static uint64_t place_of(bool in_b, int64_t row, int64_t column)
{
    return (uint64_t)in_b << 62 | (uint64_t)column << 31 | (uint64_t)row;
}

void matrix_fill_a(const struct trmm_problem *problem, void *a)
{
    int unit = problem->diag == 'U';
    for (int64_t column = 0; column < trmm_order(problem); column++) {
        int64_t top = problem->uplo == 'L' ? column + unit : 0;
        int64_t end = problem->uplo == 'L' ? trmm_order(problem) : column + 1 - unit;
        fill_run(problem, a, column * problem->lda + top, end - top, place_of(false, top, column));
    }
}

void matrix_fill_b(const struct trmm_problem *problem, int64_t first_line)
{
    bool left = problem->side == 'L';
    for (int64_t column = 0; column < problem->n; column++)
        fill_run(problem, problem->b, column * problem->ldb, problem->m,
                 place_of(true, left ? 0 : first_line, left ? first_line + column : column));
}

static double part_at(const struct trmm_problem *problem, const void *matrix, int64_t at, int part)
{
    if (part && !trmm_is_complex(problem))
        return 0;
    at = (at << trmm_is_complex(problem)) + part;
    return trmm_is_double(problem) ? ((const double *)matrix)[at] : ((const float *)matrix)[at];
}

static double modulus(double re, double im)
{
    double value = im == 0 ? fabs(re) : hypot(re, im);
    return isnan(value) ? INFINITY : value;
}

struct distance matrix_distance(const struct trmm_problem *problem, const void *expected,
                                double *row_sums)
{
    struct distance distance = {0};
    memset(row_sums, 0, (size_t)problem->m * sizeof *row_sums);
    for (int64_t column = 0; column < problem->n; column++)
        for (int64_t row = 0; row < problem->m; row++) {
            int64_t at = column * problem->ldb + row;
            double re = part_at(problem, expected, at, 0);
            double im = part_at(problem, expected, at, 1);
            double element = modulus(re, im);
            double difference = modulus(part_at(problem, problem->b, at, 0) - re,
                                        part_at(problem, problem->b, at, 1) - im);
            row_sums[row] += element;
            distance.element = fmax(distance.element, element);
            distance.difference = fmax(distance.difference, difference);
        }
    for (int64_t row = 0; row < problem->m; row++)
        distance.norm = fmax(distance.norm, row_sums[row]);
    return distance;
}

struct verdict matrix_judge(const struct trmm_problem *whole, struct distance distance)
{
    if (distance.difference == 0) /* as when B is empty, or alpha is 0 */
        return (struct verdict){.right = true};
    double roundings = distance.difference / (trmm_is_double(whole) ? 0x1p-53 : 0x1p-24);
    /* In a tiny matrix, all elements may be small because terms cancel. */
    double element = fmax(distance.element, modulus(whole->alpha[0], whole->alpha[1]));
    struct verdict verdict = {.residual = roundings / distance.norm /
                                          fmax((double)whole->m, (double)whole->n),
                              .error = roundings / element / (double)trmm_order(whole)};
    verdict.right = verdict.residual <= MOST_RESIDUAL && verdict.error <= MOST_RESIDUAL &&
                    isfinite(distance.norm);
    return verdict;
}

/* The portable tile product, built once with REAL as float and once as double.
 *
 * It is C += alpha X Y, or C = alpha X Y if a factor is a triangle. A group takes DEPTH columns of
 * X and rows of Y at a time into shared memory, and each thread keeps EACH x EACH sums. */
#include "kernels.h"

#include <axle/kernel.h>

#define DEPTH 8 /* so that both fit in the 32 KiB that every device has */
#define PITCH (BLOCK + 1)

/* Where the real part or the imaginary part of X(i, k) or Y(k, i) lies in shared memory. */
#define AT(part, k, i) (((part)*DEPTH + (k)) * PITCH + (i))

/* A part of an element of a factor with that many rows and columns. Nothing is read outside the
 * factor, outside its triangle, or on a unit diagonal. */
AXLE_FUNCTION REAL element(int parts, int part, AXLE_GLOBAL const REAL *matrix, int ld, int form,
                           int64_t row, int rows, int64_t column, int columns)
{
    if (row >= rows || column >= columns || ((form & FORM_LOWER) && row < column) ||
        ((form & FORM_UPPER) && row > column))
        return 0;
    if ((form & FORM_UNIT) && row == column)
        return part ? 0 : 1;
    int64_t at = form & FORM_TRANSPOSED ? row * ld + column : column * ld + row;
    REAL value = matrix[at * parts + part];
    return part && (form & FORM_CONJUGATED) ? -value : value;
}

/* One thread's part in loading X's block. Neighbouring threads read neighbouring elements. Y's is
 * loaded as the block of its transpose. */
AXLE_FUNCTION void load(int parts, int thread, AXLE_LOCAL REAL *block,
                        AXLE_GLOBAL const REAL *matrix, int ld, int form, int first_row, int rows,
                        int64_t first_column, int columns)
{
    for (int turn = 0; turn < BLOCK * DEPTH / (GROUP * GROUP); turn++) {
        int at = turn * GROUP * GROUP + thread;
        int i = form & FORM_TRANSPOSED ? at / DEPTH : at % BLOCK;
        int k = form & FORM_TRANSPOSED ? at % DEPTH : at / BLOCK;
        for (int part = 0; part < parts; part++)
            block[AT(part, k, i)] = element(parts, part, matrix, ld, form, (int64_t)first_row + i,
                                            rows, first_column + k, columns);
    }
}

AXLE_FUNCTION int transposed(int form)
{
    return form ^ FORM_TRANSPOSED ^
           (form & (FORM_LOWER | FORM_UPPER) ? FORM_LOWER | FORM_UPPER : 0);
}

/* A thread's rows and columns are GROUP apart. */
AXLE_FUNCTION void accumulate(int parts, int row, int column, AXLE_LOCAL const REAL *x,
                              AXLE_LOCAL const REAL *y, REAL *sums)
{
    for (int k = 0; k < DEPTH; k++)
        for (int at = 0; at < EACH * EACH; at++) {
            int i = row + at % EACH * GROUP;
            int j = column + at / EACH * GROUP;
            sums[at] += x[AT(0, k, i)] * y[AT(0, k, j)];
            if (parts == 2) {
                sums[at] -= x[AT(1, k, i)] * y[AT(1, k, j)];
                sums[EACH * EACH + at] += x[AT(0, k, i)] * y[AT(1, k, j)];
                sums[EACH * EACH + at] += x[AT(1, k, i)] * y[AT(0, k, j)];
            }
        }
}

AXLE_FUNCTION void store(int parts, int64_t row, int m, int64_t column, int n, const REAL *sums,
                         REAL alpha_re, REAL alpha_im, int adds, AXLE_GLOBAL REAL *c, int ldc)
{
    for (int at = 0; at < EACH * EACH; at++) {
        int64_t i = row + (int64_t)(at % EACH) * GROUP;
        int64_t j = column + (int64_t)(at / EACH) * GROUP;
        if (i >= m || j >= n)
            continue;
        AXLE_GLOBAL REAL *to = c + (j * ldc + i) * parts;
        REAL re = sums[at];
        REAL im = parts == 2 ? sums[EACH * EACH + at] : 0;
        to[0] = (adds ? to[0] : 0) + alpha_re * re - alpha_im * im;
        if (parts == 2)
            to[1] = (adds ? to[1] : 0) + alpha_re * im + alpha_im * re;
    }
}

/* The inner indices at which this group's rows of a factor have anything but zeros. */
AXLE_FUNCTION int64_t first_inner(int form, int first_row)
{
    return form & FORM_UPPER ? first_row : 0;
}

AXLE_FUNCTION int64_t end_inner(int form, int first_row, int k)
{
    return form & FORM_LOWER ? AXLE_MIN((int64_t)first_row + (int64_t)BLOCK, (int64_t)k) : k;
}

/* A macro, so that `parts` is a constant and the sums stay in registers. */
#define TILE_PRODUCT(name, parts)                                                             \
    AXLE_KERNEL(name, AXLE_VALUE(int, m), AXLE_VALUE(int, n), AXLE_VALUE(int, k),             \
                AXLE_VALUE(REAL, alpha_re), AXLE_VALUE(REAL, alpha_im), AXLE_IN(REAL, x),     \
                AXLE_VALUE(int, ldx), AXLE_VALUE(int, x_form), AXLE_IN(REAL, y),              \
                AXLE_VALUE(int, ldy), AXLE_VALUE(int, y_form), AXLE_OUT(REAL, c),             \
                AXLE_VALUE(int, ldc))                                                         \
    {                                                                                         \
        AXLE_SHARED REAL x_block[parts * DEPTH * PITCH];                                      \
        AXLE_SHARED REAL y_block[parts * DEPTH * PITCH];                                      \
        AXLE_PER_THREAD(REAL, sums)[parts * EACH * EACH];                                     \
        int row = AXLE_GROUP_X * BLOCK;                                                       \
        int column = AXLE_GROUP_Y * BLOCK;                                                    \
        int yt_form = transposed(y_form);                                                     \
        int64_t begin = first_inner(x_form, row) + first_inner(yt_form, column);              \
        int64_t end = AXLE_MIN(end_inner(x_form, row, k), end_inner(yt_form, column, k));     \
        AXLE_FOR_THREADS {                                                                    \
            for (int at = 0; at < parts * EACH * EACH; at++)                                  \
                AXLE_MINE(sums)[at] = 0;                                                      \
        }                                                                                     \
        for (int64_t inner = begin; inner < end; inner += DEPTH) {                            \
            AXLE_FOR_THREADS {                                                                \
                int thread = AXLE_THREAD_Y * GROUP + AXLE_THREAD_X;                           \
                load(parts, thread, x_block, x, ldx, x_form, row, m, inner, k);               \
                load(parts, thread, y_block, y, ldy, yt_form, column, n, inner, k);           \
            }                                                                                 \
            AXLE_BARRIER();                                                                   \
            AXLE_FOR_THREADS                                                                  \
                accumulate(parts, AXLE_THREAD_X, AXLE_THREAD_Y, x_block, y_block,             \
                           AXLE_MINE(sums));                                                  \
            AXLE_BARRIER();                                                                   \
        }                                                                                     \
        AXLE_FOR_THREADS                                                                      \
            store(parts, (int64_t)row + AXLE_THREAD_X, m, (int64_t)column + AXLE_THREAD_Y, n, \
                  AXLE_MINE(sums), alpha_re, alpha_im,                                        \
                  !((x_form | y_form) & (FORM_LOWER | FORM_UPPER)), c, ldc);                  \
    }

TILE_PRODUCT(real_product, 1)
TILE_PRODUCT(complex_product, 2)

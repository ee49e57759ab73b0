/* The one kernel of the stand-in for cuBLAS: plain, slow, and for every precision. */
#include "product.h"

#include <axle/kernel.h>

struct number {
    double re, im;
};

AXLE_FUNCTION struct number get(struct product p, AXLE_GLOBAL const char *matrix, int64_t at)
{
    struct number value = {0, 0};
    AXLE_GLOBAL const float *singles = (AXLE_GLOBAL const float *)matrix;
    AXLE_GLOBAL const double *doubles = (AXLE_GLOBAL const double *)matrix;
    value.re = p.is_double ? doubles[at * p.parts] : singles[at * p.parts];
    if (p.parts == 2)
        value.im = p.is_double ? doubles[2 * at + 1] : singles[2 * at + 1];
    return value;
}

AXLE_FUNCTION struct number of_factor(struct product p, AXLE_GLOBAL const char *matrix,
                                      struct product_factor f, int64_t i, int64_t j)
{
    int64_t row = f.transposed ? j : i;
    int64_t column = f.transposed ? i : j;
    struct number value = {0, 0};
    if (f.unit && row == column)
        value.re = 1;
    else if (!(f.lower && row < column) && !(f.upper && row > column))
        value = get(p, matrix, column * f.ld + row);
    if (f.conjugated)
        value.im = -value.im;
    return value;
}

AXLE_FUNCTION struct number plus_product(struct number sum, struct number a, struct number b)
{
    sum.re += a.re * b.re - a.im * b.im;
    sum.im += a.re * b.im + a.im * b.re;
    return sum;
}

AXLE_KERNEL(multiply, AXLE_VALUE(struct product, p), AXLE_IN(char, x), AXLE_IN(char, y),
            AXLE_OUT(char, c))
{
    AXLE_FOR_2D (row, p.m, column, p.n) {
        int64_t at = column * p.ldc + row;
        struct number alpha = {p.alpha[0], p.alpha[1]};
        struct number beta = {p.beta[0], p.beta[1]};
        struct number sum = {0, 0};
        struct number result = {0, 0};
        for (int64_t k = 0; k < p.k; k++)
            sum = plus_product(sum, of_factor(p, x, p.x, row, k), of_factor(p, y, p.y, k, column));
        if (beta.re != 0 || beta.im != 0)
            result = plus_product(result, beta, get(p, c, at));
        result = plus_product(result, alpha, sum);
        for (int part = 0; part < p.parts; part++) {
            double value = part ? result.im : result.re;
            if (p.is_double)
                ((AXLE_GLOBAL double *)c)[at * p.parts + part] = value;
            else
                ((AXLE_GLOBAL float *)c)[at * p.parts + part] = (float)value;
        }
    }
}

/* C = alpha op(X) op(Y) + beta C, for matrices that are stored by columns. */
#ifndef HARDWARE_PRODUCT_H
#define HARDWARE_PRODUCT_H

struct product_factor {
    int ld, transposed, conjugated;
    int lower, upper, unit; /* of a triangle, as it is stored */
};

struct product {
    double alpha[2], beta[2];
    int is_double, parts; /* 2 if it is complex */
    int m, n, k, ldc;
    struct product_factor x, y;
};

#endif

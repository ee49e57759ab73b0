/* What the portable kernels and their launches agree on. */
#ifndef TRMM_KERNELS_H
#define TRMM_KERNELS_H

/* A group of GROUP x GROUP threads computes BLOCK x BLOCK elements of C. */
#define GROUP 16
#define EACH (BLOCK / GROUP)
#define BLOCK 64

/* How a factor is read. The last three describe it after any transposition. */
#define FORM_TRANSPOSED 1
#define FORM_CONJUGATED 2
#define FORM_LOWER 4
#define FORM_UPPER 8
#define FORM_UNIT 16

#endif

/* Checking a problem, and cutting it into parts. */
#include "member.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

enum {
    GRAIN = 16 /* lines, so that parts fill whole vectors and seldom share a cache line */
};

static axle_status check_letter(const char *name, char *letter, const char *allowed)
{
    int given = (unsigned char)*letter;
    *letter = (char)(given >= 'a' && given <= 'z' ? given - 'a' + 'A' : given);
    if (given && strchr(allowed, *letter))
        return AXLE_OK;
    return isprint(given) ? REFUSE("%s is '%c'; it must be one of %s", name, given, allowed)
                          : REFUSE("%s is %d; it must be one of %s", name, given, allowed);
}

axle_status check_size(const char *name, int64_t size, int64_t least)
{
    if (size >= least && size <= TRMM_MAX_SIZE)
        return AXLE_OK;
    return REFUSE("%s is %" PRId64 "; it must be from %" PRId64 " to %d", name, size, least,
                  TRMM_MAX_SIZE);
}

static axle_status check_leading(const char *name, int64_t ld, int64_t rows, int64_t columns,
                                 size_t element_size)
{
    TRY(check_size(name, ld, MAX(rows, 1)));
    if (ld * columns <= (int64_t)(PTRDIFF_MAX / element_size))
        return AXLE_OK;
    return REFUSE("%s is %" PRId64 ", and no memory holds %" PRId64 " such columns", name, ld,
                  columns);
}

axle_status trmm_check(const struct trmm_problem *problem, struct trmm_problem *out)
{
    if (!problem)
        return REFUSE("problem is NULL");
    struct trmm_problem p = *problem;
    TRY(check_letter("precision", &p.precision, "SDCZ"));
    TRY(check_letter("side", &p.side, "LR"));
    TRY(check_letter("uplo", &p.uplo, "LU"));
    TRY(check_letter("trans", &p.trans, "NTC"));
    TRY(check_letter("diag", &p.diag, "NU"));
    TRY(check_size("m", p.m, 0));
    TRY(check_size("n", p.n, 0));
    if (trmm_order(&p) * MAX(p.m, p.n) > (int64_t)(PTRDIFF_MAX / trmm_element_size(&p)))
        return REFUSE("m is %" PRId64 " and n is %" PRId64 ", and no memory holds such matrices",
                      p.m, p.n);
    TRY(check_leading("lda", p.lda, trmm_order(&p), trmm_order(&p), trmm_element_size(&p)));
    TRY(check_leading("ldb", p.ldb, p.m, p.n, trmm_element_size(&p)));
    if (p.alpha[1] != 0 && !trmm_is_complex(&p))
        return REFUSE("alpha has an imaginary part, but the precision %c is real", p.precision);
    *out = p;
    return AXLE_OK;
}

double trmm_flops(const struct trmm_problem *problem)
{
    double order = (double)trmm_order(problem);
    double elements = (double)problem->m * (double)problem->n;
    return elements * (trmm_is_complex(problem) ? 4 * order + 2 : order);
}

struct trmm_problem trmm_slice(const struct trmm_problem *problem, int64_t first, int64_t count)
{
    struct trmm_problem slice = *problem;
    bool left = problem->side == 'L';
    *(left ? &slice.n : &slice.m) = count;
    if (slice.b && count)
        slice.b = element_at(problem, slice.b, slice.ldb, left ? 0 : first, left ? first : 0);
    return slice;
}

int64_t trmm_cut(int64_t lines, const double *weights, uint32_t count, uint32_t index)
{
    double before = 0;
    double after = 0;
    for (uint32_t i = 0; i < count; i++)
        *(i < index ? &before : &after) += weights[i] / count; /* so that no sum overflows */
    if (after == 0)
        return index ? lines : 0;
    int64_t grain = lines >= (int64_t)count * GRAIN * GRAIN ? GRAIN : 1;
    double grains = before / (before + after) * (double)lines / (double)grain;
    return MIN((int64_t)(grains + 0.5) * grain, lines);
}

double trmm_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#include "device/copy.h"

#include "base/error.h"

/* Fills in packed pitches, and finds how many bytes lie from the first to past the last. */
static axle_status prepare_end(struct copy_end *end, const size_t extent[3], const char *name,
                               size_t *out_span)
{
    if (!end->address)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "%s is NULL", name);
    size_t span = extent[0];
    size_t packed = extent[0];
    bool overflows = false;
    for (int i = 0; i < 2 && !overflows; i++) {
        size_t count = extent[i + 1];
        if (end->pitch[i] && end->pitch[i] < (count > 1 ? span : 0))
            return FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                        "%s_pitch[%d] is %zu, less than the %zu bytes of one %s", name, i,
                        end->pitch[i], span, i ? "slice" : "row");
        if (!end->pitch[i] || (count == 1 && end->pitch[i] < span))
            end->pitch[i] = packed;
        size_t steps;
        overflows = __builtin_mul_overflow(end->pitch[i], count - 1, &steps) ||
                    __builtin_add_overflow(span, steps, &span);
        if (__builtin_mul_overflow(end->pitch[i], count, &packed))
            packed = SIZE_MAX;
    }
    if (overflows || span > PTRDIFF_MAX || span > UINTPTR_MAX - (uintptr_t)end->address)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "the size is too large: %s overflows", name);
    *out_span = span;
    return AXLE_OK;
}

static bool follows_on(const struct copy_end *end, int level, size_t step, size_t count)
{
    size_t packed;
    return !__builtin_mul_overflow(step, count, &packed) && end->pitch[level] == packed;
}

static void merge_dimensions(struct copy *copy)
{
    size_t *extent = copy->extent;
    struct copy_end *dst = &copy->dst;
    struct copy_end *src = &copy->src;
    if (extent[1] == 1) {
        dst->pitch[0] = dst->pitch[1];
        src->pitch[0] = src->pitch[1];
    }
    if (extent[1] == 1 || (follows_on(dst, 1, dst->pitch[0], extent[1]) &&
                           follows_on(src, 1, src->pitch[0], extent[1]))) {
        extent[1] *= extent[2];
        extent[2] = 1;
    }
    if (dst->pitch[0] == extent[0] && src->pitch[0] == extent[0]) {
        extent[0] *= extent[1];
        extent[1] = extent[2];
        extent[2] = 1;
        dst->pitch[0] = dst->pitch[1];
        src->pitch[0] = src->pitch[1];
    }
    /* A pitch that is never stepped over still goes to the backend, so it must make sense. */
    if (extent[1] == 1)
        dst->pitch[0] = src->pitch[0] = extent[0];
    if (extent[2] == 1) {
        dst->pitch[1] = dst->pitch[0] * extent[1];
        src->pitch[1] = src->pitch[0] * extent[1];
    }
}

/* Each side's rows rise in address, so one pass through both finds any shared byte. */
static bool rows_overlap(const struct copy *copy)
{
    size_t rows = copy_row_count(copy);
    for (size_t d = 0, s = 0; d < rows && s < rows;) {
        uintptr_t dst = (uintptr_t)copy_row(copy, &copy->dst, d);
        uintptr_t src = (uintptr_t)copy_row(copy, &copy->src, s);
        if (dst + copy->extent[0] <= src)
            d++;
        else if (src + copy->extent[0] <= dst)
            s++;
        else
            return true;
    }
    return false;
}

axle_status copy_prepare(struct copy *copy)
{
    size_t dst_span;
    size_t src_span;
    TRY(prepare_end(&copy->dst, copy->extent, "dst", &dst_span));
    TRY(prepare_end(&copy->src, copy->extent, "src", &src_span));
    merge_dimensions(copy);

    uintptr_t dst = (uintptr_t)copy->dst.address;
    uintptr_t src = (uintptr_t)copy->src.address;
    bool one_space = copy->dst.device == copy->src.device ||
                     (device_is_unified(copy->dst.device) && device_is_unified(copy->src.device));
    if (one_space && dst < src + src_span && src < dst + dst_span && rows_overlap(copy))
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "dst (%p) and src (%p) overlap",
                    (void *)copy->dst.address, (void *)copy->src.address);
    return AXLE_OK;
}

/* Copies and fills. Large ones are cut into pieces for several cores. */
#include "cpu.h"

#include <string.h>

enum {
    SMALLEST_PIECE = 256 << 10, /* takes about as long as waking a worker */
    PIECES_PER_THREAD = 2,      /* few, since memcpy streams past the caches only for large sizes */
    PATTERN_BLOCK = 64
};

/* The bytes from begin to end - 1 of a transfer. */
typedef void (*piece_fn)(const void *work, size_t begin, size_t end);

struct split {
    piece_fn run;
    const void *work;
    size_t size, piece;
};

static axle_status run_pieces(void *user, uint64_t begin, uint64_t end)
{
    const struct split *split = user;
    size_t last = end * split->piece;
    split->run(split->work, begin * split->piece, last < split->size ? last : split->size);
    return AXLE_OK;
}

static axle_status spread(piece_fn run, const void *work, size_t size)
{
    if (size < 2 * (size_t)SMALLEST_PIECE) {
        run(work, 0, size);
        return AXLE_OK;
    }
    size_t pieces = (size_t)cpu_core->thread_count() * PIECES_PER_THREAD;
    size_t piece = ((size - 1) / pieces / SMALLEST_PIECE + 1) * SMALLEST_PIECE;
    struct split split = {run, work, size, piece};
    return cpu_core->parallel_for((size - 1) / piece + 1, run_pieces, &split);
}

struct copy {
    char *dst;
    const char *src;
    const axle_region *region;
};

static void copy_piece(const void *work, size_t begin, size_t end)
{
    const struct copy *copy = work;
    memcpy(copy->dst + begin, copy->src + begin, end - begin);
}

axle_status cpu_copy(void *device, void *queue, void *dst, const void *src, size_t size,
                     uint32_t direction)
{
    return spread(copy_piece, &(struct copy){dst, src, NULL}, size);
}

static void copy_strided_piece(const void *work, size_t begin, size_t end)
{
    const struct copy *copy = work;
    const axle_region *region = copy->region;
    size_t width = region->extent[0];
    size_t x = begin % width;
    size_t y = begin / width % region->extent[1];
    size_t z = begin / width / region->extent[1];
    for (size_t left = end - begin; left; x = 0) {
        size_t size = width - x < left ? width - x : left;
        memcpy(copy->dst + z * region->dst_pitch[1] + y * region->dst_pitch[0] + x,
               copy->src + z * region->src_pitch[1] + y * region->src_pitch[0] + x, size);
        left -= size;
        if (++y == region->extent[1]) {
            y = 0;
            z++;
        }
    }
}

axle_status cpu_copy_strided(void *device, void *queue, void *dst, const void *src,
                             const axle_region *region, uint32_t direction)
{
    return spread(copy_strided_piece, &(struct copy){dst, src, region},
                  region->extent[0] * region->extent[1] * region->extent[2]);
}

struct fill {
    char *dst;
    unsigned char block[PATTERN_BLOCK];
};

static void fill_piece(const void *work, size_t begin, size_t end)
{
    struct fill fill = *(const struct fill *)work; /* a copy, so that it can stay in registers */
    if (memcmp(fill.block, fill.block + 1, sizeof fill.block - 1) == 0) {
        memset(fill.dst + begin, fill.block[0], end - begin);
        return;
    }
    for (; end - begin >= sizeof fill.block; begin += sizeof fill.block)
        memcpy(fill.dst + begin, fill.block, sizeof fill.block);
    memcpy(fill.dst + begin, ((const struct fill *)work)->block, end - begin);
}

axle_status cpu_fill(void *device, void *queue, void *dst, const void *pattern, size_t pattern_size,
                     size_t size)
{
    struct fill fill = {.dst = dst};
    for (size_t i = 0; i < sizeof fill.block; i++)
        fill.block[i] = ((const unsigned char *)pattern)[i & (pattern_size - 1)];
    return spread(fill_piece, &fill, size);
}

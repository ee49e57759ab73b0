/* Copies and fills. Large ones are cut into pieces for several cores. */
#include "cpu.h"

#include <string.h>

enum {
    SMALLEST_PIECE = 256 << 10, /* takes about as long as waking a worker */
    PIECES_PER_THREAD = 8,      /* so that a thread that comes late or is slow holds up little */
    PAST_THE_CACHES = 32 << 20  /* little of such a transfer would still be cached at its end */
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

/* Writes whole lines past the caches, and the bytes around them plainly. With a src_step of 0, src
 * is a line of a pattern, whose size divides dst. */
static void stream_bytes(char *dst, const char *src, size_t src_step, size_t size)
{
    size_t head = -(uintptr_t)dst % CPU_LINE;
    head = head < size ? head : size;
    memcpy(dst, src, head);
    src += src_step ? head : 0;
    size_t lines = (size - head) / CPU_LINE;
    cpu_stream_lines(dst + head, src, src_step, lines);
    memcpy(dst + head + lines * CPU_LINE, src + lines * src_step, (size - head) % CPU_LINE);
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

static void stream_copy_piece(const void *work, size_t begin, size_t end)
{
    const struct copy *copy = work;
    stream_bytes(copy->dst + begin, copy->src + begin, CPU_LINE, end - begin);
}

axle_status cpu_copy(void *device, void *queue, void *dst, const void *src, size_t size,
                     uint32_t direction)
{
    return spread(size < PAST_THE_CACHES ? copy_piece : stream_copy_piece,
                  &(struct copy){dst, src, NULL}, size);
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
    char block[CPU_LINE];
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

static void stream_fill_piece(const void *work, size_t begin, size_t end)
{
    const struct fill *fill = work;
    stream_bytes(fill->dst + begin, fill->block, 0, end - begin);
}

axle_status cpu_fill(void *device, void *queue, void *dst, const void *pattern, size_t pattern_size,
                     size_t size)
{
    struct fill fill = {.dst = dst};
    for (size_t i = 0; i < sizeof fill.block; i++)
        fill.block[i] = ((const char *)pattern)[i & (pattern_size - 1)];
    return spread(size < PAST_THE_CACHES ? fill_piece : stream_fill_piece, &fill, size);
}

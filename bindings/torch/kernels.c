/* The operators that run on the device. An input whose pointer is NULL is a constant. */
#include <axle/kernel.h>

#include "kernel_arguments.h"

/* Where one of the 2-D slices begins. It is no loop, since a variable index into an argument is
 * slow on GPUs, and crashes rusticl 22's compiler. */
AXLE_FUNCTION int64_t slice_start(struct extents all, struct placement tensor, int64_t slice)
{
    if (slice == 0)
        return tensor.start;
    const int64_t past_2 = slice / all.size[2];
    const int64_t past_3 = past_2 / all.size[3];
    return tensor.start + slice % all.size[2] * tensor.stride[2] +
           past_2 % all.size[3] * tensor.stride[3] + past_3 % all.size[4] * tensor.stride[4] +
           past_3 / all.size[4] * tensor.stride[5];
}

/* A tensor parameter, the line that finds this group's slice of it, and a thread's index there. */
#define OUTPUT(type, name) AXLE_OUT(type, name), AXLE_VALUE(struct placement, name##_at)
#define INPUT(type, name) AXLE_IN(type, name), AXLE_VALUE(struct placement, name##_at)
#define LOCATE(name) const int64_t name##_start = slice_start(all, name##_at, AXLE_GROUP_Z)
#define AT(name) (name##_start + x * name##_at.stride[0] + y * name##_at.stride[1])

/* Fills and copies move words of `width` bytes, and so serve every type. */
AXLE_FUNCTION uint64_t load_word(AXLE_GLOBAL const uint8_t *words, int64_t index, int width)
{
    return width == 1   ? words[index]
           : width == 2 ? ((AXLE_GLOBAL const uint16_t *)words)[index]
           : width == 4 ? ((AXLE_GLOBAL const uint32_t *)words)[index]
                        : ((AXLE_GLOBAL const uint64_t *)words)[index];
}

AXLE_FUNCTION void store_word(AXLE_GLOBAL uint8_t *words, int64_t index, int width, uint64_t word)
{
    if (width == 1)
        words[index] = (uint8_t)word;
    else if (width == 2)
        ((AXLE_GLOBAL uint16_t *)words)[index] = (uint16_t)word;
    else if (width == 4)
        ((AXLE_GLOBAL uint32_t *)words)[index] = (uint32_t)word;
    else
        ((AXLE_GLOBAL uint64_t *)words)[index] = word;
}

AXLE_KERNEL(fill, AXLE_VALUE(struct extents, all), OUTPUT(uint8_t, out), AXLE_VALUE(int32_t, width),
            AXLE_VALUE(uint64_t, word))
{
    LOCATE(out);
    AXLE_FOR_2D (x, all.size[0], y, all.size[1])
        store_word(out, AT(out), width, word);
}

AXLE_KERNEL(copy, AXLE_VALUE(struct extents, all), OUTPUT(uint8_t, out), INPUT(uint8_t, in),
            AXLE_VALUE(int32_t, width))
{
    LOCATE(out);
    LOCATE(in);
    AXLE_FOR_2D (x, all.size[0], y, all.size[1])
        store_word(out, AT(out), width, load_word(in, AT(in), width));
}

AXLE_KERNEL(add, AXLE_VALUE(struct extents, all), OUTPUT(float, out), INPUT(float, a),
            INPUT(float, b), AXLE_VALUE(float, constant_value), AXLE_VALUE(float, alpha))
{
    LOCATE(out);
    LOCATE(a);
    LOCATE(b);
    AXLE_FOR_2D (x, all.size[0], y, all.size[1])
        out[AT(out)] = (a ? a[AT(a)] : constant_value) + alpha * (b ? b[AT(b)] : constant_value);
}

AXLE_KERNEL(mul, AXLE_VALUE(struct extents, all), OUTPUT(float, out), INPUT(float, a),
            INPUT(float, b), AXLE_VALUE(float, constant_value))
{
    LOCATE(out);
    LOCATE(a);
    LOCATE(b);
    AXLE_FOR_2D (x, all.size[0], y, all.size[1])
        out[AT(out)] = (a ? a[AT(a)] : constant_value) * (b ? b[AT(b)] : constant_value);
}

AXLE_KERNEL(relu, AXLE_VALUE(struct extents, all), OUTPUT(float, out), INPUT(float, in))
{
    LOCATE(out);
    LOCATE(in);
    AXLE_FOR_2D (x, all.size[0], y, all.size[1]) {
        const float value = in[AT(in)];
        out[AT(out)] = value < 0 ? 0 : value; /* so that a NaN stays one */
    }
}

/* out (m by n) = a (m by k) times b (k by n). Each group, MM_TILE threads square, makes one tile.
 * The grid has only an x, as that is its longest axis. stride[0] is from column to column. */
#define ELEMENT(name, row, column) \
    name[name##_at.start + (column)*name##_at.stride[0] + (row)*name##_at.stride[1]]

/* NOLINTBEGIN(clang-analyzer-core.*): it lets one thread loop be empty and the next not */
AXLE_KERNEL(mm, OUTPUT(float, out), INPUT(float, a), INPUT(float, b), AXLE_VALUE(int64_t, m),
            AXLE_VALUE(int64_t, n), AXLE_VALUE(int64_t, k))
{
    AXLE_SHARED float a_tile[MM_TILE][MM_TILE];
    AXLE_SHARED float b_tile[MM_TILE][MM_TILE];
    AXLE_PER_THREAD(float, sum);
    const int64_t tiles_across = (n + MM_TILE - 1) / MM_TILE;
    const int64_t top = AXLE_GROUP_X / tiles_across * MM_TILE;
    const int64_t left = AXLE_GROUP_X % tiles_across * MM_TILE;

    AXLE_FOR_THREADS
        AXLE_MINE(sum) = 0;
    for (int64_t done = 0; done < k; done += MM_TILE) {
        AXLE_FOR_THREADS {
            const int x = AXLE_THREAD_X;
            const int y = AXLE_THREAD_Y;
            a_tile[y][x] = top + y < m && done + x < k ? ELEMENT(a, top + y, done + x) : 0;
            b_tile[y][x] = done + y < k && left + x < n ? ELEMENT(b, done + y, left + x) : 0;
        }
        AXLE_BARRIER();
        AXLE_FOR_THREADS {
            float part = 0;
            for (int i = 0; i < MM_TILE; i++)
                part += a_tile[AXLE_THREAD_Y][i] * b_tile[i][AXLE_THREAD_X];
            AXLE_MINE(sum) += part;
        }
        AXLE_BARRIER();
    }
    AXLE_FOR_THREADS {
        if (top + AXLE_THREAD_Y < m && left + AXLE_THREAD_X < n)
            ELEMENT(out, top + AXLE_THREAD_Y, left + AXLE_THREAD_X) = AXLE_MINE(sum);
    }
}
/* NOLINTEND(clang-analyzer-core.*) */

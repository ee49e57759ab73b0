/* Copies and fills that are large enough to be written past the caches, in whole lines. */
#include "cpu_support.h"

#include <string.h>

enum {
    LARGE = 32 << 20,
    ROOM = LARGE + 512,
    PERIOD = 251, /* of the source, so that a shift by lines shows */
    UNTOUCHED = 0xff
};

static struct cpu cpu;
static unsigned char *source, *target;

static int open_cpu(void **state)
{
    cpu = cpu_open("3");
    assert_ok(axle_memory_alloc(cpu.device, ROOM, AXLE_MEMORY_SHARED, (void **)&source));
    assert_ok(axle_memory_alloc(cpu.device, ROOM, AXLE_MEMORY_SHARED, (void **)&target));
    for (size_t i = 0; i < PERIOD; i++)
        source[i] = (unsigned char)i;
    for (size_t done = PERIOD; done < ROOM; done *= 2)
        memcpy(source + done, source, done < ROOM - done ? done : ROOM - done);
    return 0;
}

static int close_cpu(void **state)
{
    cpu_close(&cpu);
    return 0;
}

static void assert_written_only_in(size_t offset, size_t size)
{
    for (size_t i = 0; i < offset; i++)
        assert_int_equal(target[i], UNTOUCHED);
    for (size_t i = offset + size; i < ROOM; i++)
        assert_int_equal(target[i], UNTOUCHED);
}

static void a_copy_may_begin_and_end_anywhere_in_a_line(void **state)
{
    const struct {
        size_t to, from, size;
    } copies[] = {{64, 0, LARGE}, {1, 64, LARGE + 3}, {127, 5, LARGE + 130}};
    for (size_t i = 0; i < COUNT(copies); i++) {
        unsigned char *to = target + copies[i].to;
        const unsigned char *from = source + copies[i].from;
        memset(target, UNTOUCHED, ROOM);
        assert_ok(axle_memory_copy(cpu.device, to, NULL, from, copies[i].size));
        assert_int_equal(memcmp(to, from, copies[i].size), 0);
        assert_written_only_in(copies[i].to, copies[i].size);
    }
}

static void a_fill_keeps_its_pattern_across_lines(void **state)
{
    for (size_t width = 1; width <= 16; width *= 4) {
        size_t offset = 3 * width;
        size_t size = LARGE + 7 * width;
        memset(target, UNTOUCHED, ROOM);
        assert_ok(axle_stream_fill(cpu.stream, target + offset, source + 1, width, size));
        assert_ok(axle_stream_sync(cpu.stream, AXLE_FOREVER));
        assert_memory_equal(target + offset, source + 1, width);
        assert_int_equal(memcmp(target + offset, target + offset + width, size - width), 0);
        assert_written_only_in(offset, size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_may_begin_and_end_anywhere_in_a_line),
        cmocka_unit_test(a_fill_keeps_its_pattern_across_lines),
    };
    return cmocka_run_group_tests(tests, open_cpu, close_cpu);
}

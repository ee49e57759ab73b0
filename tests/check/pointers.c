/* Programs with a bad pointer or size. */
#include "fixture.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static void fill_is_too_long(void **state)
{
    assert_bad(fill(the.a, the.x + 96, mended ? 4000 : 4001),
               "out of bounds: a fill (command 1 of stream \"a\" of @) writes bytes 96 to 4096 of "
               "allocation 1 of @ (4096 bytes at 0x*). Keep the pointer and the size within it, or "
               "allocate more");
}

static void copy_begins_at_the_end(void **state)
{
    assert_bad(axle_memory_copy(NULL, host, the.device, the.x + BYTES - (mended ? 4 : 0), 4),
               "out of bounds: a blocking copy reads bytes 4096 to 4099 of allocation 1 *");
}

static void pitch_is_too_large(void **state)
{
    axle_region region = {sizeof region, .extent = {64, 32, 1}, .src_pitch = {mended ? 128 : 132}};
    assert_bad(axle_stream_copy_strided(the.a, NULL, host, the.device, the.x, &region),
               "out of bounds: a copy * reads bytes 0 to 4155 of allocation 1 *");
}

static void block_is_used_as_it_was_rounded(void **state)
{
    char *block = take_block(the.a, 100);
    assert_bad(fill(the.a, block, mended ? 100 : 101),
               "out of bounds: * bytes 0 to 100 of pool allocation 3 of @ (100 bytes at *");
    assert_bad(fill(the.a, block + (mended ? 0 : 2 * BYTES), 1),
               "use after free, or out of bounds: a fill * writes 0x*, which is in no live *");
    assert_ok(axle_stream_free(the.a, block));
}

static void pinned_memory_is_too_small(void **state)
{
    char *pinned = allocate(the.device, AXLE_MEMORY_PINNED);
    assert_bad(axle_memory_copy(NULL, pinned + !mended, the.device, the.x, BYTES),
               "out of bounds: * writes bytes 1 to 4096 of pinned allocation 3 *");
    assert_ok(axle_memory_free(the.device, pinned));
}

static void marks_are_too_long(void **state)
{
    size_t size = BYTES + !mended;
    assert_bad(axle_memory_mark_part(the.device, the.x, size),
               "out of bounds: axle_memory_mark_part marks bytes 0 to 4096 of allocation 1 *");
    assert_bad(axle_stream_mark_access(the.a, the.device, the.x, size, AXLE_ACCESS_WRITE),
               "out of bounds: a marked access * writes bytes 0 to 4096 of allocation 1 *");
}

static void freed_memory_is_used(void **state)
{
    char *memory = allocate(the.device, AXLE_MEMORY_DEVICE);
    if (!mended)
        assert_ok(axle_memory_free(the.device, memory));
    char *next = allocate(the.device, AXLE_MEMORY_DEVICE); /* might get the same address */
    assert_bad(download(the.a, memory + 8, 8),
               "use after free: a copy (command 1 of stream \"a\" of @) reads allocation 3 of @ "
               "(4096 bytes at 0x*), which was freed by axle_memory_free. Free it after its last "
               "use");
    assert_bad(
        axle_stream_free(the.a, memory),
        "double free: a free * gives up allocation 3 *, which was freed by axle_memory_free. "
        "Free it once");
    assert_ok(axle_memory_free(the.device, next));
}

static void freed_block_is_launched_on(void **state)
{
    assert_ok(launch(the.a, NULL, NULL));
    char *block = take_block(the.a, BYTES);
    if (!mended)
        assert_ok(axle_stream_free(the.a, block));
    assert_bad(launch(the.a, the.x, block),
               "use after free: argument 1 of a launch of * reads pool allocation 3 *, which was "
               "freed by a free (command 3 of stream \"a\" of @). *");
    sync_stream(the.a);
    assert_bad(axle_memory_free(the.device, block), "double free: axle_memory_free gives up *");
}

static void freed_pinned_memory_is_used(void **state)
{
    char *pinned = allocate(the.device, AXLE_MEMORY_PINNED);
    if (!mended)
        assert_ok(axle_memory_free(the.device, pinned));
    assert_bad(axle_memory_copy(NULL, host, NULL, pinned, 8),
               "use after free: a blocking copy reads pinned allocation 3 *");
    assert_ok(axle_memory_free(the.device, mended ? pinned : NULL));
}

/* The CPU's memory is the host's, so it cannot be the one that is mistaken. */
static axle_device *accelerator(const char **out_name)
{
    bool second = strstr(device_names[0], "cpu");
    *out_name = device_names[second];
    return second ? the.other : the.device;
}

static void skip_if_the_hosts_memory_cannot_be_probed(void)
{
    if (process_vm_readv(getpid(), &(struct iovec){host, 1}, 1, &(struct iovec){host + 1, 1}, 1,
                         0) < 0) {
        print_message("the system has no process_vm_readv, by which the checker would tell\n");
        skip();
    }
}

static void device_memory_is_passed_as_the_hosts(void **state)
{
    skip_if_the_hosts_memory_cannot_be_probed();
    const char *name;
    axle_device *device = accelerator(&name);
    char *memory = allocate(device, AXLE_MEMORY_DEVICE);
    assert_bad(axle_stream_copy(the.a, NULL, host, mended ? device : NULL, memory, 8),
               "wrong device: a copy * reads allocation * as memory of the host. Give the call *");
    if (!mended)
        assert_contains(strstr(last_message(), "Give"), name);
    sync_stream(the.a);
    assert_ok(axle_memory_free(device, memory));
}

static void memory_is_passed_as_another_devices(void **state)
{
    skip_if_the_hosts_memory_cannot_be_probed();
    assert_bad(fill(mended ? the.a : the.far, the.x, 8),
               "wrong device: a fill (command 1 of stream \"far\" of &) writes allocation 1 of @ * "
               "as memory of &. Give the call @, or a stream of it");
    assert_bad(axle_memory_free(mended ? the.device : the.other, the.y),
               "wrong device: axle_memory_free gives up allocation 2 of @ * as memory of &. *");
    the.y = mended ? NULL : the.y;
}

static void kernel_gets_another_devices_memory(void **state)
{
    skip_if_the_hosts_memory_cannot_be_probed();
    assert_ok(launch(the.a, NULL, NULL));
    char *there = allocate(the.other, AXLE_MEMORY_DEVICE);
    assert_bad(launch(the.a, the.x, mended ? the.y : there),
               "wrong device: argument 1 of a launch * reads allocation 1 of & * as memory of @. "
               "Copy it to @ first");
    assert_ok(axle_memory_free(the.other, there));
}

static void host_memory_is_passed_as_the_mocks(void **state)
{
    axle_device *mock = device_named(the.runtime, "mock:1");
    char *pinned = allocate(the.device, AXLE_MEMORY_PINNED);
    assert_bad(axle_memory_copy(mended ? NULL : mock, host, the.device, the.x, 8),
               "stray pointer: a blocking copy writes 0x*, which is in no live allocation of "
               "mock:1. Check the pointer and its device");
    if (!strstr(device_names[0], "mock"))
        assert_bad(axle_memory_copy(mended ? NULL : mock, pinned, the.device, the.x, 8),
                   "wrong device: * pinned allocation 3 *. Copy it as host memory, with a NULL *");
    assert_ok(axle_memory_free(the.device, pinned));
}

static void kernel_gets_the_end_of_an_array(void **state)
{
    assert_ok(fill(the.b, the.x, BYTES));
    skip_without(AXLE_CAPABILITY_REAL_ADDRESSES);
    assert_bad(
        launch(the.a, the.y, the.x + BYTES + (mended ? 0 : 128)),
        "out of bounds: argument 1 of a launch * reads bytes 4224 to 4224 of allocation 1 *");
}

int test_pointers(void)
{
    const struct CMUnitTest pointers[] = {
        PROGRAM(fill_is_too_long),
        PROGRAM(copy_begins_at_the_end),
        PROGRAM(pitch_is_too_large),
        PROGRAM(block_is_used_as_it_was_rounded),
        PROGRAM(pinned_memory_is_too_small),
        PROGRAM(marks_are_too_long),
        PROGRAM(freed_memory_is_used),
        PROGRAM(freed_block_is_launched_on),
        PROGRAM(freed_pinned_memory_is_used),
        PROGRAM(device_memory_is_passed_as_the_hosts),
        PROGRAM(memory_is_passed_as_another_devices),
        PROGRAM(kernel_gets_another_devices_memory),
        PROGRAM(host_memory_is_passed_as_the_mocks),
        PROGRAM(kernel_gets_the_end_of_an_array),
    };
    return cmocka_run_group_tests(pointers, NULL, NULL);
}

/* Several runtimes in one process: P8. */
#include "conformance.h"

#include <fnmatch.h>

TEST(P8, device_has_the_same_identity_in_every_runtime)
{
    const char *address = f->info.pci_address;
    struct fixture *twin = new_twin(f);
    EXPECT_TEXT(twin->info.pci_address, address);
    EXPECT_BYTES(NULL, twin->info.uuid, f->info.uuid, sizeof f->info.uuid);
    if (*address && (address[strspn(address, "0123456789abcdef:.")] ||
                     fnmatch("*????:??:??.?", address, 0) != 0))
        FAIL_TEST("expected a pci_address like 0000:3b:00.0, got \"%s\"", address);
}

TEST(P8, handles_of_two_runtimes_do_not_mix)
{
    struct fixture *twin = new_twin(f);
    void *ours = new_memory(f, KIB, 1);
    void *theirs = new_memory(twin, KIB, 2);
    axle_event *event = new_event(twin, 0);
    INVALID(axle_stream_record(f->stream, event));
    INVALID(axle_stream_wait(f->stream, event));
    INVALID(axle_memory_copy(f->device, ours, twin->device, theirs, KIB));
    INVALID(axle_stream_copy(f->stream, twin->device, theirs, NULL, new_host(f, KIB), KIB));
    INVALID(axle_memory_free(f->device, theirs));
    INVALID(axle_device_open_peer(f->device, twin->device));
    if (runs_kernels(f))
        INVALID(launch_identify(twin->stream, find_kernel(f, "identify"), theirs));
    FINISH(f->stream);
    EXPECT_FILLED(twin->device, theirs, 2, KIB);
}

TEST(P8, pools_of_two_runtimes_do_not_mix)
{
    struct fixture *twin = new_twin(f);
    axle_pool *pool = new_pool(twin, 0);
    void *block = new_block(twin, twin->stream, pool, KIB);
    EXPECT(pool_of(twin->device) != pool_of(f->device));
    INVALID(axle_stream_alloc_from(f->stream, pool, KIB, &block));
    INVALID(axle_stream_use(f->stream, twin->device, block));
    INVALID(axle_stream_free(f->stream, block));
    EXPECT_EQUAL(pool_info(pool).block_count, 1);
}

TEST(P8, graphs_of_two_runtimes_do_not_mix)
{
    struct fixture *twin = new_twin(f);
    void *memory = new_memory(twin, KIB, 0);
    INVALID(axle_stream_replay(f->stream, new_fill_graph(twin, memory, 1, KIB)));
    INVALID(begin_capture_in(f->stream, new_pool(twin, 0)));
    BEGIN_CAPTURE(twin->stream);
    INVALID(axle_stream_wait(f->stream, new_record(twin, twin->stream)));
    END_CAPTURE(twin, twin->stream);
    FINISH(f->stream);
    EXPECT_FILLED(twin->device, memory, 0, KIB);
}

TEST(P8, runtimes_do_not_hold_or_end_each_other)
{
    struct fixture *twin = new_twin(f);
    struct gate *gate = hold(f, f->stream);
    expect_device_works(twin);
    OK(axle_device_sync(twin->device, PATIENTLY));
    fixture_close(twin);
    open_gate(gate);
    expect_device_works(f);
}

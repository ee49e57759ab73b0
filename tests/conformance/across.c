/* Working beside another vendor: E3, M5 and S6. The CPU's memory is the host's, so copies to it
 * are never staged. These tests therefore bring a vendor of their own, in a runtime of their own.
 */
#include "conformance.h"

#include <axle/backend.h>

#include <stdatomic.h>

/* Several pieces of a staged copy, and a ragged end. */
#define SIZE (4 * MIB + 4099)

/* No call in these tests has a reason of its own to give it. */
#define FAILURE AXLE_ERROR_BAD_IMAGE

static atomic_int copies_to_failure; /* of the stranger's; the one that brings it to 0 fails */

static axle_status enumerate(axle_log *log, void **out_state, uint32_t *out_count)
{
    (void)log;
    *out_state = NULL;
    *out_count = 1;
    return AXLE_OK;
}

static axle_status describe(void *state, uint32_t index, axle_backend_device *out)
{
    (void)state, (void)index;
    out->total_memory = KIB * MIB;
    out->allocation_alignment = 1;
    return AXLE_OK;
}

static axle_status allocate(void *device, size_t size, void **out)
{
    (void)device;
    *out = malloc(size);
    return *out ? AXLE_OK : AXLE_ERROR_OUT_OF_MEMORY;
}

static axle_status free_memory(void *device, void *pointer)
{
    (void)device;
    free(pointer);
    return AXLE_OK;
}

static axle_status copy(void *device, void *queue, void *dst, const void *src, size_t size,
                        uint32_t direction)
{
    (void)device, (void)queue, (void)direction;
    if (atomic_fetch_sub(&copies_to_failure, 1) == 1)
        return FAILURE;
    memcpy(dst, src, size);
    return AXLE_OK;
}

static const axle_backend *stranger_entry(const axle_core *core)
{
    (void)core;
    static const axle_backend table = {
        sizeof table,           AXLE_BACKEND_ABI,     "stranger",           AXLE_BACKEND_FORK_SAFE,
        .enumerate = enumerate, .describe = describe, .allocate = allocate, .free = free_memory,
        .copy = copy,           .close = free};
    return &table;
}

/* Replaces the fixture with a twin, and gives the stranger's device in its runtime. */
static axle_device *meet_stranger(struct fixture **f)
{
    *f = new_twin(*f);
    atomic_store(&copies_to_failure, 0);
    axle_device *stranger;
    OK(axle_backend_register((*f)->runtime, stranger_entry, NULL));
    OK(axle_device_find((*f)->runtime, "stranger", &stranger));
    return stranger;
}

TEST(M5, any_stream_copies_to_and_from_another_vendor)
{
    axle_device *stranger = meet_stranger(&f);
    uint8_t *data = new_random(f, SIZE + 2);
    char *source = new_copy_on(f, f->device, data, SIZE + 2);
    char *theirs = new_allocation(f, stranger, SIZE, AXLE_MEMORY_DEVICE);
    char *back = new_memory(f, SIZE + 2, 0xEE);
    axle_stream *streams[] = {f->stream, new_stream_on(f, stranger)};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        OK(axle_stream_copy(streams[i], stranger, theirs, f->device, source + i, SIZE));
        OK(axle_stream_copy(streams[i], f->device, back + 1, stranger, theirs, SIZE));
        FINISH(streams[i]);
        EXPECT_BYTES(f->device, back + 1, data + i, SIZE);
    }
    OK(axle_memory_copy(stranger, theirs, f->device, source + 2, SIZE));
    OK(axle_memory_copy(f->device, back + 1, stranger, theirs, SIZE));
    EXPECT_BYTES(f->device, back + 1, data + 2, SIZE);
    EXPECT_FILLED(f->device, back, 0xEE, 1);
    EXPECT_FILLED(f->device, back + 1 + SIZE, 0xEE, 1);
}

TEST(M5, large_strided_copy_goes_to_another_vendor_and_back)
{
    axle_device *stranger = meet_stranger(&f);
    const size_t width = 100003, pitch = 100352, rows = 23, slice = pitch * (rows + 1);
    axle_region there = {sizeof there, 0, {width, rows, 2}, {0}, {pitch, slice}};
    axle_region back = {sizeof back, 0, {width, rows, 2}, {pitch, slice}, {0}};
    uint8_t *data = new_random(f, 2 * slice);
    uint8_t *model = new_host(f, 2 * slice);
    void *source = new_copy_on(f, f->device, data, 2 * slice);
    void *target = new_copy_on(f, f->device, model, 2 * slice);
    void *theirs = new_allocation(f, stranger, 2 * rows * width, AXLE_MEMORY_DEVICE);
    OK(axle_stream_copy_strided(f->stream, stranger, theirs, f->device, source, &there));
    OK(axle_stream_copy_strided(f->stream, f->device, target, stranger, theirs, &back));
    FINISH(f->stream);
    for (size_t row = 0; row < 2 * rows; row++) {
        size_t at = row / rows * slice + row % rows * pitch;
        memcpy(model + at, data + at, width);
    }
    EXPECT_BYTES(f->device, target, model, 2 * slice);
}

/* More copies than may have staging memory at once, let go together. */
TEST(M5, many_streams_copy_between_two_vendors_at_once)
{
    const size_t count = 5, size = 2 * MIB + 1;
    axle_device *stranger = meet_stranger(&f);
    uint8_t *data = new_random(f, count * size);
    char *ours = new_copy_on(f, f->device, data, count * size);
    char *theirs = new_allocation(f, stranger, count * size, AXLE_MEMORY_DEVICE);
    char *back = new_allocation(f, f->device, count * size, AXLE_MEMORY_DEVICE);
    struct gate *gate = hold(f, f->stream);
    axle_event *start = new_record(f, f->stream);
    for (size_t at = 0; at < count * size; at += size) {
        axle_stream *stream = new_stream_on(f, at % 2 ? stranger : f->device);
        OK(axle_stream_wait(stream, start));
        OK(axle_stream_copy(stream, stranger, theirs + at, f->device, ours + at, size));
        OK(axle_stream_copy(stream, f->device, back + at, stranger, theirs + at, size));
        follow(f, f->stream, stream);
    }
    open_gate(gate);
    FINISH(f->stream);
    EXPECT_BYTES(f->device, back, data, count * size);
}

TEST(M5, copy_to_another_vendor_keeps_its_place_and_holds_no_caller)
{
    axle_device *stranger = meet_stranger(&f);
    void *ours = new_memory(f, SIZE, 1);
    void *theirs = new_copy_on(f, stranger, new_host(f, SIZE), SIZE);
    struct gate *gate = hold(f, f->stream);
    OK(fill_bytes(f->stream, ours, 2, SIZE));
    OK(axle_stream_copy(f->stream, stranger, theirs, f->device, ours, SIZE));
    axle_event *copied = new_record(f, f->stream);
    OK(fill_bytes(f->stream, ours, 3, SIZE));
    PENDING(axle_event_sync(copied, BRIEFLY));
    EXPECT_FILLED(stranger, theirs, 0, KIB);
    open_gate(gate);
    OK(sync_event(copied));
    EXPECT_FILLED(stranger, theirs, 2, SIZE);
}

TEST(E3, wait_for_another_vendor_holds_only_its_stream_and_outlives_its_event)
{
    axle_device *stranger = meet_stranger(&f);
    void *memory = new_memory(f, KIB, 0);
    axle_stream *streams[] = {new_stream(f), new_stream_on(f, stranger)};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        axle_stream *source = new_stream_on(f, device_of(streams[1 - i]));
        struct gate *gate = hold(f, source);
        axle_event *event = new_record(f, source);
        OK(axle_stream_wait(streams[i], event));
        struct probe *probe = new_probe(f, streams[i]);
        release(f, event);
        release(f, source);
        OK(fill_bytes(f->stream, memory, 1, KIB));
        FINISH(f->stream);
        PENDING(axle_stream_sync(streams[i], BRIEFLY));
        EXPECT_EQUAL(count_of(&probe->runs), 0);
        open_gate(gate);
        AWAIT(&probe->runs, 1); /* with no further call */
        FINISH(streams[i]);
    }
}

TEST(S6, failed_stream_skips_a_copy_between_vendors)
{
    axle_device *stranger = meet_stranger(&f);
    void *ours = new_memory(f, KIB, 1);
    void *theirs = new_copy_on(f, stranger, new_host(f, KIB), KIB);
    fail_stream(f, f->stream, FAILURE);
    OK(axle_stream_copy(f->stream, stranger, theirs, f->device, ours, KIB));
    GIVES(FAILURE, sync_stream(f->stream));
    EXPECT_FILLED(stranger, theirs, 0, KIB);
}

TEST(S6, other_vendors_failure_in_a_copy_fails_the_stream_and_not_the_device)
{
    axle_device *stranger = meet_stranger(&f);
    uint8_t *data = new_random(f, SIZE);
    void *ours = new_copy_on(f, f->device, data, SIZE);
    void *theirs = new_copy_on(f, stranger, data, SIZE);
    for (int reads = 0; reads < 2; reads++) {
        axle_stream *stream = new_stream(f);
        axle_stream *waiter = new_stream_on(f, stranger);
        atomic_store(&copies_to_failure, 1);
        OK(reads ? axle_stream_copy(stream, f->device, ours, stranger, theirs, SIZE)
                 : axle_stream_copy(stream, stranger, theirs, f->device, ours, SIZE));
        OK(fill_bytes(stream, ours, 0, SIZE));
        follow(f, waiter, stream);
        GIVES(FAILURE, sync_stream(waiter));
        GIVES(FAILURE, sync_stream(stream));
        EXPECT(strstr(axle_last_error(), "stranger:0"));
    }
    OK(sync_device(f->device));
    OK(axle_stream_copy(f->stream, stranger, theirs, f->device, ours, SIZE));
    FINISH(f->stream);
    EXPECT_BYTES(stranger, theirs, data, SIZE);
}

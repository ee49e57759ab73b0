/* Order, progress, depth and waiting: S1, S2, S3 and S7. */
#include "conformance.h"

#include <sched.h>

enum {
    PROMISED_DEPTH = 1000000
};

/* Not atomic: each host function must see the last one's write. */
static axle_status increment(void *count, axle_status stream_status)
{
    ++*(int *)count;
    return stream_status;
}

TEST(S1, idle_stream_is_complete)
{
    OK(axle_stream_sync(f->stream, 0));
    OK(axle_stream_sync(f->stream, BRIEFLY));
    FINISH(f->stream);
}

TEST(S1, each_copy_sees_the_last_ones_writes)
{
    const size_t size = 64 * KIB;
    const size_t hops = 32;
    uint8_t *data = new_random(f, size);
    uint8_t *result = new_host(f, size);
    char *chain = new_memory(f, size * (hops + 1), 0);
    OK(axle_stream_copy(f->stream, f->device, chain, NULL, data, size));
    for (size_t i = 0; i < hops; i++, chain += size)
        OK(axle_stream_copy(f->stream, f->device, chain + size, f->device, chain, size));
    OK(axle_stream_copy(f->stream, NULL, result, f->device, chain, size));
    FINISH(f->stream);
    EXPECT_BYTES(NULL, result, data, size);
}

TEST(S1, small_fill_does_not_overtake_a_large_one)
{
    const size_t size = LASTING(8 * MIB);
    char *memory = new_allocation(f, f->device, size, AXLE_MEMORY_DEVICE);
    OK(fill_bytes(f->stream, memory, 1, size));
    OK(fill_bytes(f->stream, memory + size - 1, 2, 1));
    FINISH(f->stream);
    EXPECT_FILLED(f->device, memory + size - 1, 2, 1);
    EXPECT_FILLED(f->device, memory, 1, size - 1);
}

TEST(S1, host_functions_and_copies_take_turns)
{
    const int rounds = 200;
    int *value = NEW(f, int, 1);
    int *seen = NEW(f, int, rounds);
    void *memory = new_memory(f, sizeof(int), 0);
    for (int i = 0; i < rounds; i++) {
        OK(axle_stream_call(f->stream, increment, value));
        OK(axle_stream_copy(f->stream, f->device, memory, NULL, value, sizeof(int)));
        OK(axle_stream_copy(f->stream, NULL, &seen[i], f->device, memory, sizeof(int)));
    }
    FINISH(f->stream);
    for (int i = 0; i < rounds; i++)
        EXPECT_EQUAL(seen[i], i + 1);
}

TEST(S1, launches_run_in_order)
{
    const int count = 1000;
    axle_kernel *affine = find_kernel(f, "affine");
    void *data = new_memory(f, count * sizeof(uint32_t), 0);
    uint32_t expected = 0;
    for (uint32_t i = 0; i < 300; i++) {
        OK(launch_affine(f->stream, affine, data, 3, i, count));
        expected = expected * 3 + i;
        if (i % 100 == 50)
            new_probe(f, f->stream); /* what follows is held for a while */
    }
    FINISH(f->stream);
    EXPECT_WORDS(f->device, data, expected, count);
}

TEST(S1, random_commands_match_a_model)
{
    const size_t half = 2 * KIB;
    uint8_t *model = new_random(f, 2 * half);
    uint8_t *source = new_random(f, half);
    char *memory = new_copy_on(f, f->device, model, 2 * half);
    axle_event *event = new_event(f, 0);
    for (int i = 0; i < 1000; i++) {
        size_t size = 1 + random_below(f, half / 2);
        size_t to = random_below(f, half / 2) + (i % 2 ? half : 0);
        size_t from = random_below(f, half / 2) + (i % 2 ? 0 : half);
        size_t kind = random_below(f, 8);
        if (kind < 2) {
            OK(fill_bytes(f->stream, memory + to, (uint8_t)i, size));
            memset(model + to, i, size);
        } else if (kind < 5) {
            OK(axle_stream_copy(f->stream, f->device, memory + to, f->device, memory + from, size));
            memcpy(model + to, model + from, size);
        } else if (kind == 5) {
            OK(axle_stream_copy(f->stream, f->device, memory + to, NULL, source, size));
            memcpy(model + to, source, size);
        } else if (kind == 6) {
            OK(axle_stream_record(f->stream, event));
        } else {
            new_probe(f, f->stream);
        }
    }
    FINISH(f->stream);
    EXPECT_BYTES(f->device, memory, model, 2 * half);
}

TEST(S1, work_proceeds_with_no_further_call)
{
    void *memory = new_memory(f, KIB, 0);
    uint8_t *seen = new_host(f, KIB);
    axle_stream *reader = new_stream(f);
    OK(fill_bytes(f->stream, memory, 7, KIB));
    OK(axle_stream_wait(reader, new_record(f, f->stream)));
    OK(axle_stream_copy(reader, NULL, seen, f->device, memory, KIB));
    AWAIT(&new_probe(f, reader)->runs, 1);
    EXPECT_FILLED(NULL, seen, 7, KIB);
}

TEST(S1, successful_poll_means_the_writes_are_visible)
{
    void *memory = new_memory(f, MIB, 0);
    uint8_t *seen = new_host(f, MIB);
    OK(fill_bytes(f->stream, memory, 7, MIB));
    OK(axle_stream_copy(f->stream, NULL, seen, f->device, memory, MIB));
    while (axle_stream_sync(f->stream, 0) == AXLE_NOT_READY)
        sched_yield();
    EXPECT_FILLED(NULL, seen, 7, MIB);
    OK(axle_stream_sync(f->stream, 0));
}

TEST(S1, sync_waits_only_for_what_was_queued_before_it)
{
    struct gate *first = hold(f, f->stream);
    struct thread *waiter = new_thread(f, sync_stream, f->stream);
    EXPECT(!count_reaches(&waiter->ended, 1, BRIEFLY));
    open_gate(first);
    /* The stream is never idle, so a sync that waited for that would never return. */
    struct gate *last = hold(f, f->stream);
    for (int i = 0; i < 1000 && !count_reaches(&waiter->ended, 1, BRIEFLY); i++) {
        struct gate *next = hold(f, f->stream);
        open_gate(last);
        last = next;
    }
    EXPECT_EQUAL(count_of(&waiter->ended), 1);
    join(waiter);
}

TEST(S1, priorities_change_no_result)
{
    for (int32_t priority = AXLE_PRIORITY_LOW; priority <= AXLE_PRIORITY_HIGH; priority++) {
        axle_stream_options options = {.struct_size = sizeof options, .priority = priority};
        OK(axle_stream_create(f->device, &options, &f->stream));
        own(f, OWNED_STREAM, f->stream);
        axle_stream_info info = {.struct_size = sizeof info};
        OK(axle_stream_get_info(f->stream, &info));
        EXPECT_EQUAL(info.priority, priority);
        expect_device_works(f);
    }
}

TEST(S2, a_million_commands_queue_behind_a_gate)
{
    int *count = NEW(f, int, 1);
    struct gate *gate = hold(f, f->stream);
    for (int i = 0; i < PROMISED_DEPTH; i++)
        OK(axle_stream_call(f->stream, increment, count));
    EXPECT_EQUAL(*count, 0);
    open_gate(gate);
    FINISH(f->stream);
    EXPECT_EQUAL(*count, PROMISED_DEPTH);
}

struct flood {
    axle_stream *stream;
    int accepted, ran;
    axle_status refusal;
};

static axle_status flood_stream(void *user, axle_status stream_status)
{
    struct flood *flood = user;
    while (flood->accepted <= AXLE_MAX_QUEUE_DEPTH * 2 && flood->refusal == AXLE_OK) {
        flood->refusal = axle_stream_call(flood->stream, increment, &flood->ran);
        flood->accepted += flood->refusal == AXLE_OK;
    }
    return stream_status;
}

static axle_status queue_one_more(void *user)
{
    struct flood *flood = user;
    return axle_stream_call(flood->stream, increment, &flood->ran);
}

TEST(S2, full_stream_refuses_a_host_function_and_makes_a_caller_wait)
{
    struct flood *flood = NEW(f, struct flood, 1);
    flood->stream = f->stream;
    struct gate *gate = hold(f, f->stream);
    AWAIT(&gate->reached, 1);
    axle_stream *flooder = new_stream(f);
    OK(axle_stream_call(flooder, flood_stream, flood));
    FINISH(flooder);
    GIVES(AXLE_ERROR_LIMIT, flood->refusal);
    EXPECT(flood->accepted >= PROMISED_DEPTH && flood->accepted <= AXLE_MAX_QUEUE_DEPTH);

    struct thread *caller = new_thread(f, queue_one_more, flood);
    EXPECT(!count_reaches(&caller->ended, 1, BRIEFLY));
    /* The waiting caller delays no poll, no release and no other stream. */
    PENDING(axle_stream_sync(f->stream, 0));
    OK(axle_stream_retain(f->stream));
    axle_stream_release(f->stream);
    AWAIT(&new_probe(f, flooder)->runs, 1);

    open_gate(gate);
    join(caller);
    FINISH(f->stream);
    EXPECT_EQUAL(flood->ran, flood->accepted + 1);
}

TEST(S2, no_kind_of_command_waits_for_a_held_stream)
{
    char *memory = new_memory(f, 2 * KIB, 1);
    uint8_t *host = new_host(f, KIB);
    axle_region rows = {.struct_size = sizeof rows, .extent = {8, 4, 1}, .src_pitch = {16}};
    axle_kernel *nothing = runs_kernels(f) ? find_kernel(f, "nothing") : NULL;
    axle_launch shape = covering(1);
    struct gate *gate = hold(f, f->stream);
    void *scratch;
    OK(axle_stream_alloc(f->stream, KIB, &scratch));
    OK(fill_bytes(f->stream, scratch, 2, KIB));
    OK(axle_stream_copy(f->stream, f->device, memory, NULL, host, KIB));
    OK(axle_stream_copy(f->stream, f->device, memory + KIB, f->device, scratch, KIB));
    OK(axle_stream_copy_strided(f->stream, NULL, host, f->device, scratch, &rows));
    OK(axle_stream_free(f->stream, scratch));
    OK(axle_stream_wait(f->stream, new_record(f, f->stream)));
    if (nothing)
        OK(axle_stream_launch(f->stream, nothing, &shape, NULL, 0));
    PENDING(axle_stream_sync(f->stream, BRIEFLY));
    EXPECT_FILLED(f->device, memory, 1, 2 * KIB);

    open_gate(gate);
    FINISH(f->stream);
    EXPECT_FILLED(f->device, memory, 0, KIB);
    EXPECT_FILLED(f->device, memory + KIB, 2, KIB);
    EXPECT_FILLED(NULL, host, 2, 32);
}

TEST(S3, pattern_is_copied_during_the_call)
{
    uint8_t *original = new_random(f, 16);
    uint8_t *pattern = new_host(f, 16);
    for (int held = 0; held < 2; held++) {
        void *memory = new_memory(f, MIB, 0);
        struct gate *gate = held ? hold(f, f->stream) : new_gate(f);
        OK(axle_stream_fill(f->stream, memory, memcpy(pattern, original, 16), 16, MIB));
        memset(pattern, 0, 16);
        open_gate(gate);
        FINISH(f->stream);
        EXPECT_REPEATS(f->device, memory, original, 16, MIB);
    }
}

TEST(S3, region_is_copied_during_the_call)
{
    void *memory = new_memory(f, KIB, 9);
    uint8_t *host = new_host(f, KIB);
    axle_region *region = NEW(f, axle_region, 1);
    *region = (axle_region){.struct_size = sizeof *region, .extent = {8, 4, 1}, .src_pitch = {16}};
    struct gate *gate = hold(f, f->stream);
    OK(axle_stream_copy_strided(f->stream, NULL, host, f->device, memory, region));
    region->extent[1] = 8;
    open_gate(gate);
    FINISH(f->stream);
    EXPECT_FILLED(NULL, host, 9, 32);
    EXPECT_FILLED(NULL, host + 32, 0, KIB - 32);
}

TEST(S3, launch_arguments_are_copied_during_the_call)
{
    axle_kernel *affine = find_kernel(f, "affine");
    struct call {
        void *data;
        uint32_t factor, addend, count;
        axle_launch shape;
        axle_arg args[4];
    } *call = NEW(f, struct call, 1);
    for (int held = 0; held < 2; held++) {
        void *data = new_memory(f, 500 * sizeof(uint32_t), 0);
        *call = (struct call){data,
                              1,
                              42,
                              500,
                              covering(500),
                              {AXLE_ARG_OUT(call->data), AXLE_ARG(call->factor),
                               AXLE_ARG(call->addend), AXLE_ARG(call->count)}};
        struct gate *gate = held ? hold(f, f->stream) : new_gate(f);
        OK(axle_stream_launch(f->stream, affine, &call->shape, call->args, 4));
        memset(call, 0, sizeof *call);
        open_gate(gate);
        FINISH(f->stream);
        EXPECT_WORDS(f->device, data, 42, 500);
    }
}

TEST(S3, label_is_copied_during_the_call)
{
    char label[] = "uploads";
    axle_stream_options options = {.struct_size = sizeof options, .label = label};
    axle_stream *stream;
    OK(axle_stream_create(f->device, &options, &stream));
    own(f, OWNED_STREAM, stream);
    label[0] = '?';
    axle_stream_info info = {.struct_size = sizeof info};
    OK(axle_stream_get_info(stream, &info));
    EXPECT_TEXT(info.label, "uploads");
    EXPECT(info.device == f->device);
    OK(axle_stream_get_info(f->stream, &info));
    EXPECT(info.label);
}

TEST(S3, host_memory_may_change_once_its_copy_is_complete)
{
    uint8_t *host = new_host(f, MIB);
    char *memory = new_memory(f, 4 * MIB, 0);
    for (uint8_t i = 0; i < 4; i++) {
        memset(host, i + 1, MIB);
        OK(axle_stream_copy(f->stream, f->device, memory + i * MIB, NULL, host, MIB));
        OK(sync_event(new_record(f, f->stream)));
    }
    for (uint8_t i = 0; i < 4; i++)
        EXPECT_FILLED(f->device, memory + i * MIB, i + 1, MIB);
}

TEST(S7, device_sync_waits_for_every_stream)
{
    uint8_t *seen = new_host(f, 4 * MIB);
    char *memory = new_memory(f, 4 * MIB, 0);
    OK(axle_device_sync(f->device, 0));
    for (size_t at = 0; at < 4 * MIB; at += MIB) {
        axle_stream *stream = new_stream(f);
        OK(fill_bytes(stream, memory + at, 3, MIB));
        OK(axle_stream_copy(stream, NULL, seen + at, f->device, memory + at, MIB));
    }
    OK(sync_device(f->device));
    EXPECT_FILLED(NULL, seen, 3, 4 * MIB);
}

TEST(S7, device_sync_waits_for_released_streams)
{
    void *memory = new_memory(f, MIB, 4);
    uint8_t *seen = new_host(f, MIB);
    struct gate *gate = hold(f, f->stream);
    OK(axle_stream_copy(f->stream, NULL, seen, f->device, memory, MIB));
    release(f, f->stream);
    PENDING(axle_device_sync(f->device, 0));
    PENDING(axle_device_sync(f->device, BRIEFLY));
    open_gate(gate);
    OK(sync_device(f->device));
    EXPECT_FILLED(NULL, seen, 4, MIB);
}

TEST(S7, device_sync_waits_only_for_work_queued_so_far)
{
    struct gate *last = hold(f, f->stream);
    struct thread *waiter = new_thread(f, sync_device, f->device);
    /* The device is never idle, so a sync that waited for that would never return. */
    for (int i = 0; i < 1000 && !count_reaches(&waiter->ended, 1, BRIEFLY); i++) {
        struct gate *next = hold(f, new_stream(f));
        open_gate(last);
        last = next;
    }
    EXPECT_EQUAL(count_of(&waiter->ended), 1);
    join(waiter);
}

TEST(S7, device_sync_reports_no_failed_stream)
{
    fail_stream(f, f->stream, AXLE_ERROR_BACKEND);
    OK(sync_device(f->device));
    GIVES(AXLE_ERROR_BACKEND, axle_stream_sync(f->stream, 0));
}

TEST(S7, device_sync_ignores_other_devices)
{
    axle_device *other = other_device(f);
    hold(f, new_stream_on(f, other));
    OK(axle_device_sync(f->device, PATIENTLY));
    PENDING(axle_device_sync(other, 0));
}

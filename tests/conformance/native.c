/* A vendor's handles, its memory, and native commands: V1 and V2. The suite makes no vendor's call,
 * so a second runtime and adopted streams play the foreign code. */
#include "conformance.h"

#define FAILURE AXLE_ERROR_BAD_IMAGE

static axle_native_device native_of(axle_device *device)
{
    axle_native_device native = {.struct_size = sizeof native};
    OK(axle_device_get_native(device, &native));
    return native;
}

static bool is_same(axle_native_device a, axle_native_device b)
{
    return a.ordinal == b.ordinal && a.device == b.device && a.context == b.context;
}

TEST(V1, every_runtime_has_the_same_native_device)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    axle_native_device ours = native_of(f->device);
    axle_native_device theirs = native_of(new_twin(f)->device);
    EXPECT(ours.api && *ours.api);
    EXPECT(ours.ordinal >= 0 || (ours.ordinal == -1 && ours.device));
    EXPECT_TEXT(theirs.api, ours.api);
    EXPECT(is_same(ours, theirs));
}

TEST(V1, peers_are_different_native_devices)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    EXPECT(!is_same(native_of(f->device), native_of(peer_device(f))));
}

TEST(V1, memory_that_foreign_code_allocated_works_as_it_is)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    struct fixture *twin = new_twin(f);
    char *memory = new_memory(twin, 2 * KIB, 0);
    axle_allocation found = {.struct_size = sizeof found};
    GIVES(AXLE_ERROR_NOT_FOUND, axle_memory_lookup(f->device, memory, &found));
    OK(fill_bytes(f->stream, memory, 1, KIB));
    if (runs_kernels(f))
        OK(launch_affine(f->stream, find_kernel(f, "affine"), memory, 2, 0, KIB / 4));
    OK(axle_stream_copy(f->stream, f->device, memory + KIB, f->device, memory, KIB));
    FINISH(f->stream);
    EXPECT_FILLED(twin->device, memory, runs_kernels(f) ? 2 : 1, 2 * KIB);
}

/* What a native command is to do, and how it was called. */
struct command {
    axle_stream *stream;
    axle_device *device;
    void *memory; /* KIB bytes to fill, unless it is NULL */
    uint8_t byte;
    axle_status result;
    struct counter runs;
    pthread_t thread;
    void *handle;
};

static struct command *new_command(struct fixture *f)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    struct command *command = NEW(f, struct command, 1);
    command->stream = f->stream;
    command->device = f->device;
    return command;
}

static axle_status run_command(void *user, void *handle)
{
    struct command *command = user;
    command->thread = pthread_self();
    command->handle = handle;
    count_up(&command->runs);
    if (!command->memory)
        return command->result;
    axle_stream *foreign;
    TRY(axle_stream_adopt(command->device, handle, NULL, &foreign));
    axle_status status = fill_bytes(foreign, command->memory, command->byte, KIB);
    axle_stream_release(foreign);
    return status;
}

static axle_status call_native(void *user)
{
    struct command *command = user;
    return axle_stream_call_native(command->stream, run_command, command);
}

TEST(V1, capability_native_handles_work_or_are_unsupported)
{
    bool present = has_capability(f->device, AXLE_CAPABILITY_NATIVE_HANDLES);
    axle_status expected = present ? AXLE_OK : AXLE_ERROR_UNSUPPORTED;
    axle_native_device native = {.struct_size = sizeof native};
    struct command *command = NEW(f, struct command, 1);
    void *handle = NULL;
    axle_stream *adopted = NULL;
    GIVES(expected, axle_device_get_native(f->device, &native));
    GIVES(expected, axle_stream_call_native(f->stream, run_command, command));
    GIVES(expected, axle_stream_get_native(f->stream, &handle));
    GIVES(expected, axle_stream_adopt(f->device, handle, NULL, &adopted));
    axle_stream_release(adopted);
    EXPECT_EQUAL(count_of(&command->runs), present);
    if (present)
        return;
    EXPECT(!native.api && !handle && !adopted);
    EXPECT(!has_capability(f->device, AXLE_CAPABILITY_FOREIGN_CAPTURE));
    hold(f, f->stream); /* the stream is not shared, so this returns */
}

TEST(V2, native_command_runs_once_on_the_callers_thread_with_the_streams_handle)
{
    struct command *command = new_command(f);
    void *memory = new_memory(f, KIB, 0);
    for (int i = 0; i < 90; i++) {
        if (i % 3 == 1)
            OK(fill_bytes(f->stream, memory, 1, KIB));
        if (i % 3 == 2)
            new_probe(f, f->stream);
        OK(call_native(command));
        EXPECT_EQUAL(count_of(&command->runs), i + 1);
        EXPECT(pthread_equal(command->thread, pthread_self()));
    }
    EXPECT(command->handle == handle_of(f->stream));
}

TEST(V2, native_command_waits_for_held_work)
{
    struct command *command = new_command(f);
    command->memory = new_memory(f, 2 * KIB, 0);
    command->byte = 2;
    struct gate *gate = hold(f, f->stream);
    OK(fill_bytes(f->stream, command->memory, 1, 2 * KIB));
    struct thread *caller = new_thread(f, call_native, command);
    EXPECT(!count_reaches(&command->runs, 1, BRIEFLY));
    PENDING(axle_stream_sync(f->stream, 0)); /* the waiting caller delays no poll */
    open_gate(gate);
    join(caller);
    FINISH(f->stream);
    EXPECT(pthread_equal(command->thread, caller->id));
    EXPECT_FILLED(f->device, command->memory, 2, KIB);
    EXPECT_FILLED(f->device, (char *)command->memory + KIB, 1, KIB);
}

TEST(V2, native_command_waits_for_a_held_event_of_another_vendor)
{
    struct command *command = new_command(f);
    axle_stream *producer = new_stream_on(f, other_device(f));
    struct gate *gate = hold(f, producer);
    OK(axle_stream_wait(f->stream, new_record(f, producer)));
    struct thread *caller = new_thread(f, call_native, command);
    EXPECT(!count_reaches(&command->runs, 1, BRIEFLY));
    open_gate(gate);
    join(caller);
    EXPECT_EQUAL(count_of(&command->runs), 1);
}

TEST(V2, native_work_keeps_its_place_in_the_stream)
{
    const size_t rounds = 40;
    struct command *command = new_command(f);
    command->memory = new_memory(f, LASTING(MIB), 0);
    char *seen = new_memory(f, rounds * KIB, 0);
    for (size_t i = 0; i < rounds; i++) {
        if (i % 2)
            new_probe(f, f->stream);
        OK(fill_bytes(f->stream, command->memory, 0xFF, LASTING(MIB)));
        command->byte = (uint8_t)i;
        OK(call_native(command));
        OK(axle_stream_copy(f->stream, f->device, seen + i * KIB, f->device, command->memory, KIB));
    }
    FINISH(f->stream);
    for (size_t i = 0; i < rounds; i++)
        EXPECT_FILLED(f->device, seen + i * KIB, (uint8_t)i, KIB);
}

TEST(V2, native_command_leaves_the_stream_unshared)
{
    OK(call_native(new_command(f)));
    hold(f, f->stream); /* on a shared stream this would not return */
    PENDING(axle_stream_sync(f->stream, 0));
}

TEST(V2, native_command_waits_only_for_what_was_held_before_it)
{
    struct command *command = new_command(f);
    struct gate *last = hold(f, f->stream);
    struct thread *caller = new_thread(f, call_native, command);
    /* The stream always holds something, so a call that waited for none would never return. */
    for (int i = 0; i < 1000 && !count_reaches(&caller->ended, 1, BRIEFLY); i++) {
        struct gate *next = hold(f, f->stream);
        open_gate(last);
        last = next;
    }
    EXPECT_EQUAL(count_of(&caller->ended), 1);
    join(caller);
}

enum {
    QUEUERS = 6,
    TURNS = 100
};

/* Nothing here is atomic: a stream's host functions and native commands come one at a time. */
struct queuer {
    axle_stream *stream;
    void *memory;
    int *total, steps;
};

static axle_status step_on_host(void *user, axle_status stream_status)
{
    struct queuer *queuer = user;
    ++*queuer->total;
    return queuer->steps++ % 2 == 0 ? stream_status : AXLE_ERROR_INVALID_STATE;
}

static axle_status step_natively(void *user, void *handle)
{
    (void)handle;
    struct queuer *queuer = user;
    ++*queuer->total;
    return queuer->steps++ % 2 == 1 ? AXLE_OK : AXLE_ERROR_INVALID_STATE;
}

static axle_status queue_in_turn(void *user)
{
    struct queuer *queuer = user;
    for (int i = 0; i < TURNS; i++) {
        TRY(axle_stream_call(queuer->stream, step_on_host, queuer));
        TRY(fill_bytes(queuer->stream, queuer->memory, (uint8_t)i, KIB));
        TRY(axle_stream_call_native(queuer->stream, step_natively, queuer));
    }
    return AXLE_OK;
}

static void expect_threads_take_turns(struct fixture *f)
{
    int *total = NEW(f, int, 1);
    struct queuer *queuers = NEW(f, struct queuer, QUEUERS);
    for (int i = 0; i < QUEUERS; i++)
        queuers[i] = (struct queuer){f->stream, new_memory(f, KIB, 0), total, 0};
    run_threads(f, QUEUERS, queue_in_turn, queuers, sizeof *queuers);
    FINISH(f->stream);
    EXPECT_EQUAL(*total, 2 * QUEUERS * TURNS);
    for (int i = 0; i < QUEUERS; i++)
        EXPECT_FILLED(f->device, queuers[i].memory, TURNS - 1, KIB);
}

TEST(V2, many_threads_mix_native_commands_with_others)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    expect_threads_take_turns(f);
}

TEST(V3, many_threads_queue_on_a_shared_stream)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    handle_of(f->stream);
    expect_threads_take_turns(f);
}

TEST(V2, native_commands_result_is_returned_and_does_not_stick)
{
    struct command *command = new_command(f);
    for (axle_status status = AXLE_ERROR_INVALID_ARGUMENT; status <= AXLE_ERROR_BACKEND; status++) {
        command->result = status;
        GIVES(status, call_native(command));
        new_probe(f, f->stream); /* and once behind held work */
        GIVES(status, call_native(command));
        FINISH(f->stream);
    }
    OK(sync_device(f->device));
    expect_device_works(f);
}

static axle_status expect_failure(void *command)
{
    return call_native(command) == FAILURE ? AXLE_OK : AXLE_ERROR_INVALID_STATE;
}

/* Once as the failure is still to come, and once after it. */
TEST(V2, native_command_does_not_run_on_a_failed_stream)
{
    struct command *command = new_command(f);
    struct gate *gate = hold(f, f->stream);
    fail_stream(f, f->stream, FAILURE);
    struct thread *caller = new_thread(f, expect_failure, command);
    EXPECT(!count_reaches(&caller->ended, 1, BRIEFLY));
    open_gate(gate);
    join(caller);
    GIVES(FAILURE, sync_stream(f->stream));
    GIVES(FAILURE, call_native(command));
    EXPECT_EQUAL(count_of(&command->runs), 0);
}

static axle_status call_from_host_function(void *user, axle_status stream_status)
{
    struct command *command = user;
    command->result = call_native(command);
    return stream_status;
}

TEST(V2, native_command_from_its_streams_host_function_would_deadlock)
{
    struct command *command = new_command(f);
    OK(axle_stream_call(f->stream, call_from_host_function, command));
    FINISH(f->stream);
    GIVES(AXLE_ERROR_WOULD_DEADLOCK, command->result);
    EXPECT_EQUAL(count_of(&command->runs), 0);
}

TEST(V2, host_function_may_run_a_native_command_on_another_stream)
{
    struct command *command = new_command(f);
    axle_stream *caller = new_stream(f);
    struct gate *gate = hold(f, f->stream);
    OK(axle_stream_call(caller, call_from_host_function, command));
    PENDING(axle_stream_sync(caller, BRIEFLY));
    open_gate(gate);
    FINISH(caller);
    OK(command->result);
    EXPECT_EQUAL(count_of(&command->runs), 1);
}

struct misuse {
    struct command *command;
    void *memory;
    axle_event *event, *pending;
    struct probe probe;
    axle_status answers[10];
};

static axle_status use_own_stream(void *user, void *handle)
{
    struct misuse *misuse = user;
    axle_stream *stream = misuse->command->stream;
    axle_device *device = misuse->command->device;
    axle_status *answer = misuse->answers;
    *answer++ = fill_bytes(stream, misuse->memory, 2, KIB);
    *answer++ = axle_stream_copy(stream, device, misuse->memory, NULL, misuse, 1);
    *answer++ = axle_stream_free(stream, misuse->memory);
    *answer++ = axle_stream_record(stream, misuse->event);
    *answer++ = axle_stream_wait(stream, misuse->pending);
    *answer++ = axle_stream_call(stream, run_probe, &misuse->probe);
    *answer++ = call_native(misuse->command);
    *answer++ = axle_stream_get_native(stream, &handle);
    *answer++ = sync_stream(stream);
    *answer = sync_device(device);
    return AXLE_OK;
}

TEST(V2, using_the_stream_inside_its_native_command_would_deadlock)
{
    struct misuse *misuse = NEW(f, struct misuse, 1);
    misuse->command = new_command(f);
    misuse->memory = new_memory(f, KIB, 1);
    misuse->event = new_event(f, 0);
    axle_stream *held = new_stream(f);
    hold(f, held);
    misuse->pending = new_record(f, held);
    for (int round = 0; round < 3; round++) { /* idle, behind held work, and shared */
        if (round == 1)
            new_probe(f, f->stream);
        if (round == 2)
            handle_of(f->stream);
        OK(axle_stream_call_native(f->stream, use_own_stream, misuse));
        for (size_t i = 0; i < COUNT_OF(misuse->answers); i++)
            if (misuse->answers[i] != AXLE_ERROR_WOULD_DEADLOCK)
                FAIL_TEST("expected AXLE_ERROR_WOULD_DEADLOCK from call %zu in round %d, got %s", i,
                          round, axle_status_name(misuse->answers[i]));
        FINISH(f->stream);
    }
    EXPECT_EQUAL(count_of(&misuse->probe.runs) + count_of(&misuse->command->runs), 0);
    EXPECT_FILLED(f->device, misuse->memory, 1, KIB);
}

struct blocker {
    axle_stream *stream;
    struct gate *gate;
};

static axle_status pass_gate_natively(void *gate, void *handle)
{
    (void)handle;
    return pass_gate(gate, AXLE_OK);
}

static axle_status block_natively(void *user)
{
    struct blocker *blocker = user;
    return axle_stream_call_native(blocker->stream, pass_gate_natively, blocker->gate);
}

TEST(V2, blocked_native_command_holds_only_its_own_stream)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    struct blocker *blocker = NEW(f, struct blocker, 1);
    *blocker = (struct blocker){new_stream(f), new_gate(f)};
    struct thread *caller = new_thread(f, block_natively, blocker);
    AWAIT(&blocker->gate->reached, 1);
    axle_status polled = axle_stream_sync(blocker->stream, 0);
    EXPECT(polled == AXLE_OK || polled == AXLE_NOT_READY);
    expect_device_works(f);
    open_gate(blocker->gate);
    join(caller);
}

static axle_status release_natively(void *user, void *handle)
{
    (void)handle;
    struct fixture *twin = user;
    release(twin, twin->stream);
    release(twin, twin->runtime);
    return AXLE_OK;
}

TEST(V2, native_command_may_release_its_own_stream_and_runtime)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    struct fixture *twin = new_twin(f);
    void *memory = new_memory(f, KIB, 0);
    new_probe(f, twin->stream);
    OK(fill_bytes(twin->stream, memory, 3, KIB));
    axle_event *filled = new_record(twin, twin->stream);
    OK(axle_stream_call_native(twin->stream, release_natively, twin));
    OK(sync_event(filled));
    EXPECT_FILLED(f->device, memory, 3, KIB);
}

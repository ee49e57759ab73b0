/* Calls that hold their caller because a stream is shared, and the deadlocks that they refuse: V3.
 * A host function on a shared stream holds its caller too, so gates go on other streams. */
#include "conformance.h"
#include "harness/foreign.h"

/* A call for another thread, or a host function, to make. */
struct call {
    axle_stream *stream;
    axle_event *event;
    void *handle;
    axle_status status;
};

static struct call *new_call(struct fixture *f)
{
    require_capability(f, AXLE_CAPABILITY_NATIVE_HANDLES);
    struct call *call = NEW(f, struct call, 1);
    call->stream = f->stream;
    return call;
}

static axle_status take_handle(void *user)
{
    struct call *call = user;
    return axle_stream_get_native(call->stream, &call->handle);
}

static axle_status queue_wait(void *user)
{
    struct call *call = user;
    return axle_stream_wait(call->stream, call->event);
}

static void expect_blocks_until_open(struct fixture *f, axle_status (*body)(void *user),
                                     struct call *call, struct gate *gate)
{
    struct thread *caller = new_thread(f, body, call);
    EXPECT(!count_reaches(&caller->ended, 1, BRIEFLY));
    open_gate(gate);
    join(caller);
}

TEST(V3, taking_the_handle_waits_for_held_work)
{
    struct call *call = new_call(f);
    char *memory = new_memory(f, 2 * KIB, 0);
    struct gate *gate = hold(f, f->stream);
    OK(fill_bytes(f->stream, memory, 1, KIB));
    expect_blocks_until_open(f, take_handle, call, gate);
    axle_stream *foreign = new_adopted(f, call->handle);
    OK(axle_stream_copy(foreign, f->device, memory + KIB, f->device, memory, KIB));
    FINISH(foreign);
    EXPECT_FILLED(f->device, memory, 1, 2 * KIB);
}

static axle_status take_handle_on_host(void *user, axle_status stream_status)
{
    struct call *call = user;
    call->status = take_handle(call);
    return stream_status;
}

TEST(V3, taking_the_handle_in_its_streams_host_function_would_deadlock)
{
    struct call *call = new_call(f);
    OK(axle_stream_call(f->stream, take_handle_on_host, call));
    FINISH(f->stream);
    GIVES(AXLE_ERROR_WOULD_DEADLOCK, call->status);
    EXPECT(!call->handle);
    hold(f, f->stream); /* the stream is not shared, so this returns */
}

TEST(V3, host_function_is_over_before_its_call_returns)
{
    axle_stream *foreign = new_foreigner(f)->stream;
    for (int i = 0; i < 50; i++)
        EXPECT_EQUAL(count_of(&new_probe(f, i % 2 ? f->stream : foreign)->runs), 1);
}

static axle_status note_thread(void *thread, axle_status stream_status)
{
    *(pthread_t *)thread = pthread_self();
    return stream_status;
}

TEST(V3, host_function_on_a_shared_stream_runs_on_a_thread_of_axles)
{
    pthread_t *thread = NEW(f, pthread_t, 1);
    *thread = pthread_self();
    OK(axle_stream_call(new_foreigner(f)->stream, note_thread, thread));
    EXPECT(!pthread_equal(*thread, pthread_self()));
}

struct sequel {
    axle_stream *stream;
    struct probe probe;
};

static axle_status queue_sequel(void *user, axle_status stream_status)
{
    struct sequel *sequel = user;
    TRY(axle_stream_call(sequel->stream, run_probe, &sequel->probe));
    return stream_status;
}

TEST(V3, what_a_host_function_queues_on_its_own_stream_is_not_held_back)
{
    struct sequel *sequel = NEW(f, struct sequel, 1);
    sequel->stream = new_foreigner(f)->stream;
    OK(axle_stream_call(sequel->stream, queue_sequel, sequel));
    EXPECT_EQUAL(count_of(&sequel->probe.runs), 1);
    FINISH(sequel->stream);
}

/* Foreign work that is queued after the wait's call must come after the event. */
static void expect_wait_holds_its_caller(struct fixture *f, axle_device *from)
{
    struct call *call = new_call(f);
    struct fixture *foreigner = new_foreigner(f);
    uint8_t *staged = new_allocation(f, f->device, KIB, AXLE_MEMORY_PINNED);
    void *source = new_copy_on(f, from, memset(new_host(f, KIB), 7, KIB), KIB);
    void *memory = new_memory(f, KIB, 0);
    memset(staged, 0, KIB);
    axle_stream *producer = new_stream_on(f, from);
    struct gate *gate = hold(f, producer);
    OK(axle_stream_copy(producer, NULL, staged, from, source, KIB));
    call->event = new_record(f, producer);
    expect_blocks_until_open(f, queue_wait, call, gate);
    OK(axle_stream_copy(foreigner->stream, foreigner->device, memory, NULL, staged, KIB));
    FINISH(foreigner->stream);
    EXPECT_FILLED(f->device, memory, 7, KIB);
}

TEST(V3, wait_for_another_vendor_is_over_before_its_call_returns)
{
    expect_wait_holds_its_caller(f, other_device(f));
}

TEST(V3, wait_for_a_held_event_reaches_the_driver_before_its_call_returns)
{
    expect_wait_holds_its_caller(f, f->device);
}

static axle_status queue_wait_on_host(void *user, axle_status stream_status)
{
    struct call *call = user;
    call->status = queue_wait(call);
    return stream_status;
}

TEST(V3, making_a_shared_stream_wait_for_a_later_event_would_deadlock)
{
    struct call *call = new_call(f);
    handle_of(f->stream);
    axle_stream *caller = new_stream(f);
    call->event = new_event(f, 0);
    struct gate *gate = hold(f, caller);
    OK(axle_stream_call(caller, queue_wait_on_host, call));
    OK(axle_stream_record(caller, call->event));
    open_gate(gate);
    FINISH(caller);
    GIVES(AXLE_ERROR_WOULD_DEADLOCK, call->status);
    FINISH(f->stream);
}

/* Host functions: S5, and their threads' signals (P1). */
#include "conformance.h"

#include <signal.h>
#include <unistd.h>

/* What a host function is given, and what it found. */
struct errand {
    axle_device *device;
    axle_stream *stream;
    axle_event *event;
    struct probe *probe;
    axle_status forever, timed;
    pthread_t thread;
    sigset_t blocked;
};

static struct errand *new_errand(struct fixture *f)
{
    struct errand *errand = NEW(f, struct errand, 1);
    errand->device = f->device;
    errand->stream = f->stream;
    errand->event = new_event(f, 0);
    errand->probe = NEW(f, struct probe, 1);
    return errand;
}

TEST(S5, host_function_runs_exactly_once)
{
    const int count = 1000;
    struct probe *probes = NEW(f, struct probe, count);
    axle_stream *streams[] = {f->stream, new_stream(f), new_stream(f)};
    for (int i = 0; i < count; i++) {
        OK(axle_stream_call(streams[i % 3], run_probe, &probes[i]));
        if (i % 50 == 0)
            FINISH(streams[i % 3]);
    }
    OK(sync_device(f->device));
    for (int i = 0; i < count; i++) {
        EXPECT_EQUAL(count_of(&probes[i].runs), 1);
        OK(probes[i].told);
    }
}

static axle_status note_thread(void *user, axle_status stream_status)
{
    struct errand *errand = user;
    errand->thread = pthread_self();
    pthread_sigmask(SIG_BLOCK, NULL, &errand->blocked);
    return stream_status;
}

TEST(S5, host_function_never_runs_on_the_callers_thread)
{
    struct errand *errand = new_errand(f);
    void *memory = new_memory(f, KIB, 0);
    for (int i = 0; i < 200; i++) {
        if (i % 2)
            OK(fill_bytes(f->stream, memory, 1, KIB));
        OK(axle_stream_call(f->stream, note_thread, errand));
        FINISH(f->stream);
        EXPECT(!pthread_equal(errand->thread, pthread_self()));
    }
}

TEST(P1, axles_threads_block_asynchronous_signals)
{
    static const int signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGCHLD, SIGWINCH};
    struct errand *errand = new_errand(f);
    OK(axle_stream_call(f->stream, note_thread, errand));
    FINISH(f->stream);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (!sigismember(&errand->blocked, signals[i]))
            FAIL_TEST("expected signal %d to be blocked in a host function", signals[i]);
}

TEST(S5, blocked_host_functions_hold_only_their_own_streams)
{
    int count = 2 * (int)sysconf(_SC_NPROCESSORS_ONLN) + 30;
    struct gate *gate = new_gate(f);
    for (int i = 0; i < count; i++)
        OK(axle_stream_call(new_stream(f), pass_gate, gate));
    AWAIT(&gate->reached, count);
    expect_device_works(f);
    open_gate(gate);
    OK(sync_device(f->device));
}

TEST(S5, blocked_host_function_holds_the_streams_that_wait_for_it)
{
    axle_stream *second = new_stream(f);
    axle_stream *third = new_stream(f);
    void *memory = new_memory(f, KIB, 0);
    struct gate *gate = hold(f, f->stream);
    OK(axle_stream_wait(second, new_record(f, f->stream)));
    OK(axle_stream_wait(third, new_record(f, second)));
    OK(fill_bytes(third, memory, 1, KIB));
    PENDING(axle_stream_sync(third, BRIEFLY));
    EXPECT_FILLED(f->device, memory, 0, KIB);
    open_gate(gate);
    FINISH(third);
    EXPECT_FILLED(f->device, memory, 1, KIB);
}

TEST(S5, blocked_host_function_does_not_hold_earlier_events)
{
    OK(fill_bytes(f->stream, new_memory(f, KIB, 0), 1, KIB));
    struct gate *first = hold(f, f->stream);
    axle_event *between = new_record(f, f->stream);
    hold(f, f->stream);
    axle_stream *waiter = new_stream(f);
    OK(axle_stream_wait(waiter, between));
    open_gate(first);
    OK(axle_event_sync(between, PATIENTLY));
    OK(axle_stream_sync(waiter, PATIENTLY));
    PENDING(axle_stream_sync(f->stream, 0));
}

static axle_status use_a_new_stream(void *user, axle_status stream_status)
{
    struct errand *errand = user;
    axle_stream *stream;
    void *memory;
    TRY(axle_memory_alloc(errand->device, KIB, AXLE_MEMORY_DEVICE, &memory));
    TRY(axle_stream_create(errand->device, NULL, &stream));
    TRY(fill_bytes(stream, memory, 0, KIB));
    TRY(axle_stream_call(stream, run_probe, errand->probe));
    TRY(sync_stream(stream));
    axle_stream_release(stream);
    TRY(axle_memory_copy(NULL, &errand->forever, errand->device, memory, sizeof(axle_status)));
    TRY(axle_memory_free(errand->device, memory));
    return stream_status;
}

TEST(S5, host_function_may_call_axle)
{
    struct errand *errand = new_errand(f);
    errand->forever = -1;
    OK(axle_stream_call(f->stream, use_a_new_stream, errand));
    FINISH(f->stream);
    EXPECT_EQUAL(errand->forever, 0);
    EXPECT_EQUAL(count_of(&errand->probe->runs), 1);
}

static axle_status queue_probe(void *user, axle_status stream_status)
{
    struct errand *errand = user;
    TRY(axle_stream_call(errand->stream, run_probe, errand->probe));
    return count_of(&errand->probe->runs) ? AXLE_ERROR_INVALID_STATE : stream_status;
}

TEST(S5, host_function_may_queue_on_its_own_stream)
{
    struct errand *errand = new_errand(f);
    OK(axle_stream_call(f->stream, queue_probe, errand));
    AWAIT(&errand->probe->runs, 1);
    FINISH(f->stream);
}

static axle_status wait_for_stream(void *stream, axle_status stream_status)
{
    TRY(sync_stream(stream));
    return stream_status;
}

TEST(S5, host_functions_may_sync_other_streams_in_a_long_chain)
{
    struct gate *gate = hold(f, f->stream);
    axle_stream *last = f->stream;
    for (int i = 0; i < 20; i++) {
        axle_stream *next = new_stream(f);
        OK(axle_stream_call(next, wait_for_stream, last));
        last = next;
    }
    PENDING(axle_stream_sync(last, BRIEFLY));
    open_gate(gate);
    FINISH(last);
}

static axle_status try_stream_sync(void *user, axle_status stream_status)
{
    struct errand *errand = user;
    errand->timed = axle_stream_sync(errand->stream, PATIENTLY);
    errand->forever = sync_stream(errand->stream);
    return stream_status;
}

static axle_status try_event_sync(void *user, axle_status stream_status)
{
    struct errand *errand = user;
    errand->timed = axle_event_sync(errand->event, PATIENTLY);
    errand->forever = sync_event(errand->event);
    return stream_status;
}

static axle_status try_device_sync(void *user, axle_status stream_status)
{
    struct errand *errand = user;
    errand->timed = axle_device_sync(errand->device, PATIENTLY);
    errand->forever = sync_device(errand->device);
    return stream_status;
}

/* A refusal inside the function does not fail the stream. */
static void expect_answers(struct fixture *f, const struct errand *errand, axle_status status)
{
    FINISH(f->stream);
    GIVES(status, errand->timed);
    GIVES(status, errand->forever);
}

TEST(S5, syncing_its_own_stream_would_deadlock)
{
    struct errand *errand = new_errand(f);
    OK(axle_stream_call(f->stream, try_stream_sync, errand));
    expect_answers(f, errand, AXLE_ERROR_WOULD_DEADLOCK);
}

TEST(S5, syncing_a_later_event_would_deadlock)
{
    struct errand *errand = new_errand(f);
    struct gate *gate = hold(f, f->stream);
    OK(axle_stream_call(f->stream, try_event_sync, errand));
    OK(axle_stream_record(f->stream, errand->event));
    open_gate(gate);
    expect_answers(f, errand, AXLE_ERROR_WOULD_DEADLOCK);
}

TEST(S5, syncing_its_own_device_would_deadlock)
{
    struct errand *errand = new_errand(f);
    OK(axle_stream_call(f->stream, try_device_sync, errand));
    expect_answers(f, errand, AXLE_ERROR_WOULD_DEADLOCK);
}

TEST(S5, syncing_an_earlier_event_is_fine)
{
    struct errand *errand = new_errand(f);
    errand->timed = errand->forever = AXLE_NOT_READY;
    OK(fill_bytes(f->stream, new_memory(f, MIB, 0), 1, MIB));
    OK(axle_stream_record(f->stream, errand->event));
    OK(axle_stream_call(f->stream, try_event_sync, errand));
    expect_answers(f, errand, AXLE_OK);
}

TEST(S5, syncing_another_streams_event_is_fine)
{
    struct errand *errand = new_errand(f);
    axle_stream *other = new_stream(f);
    struct gate *gate = hold(f, other);
    OK(axle_stream_record(other, errand->event));
    OK(axle_stream_call(f->stream, try_event_sync, errand));
    PENDING(axle_stream_sync(f->stream, BRIEFLY));
    open_gate(gate);
    expect_answers(f, errand, AXLE_OK);
}

TEST(S5, syncing_another_device_is_fine)
{
    struct errand *errand = new_errand(f);
    errand->device = other_device(f);
    struct gate *gate = hold(f, new_stream_on(f, errand->device));
    OK(axle_stream_call(f->stream, try_device_sync, errand));
    PENDING(axle_stream_sync(f->stream, BRIEFLY));
    open_gate(gate);
    expect_answers(f, errand, AXLE_OK);
}

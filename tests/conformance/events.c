/* Events: E1 to E4. */
#include "conformance.h"

#include <sched.h>

TEST(E1, event_completes_when_its_stream_gets_there)
{
    void *memory = new_memory(f, MIB, 8);
    uint8_t *seen = new_host(f, MIB);
    struct gate *gate = hold(f, f->stream);
    OK(axle_stream_copy(f->stream, NULL, seen, f->device, memory, MIB));
    axle_event *event = new_record(f, f->stream);
    PENDING(axle_event_sync(event, 0));
    PENDING(axle_event_sync(event, BRIEFLY));
    open_gate(gate);
    OK(sync_event(event));
    EXPECT_FILLED(NULL, seen, 8, MIB);
    OK(axle_event_sync(event, 0));
}

/* No gate, since the core would then answer for the driver. */
TEST(E1, successful_poll_of_an_event_means_the_writes_are_visible)
{
    void *memory = new_memory(f, MIB, 0);
    uint8_t *seen = new_allocation(f, f->device, MIB, AXLE_MEMORY_PINNED);
    axle_event *event = new_event(f, 0);
    for (uint8_t round = 1; round <= 3; round++) {
        OK(fill_bytes(f->stream, memory, round, MIB));
        OK(axle_stream_copy(f->stream, NULL, seen, f->device, memory, MIB));
        OK(axle_stream_record(f->stream, event));
        while (axle_event_sync(event, 0) == AXLE_NOT_READY)
            sched_yield();
        EXPECT_FILLED(NULL, seen + MIB - 1, round, 1);
        OK(axle_event_sync(event, 0));
    }
}

TEST(E1, later_complete_record_does_not_free_an_earlier_wait)
{
    axle_stream *waiter = new_stream(f);
    struct gate *gate = hold(f, f->stream);
    axle_event *event = new_record(f, f->stream);
    OK(axle_stream_wait(waiter, event));
    OK(axle_stream_record(new_stream(f), event));
    OK(axle_event_sync(event, PATIENTLY));
    PENDING(axle_stream_sync(waiter, BRIEFLY));
    open_gate(gate);
    FINISH(waiter);
}

TEST(E1, later_pending_record_does_not_hold_an_earlier_wait)
{
    axle_stream *waiter = new_stream(f);
    axle_event *event = new_record(f, f->stream);
    struct gate *gate = hold(f, waiter); /* so the wait is reached after the second record */
    OK(axle_stream_wait(waiter, event));
    hold(f, f->stream);
    OK(axle_stream_record(f->stream, event));
    open_gate(gate);
    OK(axle_stream_sync(waiter, PATIENTLY));
    PENDING(axle_event_sync(event, 0));
}

TEST(E1, earlier_record_does_not_complete_a_later_one)
{
    axle_stream *second = new_stream(f);
    struct gate *first_gate = hold(f, f->stream);
    struct gate *second_gate = hold(f, second);
    axle_event *event = new_record(f, f->stream);
    OK(axle_stream_record(second, event));
    open_gate(first_gate);
    FINISH(f->stream);
    PENDING(axle_event_sync(event, BRIEFLY));
    open_gate(second_gate);
    OK(sync_event(event));
}

TEST(E1, recording_again_never_blocks)
{
    struct gate *gate = hold(f, f->stream);
    axle_event *event = new_record(f, f->stream);
    struct thread *waiter = new_thread(f, sync_event, event);
    for (int i = 0; i < 2000; i++)
        OK(axle_stream_record(f->stream, event));
    EXPECT_EQUAL(count_of(&waiter->ended), 0);
    open_gate(gate);
    join(waiter);
    OK(sync_event(event));
}

/* A value goes back and forth between two streams, which reuse one event all the way. */
static void expect_ping_pong(struct fixture *f, axle_device *partner)
{
    const size_t rounds = 200;
    axle_device *devices[] = {f->device, partner};
    axle_stream *streams[] = {f->stream, new_stream_on(f, partner)};
    axle_event *events[] = {new_event(f, 0), NULL};
    events[1] = partner == f->device ? events[0] : new_event_on(f, partner, 0);
    uint8_t *zeros = new_host(f, rounds + 1);
    char *tracks[] = {new_memory(f, rounds + 1, 0), new_copy_on(f, partner, zeros, rounds + 1)};
    OK(fill_bytes(streams[0], tracks[0], 0x77, 1));
    for (size_t i = 0; i < rounds; i++) {
        size_t from = i % 2;
        size_t to = 1 - from;
        OK(axle_stream_record(streams[from], events[from]));
        OK(axle_stream_wait(streams[to], events[from]));
        OK(axle_stream_copy(streams[to], devices[to], tracks[to] + i + 1, devices[from],
                            tracks[from] + i, 1));
    }
    FINISH(f->stream);
    EXPECT_FILLED(f->device, tracks[0] + rounds, 0x77, 1);
}

TEST(E1, one_event_orders_two_streams_again_and_again)
{
    expect_ping_pong(f, f->device);
}

TEST(E1, stream_may_wait_for_its_own_event)
{
    OK(axle_stream_wait(f->stream, new_record(f, f->stream)));
    struct gate *gate = hold(f, f->stream);
    OK(axle_stream_wait(f->stream, new_record(f, f->stream)));
    open_gate(gate);
    OK(axle_stream_sync(f->stream, PATIENTLY));
}

TEST(E2, event_that_was_never_recorded_is_complete)
{
    hold(f, f->stream);
    OK(axle_event_sync(new_event(f, 0), 0));
    OK(sync_event(new_event(f, AXLE_EVENT_TIMING)));
}

TEST(E2, wait_before_the_first_record_holds_nothing)
{
    axle_stream *waiter = new_stream(f);
    axle_event *event = new_event(f, 0);
    struct gate *gate = hold(f, waiter);
    OK(axle_stream_wait(waiter, event));
    hold(f, f->stream);
    OK(axle_stream_record(f->stream, event));
    open_gate(gate);
    OK(axle_stream_sync(waiter, PATIENTLY));
}

TEST(E2, unrecorded_event_holds_no_other_device_either)
{
    axle_device *other = other_device(f);
    axle_stream *theirs = new_stream_on(f, other);
    OK(axle_stream_wait(f->stream, new_event_on(f, other, 0)));
    OK(axle_stream_wait(theirs, new_event(f, 0)));
    OK(axle_stream_sync(f->stream, PATIENTLY));
    OK(axle_stream_sync(theirs, PATIENTLY));
}

TEST(E3, event_tells_its_device_and_flags)
{
    for (uint32_t flags = 0; flags <= AXLE_EVENT_TIMING; flags++) {
        axle_event_info info = {.struct_size = sizeof info};
        OK(axle_event_get_info(new_event(f, flags), &info));
        EXPECT(info.device == f->device);
        EXPECT_EQUAL(info.flags, flags);
    }
}

TEST(E3, event_is_recorded_only_on_its_own_device)
{
    axle_device *other = other_device(f);
    axle_event *ours = new_event(f, 0);
    axle_event *theirs = new_event_on(f, other, 0);
    hold(f, f->stream);
    INVALID(axle_stream_record(f->stream, theirs));
    INVALID(axle_stream_record(new_stream_on(f, other), ours));
    OK(axle_event_sync(theirs, 0));
}

/* Once with the producer held, and once with its work already running. */
static void expect_wait_orders(struct fixture *f, axle_device *from, axle_device *to)
{
    const size_t size = LASTING(4 * MIB);
    axle_stream *producer = new_stream_on(f, from);
    axle_stream *consumer = new_stream_on(f, to);
    char *memory = new_allocation(f, from, size, AXLE_MEMORY_DEVICE);
    uint8_t *seen = new_host(f, KIB);
    for (uint8_t held = 0; held < 2; held++) {
        struct gate *gate = held ? hold(f, producer) : new_gate(f);
        OK(fill_bytes(producer, memory, held + 1, size));
        OK(axle_stream_wait(consumer, new_record(f, producer)));
        OK(axle_stream_copy(consumer, NULL, seen, from, memory + size - KIB, KIB));
        if (held)
            PENDING(axle_stream_sync(consumer, BRIEFLY));
        open_gate(gate);
        FINISH(consumer);
        EXPECT_FILLED(NULL, seen, held + 1, KIB);
    }
}

TEST(E3, wait_orders_two_streams)
{
    expect_wait_orders(f, f->device, f->device);
}

TEST(E3, stream_waits_for_another_device)
{
    expect_wait_orders(f, other_device(f), f->device);
}

TEST(E3, another_device_waits_for_a_stream)
{
    expect_wait_orders(f, f->device, other_device(f));
}

TEST(E3, two_devices_wait_for_each_other_in_turn)
{
    expect_ping_pong(f, other_device(f));
}

TEST(E3, stream_waits_for_a_peer_and_the_peer_for_it)
{
    expect_wait_orders(f, peer_device(f), f->device);
    expect_wait_orders(f, f->device, peer_device(f));
}

TEST(E3, peers_wait_for_each_other_in_turn)
{
    expect_ping_pong(f, peer_device(f));
}

TEST(E3, peers_event_is_neither_recorded_nor_timed_with_ours)
{
    axle_device *peer = peer_device(f);
    axle_event *ours = new_event(f, AXLE_EVENT_TIMING);
    axle_event *theirs = new_event_on(f, peer, AXLE_EVENT_TIMING);
    INVALID(axle_stream_record(f->stream, theirs));
    OK(axle_stream_record(f->stream, ours));
    OK(axle_stream_record(new_stream_on(f, peer), theirs));
    OK(sync_event(ours));
    OK(sync_event(theirs));
    int64_t nanoseconds;
    INVALID(axle_event_elapsed(ours, theirs, &nanoseconds));
}

TEST(E3, many_streams_fork_from_one_event_and_join_again)
{
    const size_t count = 16;
    uint8_t *seen = new_host(f, count * KIB);
    void *source = new_memory(f, KIB, 0);
    char *parts = new_memory(f, count * KIB, 0);
    struct gate *gate = hold(f, f->stream);
    OK(fill_bytes(f->stream, source, 9, KIB));
    axle_event *start = new_record(f, f->stream);
    for (size_t i = 0; i < count; i++) {
        axle_stream *branch = new_stream(f);
        OK(axle_stream_wait(branch, start));
        OK(axle_stream_copy(branch, f->device, parts + i * KIB, f->device, source, KIB));
        OK(axle_stream_wait(f->stream, new_record(f, branch)));
    }
    OK(axle_stream_copy(f->stream, NULL, seen, f->device, parts, count * KIB));
    open_gate(gate);
    FINISH(f->stream);
    EXPECT_FILLED(NULL, seen, 9, count * KIB);
}

static axle_event *new_timestamp(struct fixture *f, axle_stream *stream)
{
    axle_event *event = new_event(f, AXLE_EVENT_TIMING);
    OK(axle_stream_record(stream, event));
    return event;
}

static int64_t elapsed(axle_event *start, axle_event *end)
{
    int64_t nanoseconds;
    OK(axle_event_elapsed(start, end, &nanoseconds));
    return nanoseconds;
}

/* Returns when the host's clock has moved on between the two. */
static axle_event *new_later_timestamp(struct fixture *f, axle_stream *stream, axle_event *earlier)
{
    OK(sync_event(earlier));
    struct gate *gate = hold(f, stream);
    axle_event *later = new_timestamp(f, stream);
    PENDING(axle_event_sync(later, BRIEFLY));
    open_gate(gate);
    OK(sync_event(later));
    return later;
}

TEST(E4, elapsed_time_has_the_sign_of_the_order)
{
    axle_event *start = new_timestamp(f, f->stream);
    axle_event *end = new_later_timestamp(f, f->stream, start);
    EXPECT(elapsed(start, end) > 0);
    EXPECT_EQUAL(elapsed(end, start), -elapsed(start, end));
    EXPECT_EQUAL(elapsed(start, start), 0);
}

TEST(E4, elapsed_time_spans_streams_that_are_gone)
{
    axle_stream *second = new_stream(f);
    axle_event *start = new_timestamp(f, f->stream);
    axle_event *end = new_later_timestamp(f, second, start);
    release(f, f->stream);
    release(f, second);
    EXPECT(elapsed(start, end) > 0);
}

TEST(E4, elapsed_time_follows_the_latest_record)
{
    axle_event *first = new_timestamp(f, f->stream);
    axle_event *second = new_later_timestamp(f, f->stream, first);
    new_later_timestamp(f, f->stream, second);
    OK(axle_stream_record(f->stream, first));
    FINISH(f->stream);
    EXPECT(elapsed(second, first) > 0);
}

TEST(E4, elapsed_time_is_not_ready_until_both_are_complete)
{
    axle_event *start = new_timestamp(f, f->stream);
    OK(sync_event(start));
    struct gate *gate = hold(f, f->stream);
    axle_event *end = new_timestamp(f, f->stream);
    int64_t nanoseconds = -7;
    PENDING(axle_event_elapsed(start, end, &nanoseconds));
    PENDING(axle_event_elapsed(end, start, &nanoseconds));
    EXPECT_EQUAL(nanoseconds, -7);
    open_gate(gate);
    FINISH(f->stream);
    EXPECT(elapsed(start, end) >= 0);
}

TEST(E4, elapsed_time_needs_two_recorded_timing_events)
{
    axle_event *timed = new_timestamp(f, f->stream);
    axle_event *plain = new_record(f, f->stream);
    axle_event *unrecorded = new_event(f, AXLE_EVENT_TIMING);
    FINISH(f->stream);
    int64_t nanoseconds = -7;
    INVALID(axle_event_elapsed(timed, plain, &nanoseconds));
    INVALID(axle_event_elapsed(plain, timed, &nanoseconds));
    GIVES(AXLE_ERROR_INVALID_STATE, axle_event_elapsed(timed, unrecorded, &nanoseconds));
    GIVES(AXLE_ERROR_INVALID_STATE, axle_event_elapsed(unrecorded, timed, &nanoseconds));
    EXPECT_EQUAL(nanoseconds, -7);
}

TEST(E4, elapsed_time_needs_one_device)
{
    axle_device *other = other_device(f);
    axle_event *ours = new_timestamp(f, f->stream);
    axle_event *theirs = new_event_on(f, other, AXLE_EVENT_TIMING);
    OK(axle_stream_record(new_stream_on(f, other), theirs));
    OK(sync_event(ours));
    OK(sync_event(theirs));
    int64_t nanoseconds;
    INVALID(axle_event_elapsed(ours, theirs, &nanoseconds));
}

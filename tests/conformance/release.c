/* Releasing with work in flight: S4. */
#include "conformance.h"

enum {
    HANDLE_COUNT = 5, /* two streams, an event, a runtime and a module */
    ORDER_COUNT = 120
};

/* Work on two streams of a runtime of its own, which uses every kind of handle. */
struct flight {
    struct fixture *twin;
    void *handles[HANDLE_COUNT];
    struct gate *gate;
    struct probe *landed;
    uint32_t *result, expected;
};

static struct flight take_off(struct fixture *f, bool held, bool with_kernel)
{
    struct fixture *twin = new_twin(f);
    axle_module *module = with_kernel ? new_rival(twin) : NULL;
    axle_stream *reader = new_stream(twin);
    void *memory = new_memory(twin, LASTING(MIB), 0);
    struct flight flight = {.twin = twin,
                            .gate = held ? hold(f, twin->stream) : new_gate(f),
                            .result = NEW(f, uint32_t, 1),
                            .expected = module ? RIVAL_MARK : 0x07070707};
    OK(fill_bytes(twin->stream, memory, 7, LASTING(MIB)));
    if (module)
        OK(launch_identify(twin->stream, kernel_of(module, "identify"), memory));
    axle_event *event = new_record(twin, twin->stream);
    OK(axle_stream_wait(reader, event));
    OK(axle_stream_copy(reader, NULL, flight.result, twin->device, memory, sizeof(uint32_t)));
    flight.landed = new_probe(f, reader);
    memcpy(flight.handles, (void *[]){twin->stream, reader, event, twin->runtime, module},
           sizeof flight.handles);
    return flight;
}

static void expect_landing(struct flight *flight)
{
    open_gate(flight->gate);
    AWAIT(&flight->landed->runs, 1);
    OK(flight->landed->told);
    EXPECT_EQUAL(*flight->result, flight->expected);
}

TEST(S4, held_work_survives_every_order_of_release)
{
    for (int order = 0; order < ORDER_COUNT / HANDLE_COUNT; order++) {
        struct flight flight = take_off(f, true, false);
        release_in_order(flight.twin, flight.handles, HANDLE_COUNT - 1, order);
        EXPECT_EQUAL(count_of(&flight.landed->runs), 0);
        expect_landing(&flight);
    }
}

TEST(S4, running_work_survives_every_order_of_release)
{
    for (int order = 0; order < ORDER_COUNT / HANDLE_COUNT; order++) {
        struct flight flight = take_off(f, false, false);
        release_in_order(flight.twin, flight.handles, HANDLE_COUNT - 1, order);
        expect_landing(&flight);
    }
}

/* Loading may mean compiling, so this samples the orders: each handle goes first twice. */
TEST(S4, launches_survive_the_release_of_everything)
{
    for (int i = 0; i < 2 * HANDLE_COUNT; i++) {
        struct flight flight = take_off(f, i % 2, true);
        release_in_order(flight.twin, flight.handles, HANDLE_COUNT, i * 37 % ORDER_COUNT);
        expect_landing(&flight);
    }
}

TEST(S4, released_module_serves_launches_on_several_streams)
{
    axle_module *module = new_rival(f);
    axle_kernel *identify = kernel_of(module, "identify");
    axle_stream *late = new_stream(f);
    void *early_mark = new_memory(f, 4, 0);
    void *late_mark = new_memory(f, 4, 0);
    struct gate *gate = hold(f, late);
    OK(launch_identify(late, identify, late_mark));
    OK(launch_identify(f->stream, identify, early_mark));
    release(f, module);
    FINISH(f->stream);
    EXPECT_WORDS(f->device, early_mark, RIVAL_MARK, 1);
    open_gate(gate);
    FINISH(late);
    EXPECT_WORDS(f->device, late_mark, RIVAL_MARK, 1);
}

TEST(S4, event_outlives_its_stream)
{
    struct gate *gate = hold(f, f->stream);
    axle_event *event = new_record(f, f->stream);
    release(f, f->stream);
    PENDING(axle_event_sync(event, 0));
    open_gate(gate);
    OK(sync_event(event));
    axle_stream *waiter = new_stream(f);
    OK(axle_stream_wait(waiter, event));
    FINISH(waiter);
}

TEST(S4, wait_outlives_its_event)
{
    axle_stream *waiter = new_stream(f);
    struct gate *gate = hold(f, f->stream);
    axle_event *event = new_record(f, f->stream);
    OK(axle_stream_wait(waiter, event));
    release(f, event);
    OK(sync_event(new_record(f, new_stream(f)))); /* may reuse what the first one had */
    PENDING(axle_stream_sync(waiter, BRIEFLY));
    open_gate(gate);
    FINISH(waiter);
}

TEST(S4, stream_keeps_its_device_usable_after_the_runtime_is_released)
{
    struct fixture *twin = new_twin(f);
    release(twin, twin->runtime);
    expect_device_works(twin);
}

TEST(S4, retain_needs_one_more_release)
{
    axle_event *event = new_event(f, 0);
    OK(axle_runtime_retain(f->runtime));
    OK(axle_stream_retain(f->stream));
    OK(axle_event_retain(event));
    axle_runtime_release(f->runtime);
    axle_stream_release(f->stream);
    axle_event_release(event);
    axle_device *device;
    OK(axle_device_find(f->runtime, f->info.name, &device));
    OK(axle_stream_record(f->stream, event));
    OK(sync_event(event));
}

TEST(S4, retained_module_keeps_its_kernels)
{
    axle_module *module = new_rival(f);
    axle_kernel *identify = kernel_of(module, "identify");
    void *mark = new_memory(f, 4, 0);
    OK(axle_module_retain(module));
    axle_module_release(module);
    OK(sync_device(f->device));
    OK(launch_identify(f->stream, identify, mark));
    FINISH(f->stream);
    EXPECT_WORDS(f->device, mark, RIVAL_MARK, 1);
}

static axle_status close_twin(void *user, axle_status stream_status)
{
    struct fixture *twin = user;
    release(twin, twin->stream);
    release(twin, twin->runtime);
    return stream_status;
}

TEST(S4, host_function_may_release_its_own_stream_and_runtime)
{
    struct fixture *twin = new_twin(f);
    void *memory = new_memory(twin, KIB, 6);
    uint8_t *seen = new_host(f, KIB);
    struct gate *gate = hold(f, twin->stream);
    OK(axle_stream_call(twin->stream, close_twin, twin));
    OK(axle_stream_copy(twin->stream, NULL, seen, twin->device, memory, KIB));
    struct probe *last = new_probe(f, twin->stream);
    open_gate(gate);
    AWAIT(&last->runs, 1);
    EXPECT_FILLED(NULL, seen, 6, KIB);
}

TEST(S4, many_short_lived_streams_finish_their_work)
{
    const size_t count = 200;
    void *memory = new_memory(f, 1, 5);
    uint8_t *seen = new_host(f, count);
    for (size_t i = 0; i < count; i++) {
        axle_stream *stream = new_stream(f);
        OK(axle_stream_copy(stream, NULL, &seen[i], f->device, memory, 1));
        release(f, stream);
    }
    OK(sync_device(f->device));
    EXPECT_FILLED(NULL, seen, 5, count);
}

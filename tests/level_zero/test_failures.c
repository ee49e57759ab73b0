/* Calls that fail, and devices that are lost. */
#include "../../backends/level_zero/symbols.h"
#include "fixture.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A walk through the backend, which must end in a failure or in the right result. */
struct tour {
    const axle_image *image; /* may be NULL */
    axle_runtime *runtime;
    axle_device *device;
    axle_stream *streams[2], *alias;
    axle_graph *graph;
    axle_event *events[2];
    axle_module *module;
    int *memory[3]; /* of each kind */
};

static axle_status make_objects(struct tour *t)
{
    axle_device *second; /* so that a device that is skipped shows */
    TRY(axle_device_find(t->runtime, "level_zero:1", &second));
    TRY(axle_device_find(t->runtime, "level_zero:0", &t->device));
    for (uint32_t kind = 0; kind < COUNT(t->memory); kind++)
        TRY(axle_memory_alloc(t->device, 64, kind, (void **)&t->memory[kind]));
    for (int i = 0; i < 2; i++) {
        TRY(axle_stream_create(t->device, NULL, &t->streams[i]));
        TRY(axle_event_create(t->device, AXLE_EVENT_TIMING, &t->events[i]));
    }
    return t->image ? axle_module_load(t->device, t->image, 1, &t->module) : AXLE_OK;
}

static axle_status do_round(struct tour *t, int value)
{
    int *near = t->memory[AXLE_MEMORY_DEVICE], *shared = t->memory[AXLE_MEMORY_SHARED];
    int *pinned = t->memory[AXLE_MEMORY_PINNED];
    axle_stream *first = t->streams[0], *second = t->streams[1];
    axle_region rows = {sizeof rows, .extent = {4, 2, 1}, .src_pitch = {8}};
    axle_kernel *add = NULL;
    int64_t ns;
    if (t->module)
        TRY(axle_module_kernel(t->module, "add", &add));
    TRY(axle_stream_fill(first, near, &value, sizeof value, 64));
    if (add)
        TRY(launch_add(first, add, &near[2], 1));
    TRY(axle_stream_record(first, t->events[0]));
    TRY(axle_stream_wait(second, t->events[0]));
    TRY(axle_stream_copy_strided(second, t->device, shared, t->device, near, &rows));
    TRY(axle_stream_copy(second, NULL, pinned, t->device, shared, 8));
    TRY(axle_stream_record(second, t->events[1]));
    axle_status polled = axle_event_sync(t->events[1], 0);
    TRY(polled == AXLE_NOT_READY ? AXLE_OK : polled);
    TRY(axle_event_sync(t->events[1], AXLE_FOREVER));
    assert_int_equal(pinned[1], value + (add != NULL));
    TRY(axle_event_elapsed(t->events[0], t->events[1], &ns));
    TRY(axle_stream_sync(first, AXLE_FOREVER));
    return axle_stream_sync(second, AXLE_FOREVER);
}

static axle_status do_nothing(void *user, void *list)
{
    return AXLE_OK;
}

/* Leaves a 3 in the first int of the device's memory, by way of a pool, a graph and shared lists.
 */
static axle_status go_further(struct tour *t)
{
    axle_stream *first = t->streams[0];
    int *near = t->memory[AXLE_MEMORY_DEVICE];
    void *block, *list;
    TRY(axle_stream_alloc(first, 64, &block));
    TRY(axle_stream_begin_capture(first, NULL));
    TRY(axle_stream_fill(first, block, &(int){3}, sizeof(int), 64));
    TRY(axle_stream_end_capture(first, &t->graph));
    TRY(axle_stream_replay(first, t->graph));
    TRY(axle_stream_call(first, return_status, NULL));
    TRY(axle_stream_call_native(first, do_nothing, NULL));
    TRY(axle_stream_get_native(first, &list));
    TRY(axle_stream_adopt(t->device, list, NULL, &t->alias));
    TRY(axle_stream_copy(t->alias, t->device, near, t->device, block, sizeof(int)));
    TRY(axle_stream_sync(t->alias, AXLE_FOREVER));
    TRY(axle_stream_free(first, block));
    return axle_stream_sync(first, AXLE_FOREVER);
}

/* A poll that finds the device busy. */
static axle_status poll_in_vain(struct tour *t)
{
    sim->pause();
    axle_status status = axle_stream_fill(t->streams[1], t->memory[AXLE_MEMORY_SHARED], "", 1, 1);
    if (status == AXLE_OK)
        status = axle_stream_record(t->streams[1], t->events[1]);
    if (status == AXLE_OK)
        status = axle_event_sync(t->events[1], 0);
    sim->resume();
    return status == AXLE_NOT_READY ? AXLE_OK : status;
}

static axle_status walk(struct tour *t)
{
    axle_region rows = {sizeof rows, .extent = {4, 2, 1}, .dst_pitch = {8}};
    TRY(make_objects(t));
    TRY(poll_in_vain(t));
    for (int round = 0; round < 3; round++)
        TRY(do_round(t, round));
    TRY(go_further(t));
    int *near = t->memory[AXLE_MEMORY_DEVICE], *pinned = t->memory[AXLE_MEMORY_PINNED];
    TRY(axle_stream_copy_strided(t->streams[1], NULL, pinned, t->device, near, &rows));
    TRY(axle_stream_sync(t->streams[1], AXLE_FOREVER));
    assert_true(pinned[0] == 3 && pinned[2] == 2);
    int value = 0;
    TRY(axle_memory_copy(NULL, &value, t->device, near, sizeof value));
    assert_int_equal(value, 3);
    return AXLE_OK;
}

static char said[8192]; /* the warnings and errors of a tour, and its failure */

static void note(void *user, uint32_t level, const char *message)
{
    strncat(said, message, sizeof said - strlen(said) - 1);
}

static axle_status take_tour(const axle_image *image)
{
    struct tour t = {.image = image};
    axle_runtime_options options = {sizeof options, .log = note};
    said[0] = '\0';
    assert_ok(axle_runtime_create(&options, &t.runtime));
    axle_status status = walk(&t);
    char failure[1024];
    snprintf(failure, sizeof failure, "%s", status ? axle_last_error() : "");
    axle_stream_release(t.alias);
    axle_graph_release(t.graph);
    for (int i = 0; i < 2; i++) {
        axle_stream_release(t.streams[i]);
        axle_event_release(t.events[i]);
    }
    axle_module_release(t.module);
    axle_runtime_release(t.runtime);
    assert_nothing_lives();
    note(NULL, 0, failure);
    return status;
}

static bool is_among(const char *call, const char *list)
{
    const char *found = strstr(list, call);
    return found && found[strlen(call)] == ' ';
}

static bool is_for_kernels(const char *call)
{
    return strstr(call, "Kernel") || strstr(call, "Module");
}

/* Fails the call's first use, then its second, and so on. Returns how many tours failed by it. */
static int fail_each_use(const char *call, const axle_image *image)
{
    int failures = 0;
    for (uint32_t successes = 0;; successes++) {
        uint64_t before = sim->calls(call);
        sim->fail_call(call, successes, 1, ZE_RESULT_ERROR_UNKNOWN);
        axle_status status = take_tour(image);
        sim->fail_call(call, 0, 0, ZE_RESULT_SUCCESS);
        if (sim->calls(call) - before <= successes) {
            assert_ok(status);
            return failures;
        }
        if (status == AXLE_OK)
            continue;
        char words[128];
        snprintf(words, sizeof words, "%s gave ZE_RESULT_ERROR_UNKNOWN (0x7ffffffe)", call);
        assert_contains(said, words);
        assert_int_not_equal(status, AXLE_ERROR_DEVICE_LOST);
        failures++;
    }
}

/* So that a call which the backend gains is made to fail too. */
static void assert_tour_was_complete(bool with_kernels)
{
#define NAME(name) "ze" #name,
    static const char *const names[] = {LEVEL_ZERO_FUNCTIONS(NAME)};
    for (size_t i = 0; i < COUNT(names); i++)
        if (!sim->calls(names[i]) && (with_kernels || !is_for_kernels(names[i])) &&
            !is_among(names[i], "zeMemFree zeModuleBuildLogGetString "))
            fail_msg("the tour never calls %s", names[i]);
}

static void fail_each_call(const axle_image *image)
{
    /* The loader answers the first two itself. Nothing can be done about a failure to destroy. */
    const char *spared = "zeInit zeDriverGet zeMemFree zeMemFreeExt ";
    /* The backend can do without these, or asks again. */
    const char *optional = "zeCommandListHostSynchronize zeContextMakeMemoryResident "
                           "zeDeviceGetStatus zeDriverGetExtensionProperties zeEventQueryStatus "
                           "zeMemGetAllocProperties ";
    assert_ok(take_tour(image));
    assert_tour_was_complete(image);
    const char *calls[64];
    size_t count = 0;
    for (size_t i = 0; (calls[count] = sim->called(i)); i++)
        count += !is_among(calls[count], spared) && !strstr(calls[count], "Destroy") &&
                 (!image || is_for_kernels(calls[count]));
    assert_true(count >= (image ? 7 : 25));
    for (size_t i = 0; i < count; i++)
        if (!fail_each_use(calls[i], image) && !is_among(calls[i], optional))
            fail_msg("no failure of %s was reported", calls[i]);
}

static void each_failing_call_is_named_and_leaks_nothing(void)
{
    fail_each_call(NULL);
}

static void each_failing_kernel_call_is_named_and_leaks_nothing(void)
{
    fail_each_call(spirv_image());
}

static void shortage_is_out_of_memory_and_passes(void)
{
    start();
    void *memory = NULL;
    sim->fail_call("zeContextMakeMemoryResident", 0, ZE_SIM_ALWAYS,
                   ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    assert_fails(axle_memory_alloc(device, 4, AXLE_MEMORY_DEVICE, &memory),
                 AXLE_ERROR_OUT_OF_MEMORY,
                 "zeContextMakeMemoryResident gave ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY");
    sim->fail_call("zeContextMakeMemoryResident", 0, 0, ZE_RESULT_SUCCESS);
    sim->fail_call("zeMemAllocDevice", 0, ZE_SIM_ALWAYS, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    assert_fails(axle_memory_alloc(device, 4, AXLE_MEMORY_DEVICE, &memory),
                 AXLE_ERROR_OUT_OF_MEMORY,
                 "zeMemAllocDevice gave ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY");
    sim->fail_call("zeMemAllocDevice", 0, 0, ZE_RESULT_SUCCESS);
    memory = new_memory(AXLE_MEMORY_DEVICE, 4);
    fill_int(stream, memory, 42);
    assert_int_equal(read_int(memory), 42);
    finish();
}

/* The driver keeps the memory, as it does all that it refuses to destroy. */
static void failing_free_is_named(void)
{
    start();
    const char *call = api == 1 ? "zeMemFree" : "zeMemFreeExt";
    for (uint32_t kind = 0; kind <= AXLE_MEMORY_SHARED; kind++) {
        void *memory = new_memory(kind, 4);
        sim->fail_call(call, 0, 1, ZE_RESULT_ERROR_UNKNOWN);
        assert_fails(axle_memory_free(device, memory), AXLE_ERROR_BACKEND, call);
        assert_ze(ZE(MemFree)(native.context, memory));
    }
    finish();
}

static atomic_int main_thread;

static void *lose_when_asleep(void *unused)
{
    await_sleep(&main_thread);
    sim->lose_device(0);
    return NULL;
}

static void lost_device_ends_waits_and_spares_the_other(void)
{
    start();
    void *memory = new_memory(AXLE_MEMORY_DEVICE, sizeof(int));
    sim->pause();
    fill_int(stream, memory, 1);
    axle_event *event = recorded_event(stream);
    pthread_t thread;
    main_thread = gettid();
    assert_int_equal(pthread_create(&thread, NULL, lose_when_asleep, NULL), 0);
    assert_fails(axle_stream_sync(stream, AXLE_FOREVER), AXLE_ERROR_DEVICE_LOST,
                 "ZE_RESULT_ERROR_DEVICE_LOST");
    pthread_join(thread, NULL);
    sim->resume();
    assert_status(axle_event_sync(event, 0), AXLE_ERROR_DEVICE_LOST);
    assert_status(axle_device_sync(device, AXLE_FOREVER), AXLE_ERROR_DEVICE_LOST);
    assert_status(axle_memory_alloc(device, 4, AXLE_MEMORY_DEVICE, &memory),
                  AXLE_ERROR_DEVICE_LOST);
    axle_event_release(event);
    axle_stream_release(stream);

    device = device_named(runtime, "level_zero:1");
    stream = new_stream(device, 0);
    memory = new_memory(AXLE_MEMORY_DEVICE, sizeof(int));
    fill_int(stream, memory, 42);
    assert_int_equal(read_int(memory), 42);
    finish();
}

static void device_lost_under_a_released_stream_leaks_nothing(void)
{
    start();
    sim->pause();
    fill_int(stream, new_memory(AXLE_MEMORY_DEVICE, sizeof(int)), 1);
    axle_stream_release(stream);
    axle_runtime_release(runtime);
    assert_int_not_equal(sim->live(ZE_SIM_LISTS), 0);
    sim->lose_device(0);
    assert_nothing_lives();
}

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_EACH(each_failing_call_is_named_and_leaks_nothing),
        TEST(each_failing_kernel_call_is_named_and_leaks_nothing, 4),
        TEST_EACH(failing_free_is_named),
        TEST(shortage_is_out_of_memory_and_passes, 4),
        TEST_EACH(lost_device_ends_waits_and_spares_the_other),
        TEST_EACH(device_lost_under_a_released_stream_leaks_nothing),
    };
    return run_each(tests, COUNT(tests), argc, argv);
}

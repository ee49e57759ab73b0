/* Seeded random programs over every kind of stream, from several threads at once.
 *
 * Each thread passes a counter from stream to stream, ordered only by events. Every step checks
 * that it sees the step before, while polls, timed waits and releases go on around it. */
#include "cpu_support.h"
#include "mock.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    THREADS = 4,
    STEPS = 4000,
    DEVICES = 4,
    STREAMS = 8
};

static struct cpu cpu;
static axle_device *devices[DEVICES];
static axle_stream *common[DEVICES]; /* all threads queue on these too */

struct step {
    struct program *program;
    int expected;
};

struct program {
    unsigned seed;
    axle_stream *streams[STREAMS]; /* stream i is of device i % DEVICES */
    axle_event *events[DEVICES];
    void *cells[DEVICES];
    int counter, wrong;
    struct step steps[STEPS];
};

static axle_status count_on_host(void *user, axle_status stream_status)
{
    const struct step *step = user;
    step->program->wrong += step->program->counter++ != step->expected;
    return AXLE_OK;
}

static axle_status count_in_last_group(const axle_cpu_group *group, void *user)
{
    return group->id[0] == group->grid[0] - 1 ? count_on_host(user, AXLE_OK) : AXLE_OK;
}

static unsigned pick(struct program *program, unsigned count)
{
    return (unsigned)rand_r(&program->seed) % count;
}

/* The counter goes to one device, on to another and back, and is cleared on the host meanwhile. */
static void send_round(struct program *program, axle_stream *stream)
{
    unsigned a = pick(program, DEVICES);
    unsigned b = (a + 1 + pick(program, DEVICES - 1)) % DEVICES;
    void **cells = program->cells;
    static const int cleared = -1;
    assert_ok(axle_stream_copy(stream, devices[a], cells[a], NULL, &program->counter, sizeof(int)));
    assert_ok(axle_stream_copy(stream, NULL, &program->counter, NULL, &cleared, sizeof(int)));
    assert_ok(axle_stream_copy(stream, devices[b], cells[b], devices[a], cells[a], sizeof(int)));
    assert_ok(axle_stream_copy(stream, NULL, &program->counter, devices[b], cells[b], sizeof(int)));
}

static void disturb(struct program *program, unsigned slot, axle_stream *stream)
{
    static const uint64_t timeouts[] = {0, 0, 20000, AXLE_FOREVER};
    uint64_t timeout = timeouts[pick(program, COUNT(timeouts))];
    axle_status status = AXLE_OK;
    void *memory;
    switch (pick(program, 24)) {
    case 0:
        status = axle_stream_sync(stream, timeout);
        break;
    case 1:
        status = axle_event_sync(program->events[pick(program, DEVICES)], timeout);
        break;
    case 2:
        status = axle_device_sync(devices[slot % DEVICES], timeout);
        break;
    case 3:
        axle_stream_release(program->streams[slot]);
        program->streams[slot] = new_stream(devices[slot % DEVICES], (int)pick(program, 3) - 1);
        break;
    case 4:
        assert_ok(axle_stream_alloc(stream, 256, &memory));
        assert_ok(axle_stream_fill(stream, memory, "ab", 2, 256));
        assert_ok(axle_stream_free(stream, memory));
        break;
    default:
        break;
    }
    assert_true(status == AXLE_OK || status == AXLE_NOT_READY);
}

static void *run_program(void *user)
{
    struct program *program = user;
    axle_event *last = program->events[0];
    for (int i = 0; i < STEPS; i++) {
        unsigned slot = pick(program, STREAMS);
        unsigned device = slot % DEVICES;
        axle_stream *stream = pick(program, 4) ? program->streams[slot] : common[device];
        program->steps[i] = (struct step){program, i};
        assert_ok(axle_stream_wait(stream, last));
        if (pick(program, 3) == 0)
            send_round(program, stream);
        if (device == 0 && pick(program, 4))
            visit(&cpu, stream, grid_of(1 + pick(program, 9)), count_in_last_group,
                  &program->steps[i]);
        else
            assert_ok(axle_stream_call(stream, count_on_host, &program->steps[i]));
        last = program->events[device];
        assert_ok(axle_stream_record(stream, last));
        disturb(program, slot, stream);
    }
    assert_ok(axle_event_sync(last, AXLE_FOREVER));
    return NULL;
}

static void start_program(struct program *program, unsigned seed, pthread_t *out)
{
    program->seed = seed;
    for (int i = 0; i < STREAMS; i++)
        program->streams[i] = new_stream(devices[i % DEVICES], 0);
    for (int i = 0; i < DEVICES; i++) {
        assert_ok(
            axle_event_create(devices[i], seed % 2 ? AXLE_EVENT_TIMING : 0, &program->events[i]));
        assert_ok(
            axle_memory_alloc(devices[i], sizeof(int), AXLE_MEMORY_DEVICE, &program->cells[i]));
    }
    pthread_create(out, NULL, run_program, program);
}

static void run_programs(void **state)
{
    cpu = cpu_open(*state);
    assert_ok(axle_backend_register(cpu.runtime, axle_backend_entry, NULL));
    assert_ok(axle_backend_load(cpu.runtime, MINIMAL_PLUGIN, NULL));
    const char *names[DEVICES] = {"cpu", "mock:0", "mock:1", "minimal"};
    for (int i = 0; i < DEVICES; i++) {
        devices[i] = device_named(cpu.runtime, names[i]);
        common[i] = new_stream(devices[i], 0);
    }

    static unsigned seed;
    struct program *programs = calloc(THREADS, sizeof *programs);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        start_program(&programs[i], ++seed, &threads[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(programs[i].counter, STEPS);
        assert_int_equal(programs[i].wrong, 0);
        for (int j = 0; j < STREAMS; j++)
            axle_stream_release(programs[i].streams[j]);
        for (int j = 0; j < DEVICES; j++)
            axle_event_release(programs[i].events[j]);
    }
    for (int i = 0; i < DEVICES; i++)
        axle_stream_release(common[i]);
    cpu_close(&cpu);
    mock_reset();
    free(programs);
}

int main(void)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* checks fail on other threads too */
    const struct CMUnitTest tests[] = {
        {"with_one_thread", run_programs, NULL, NULL, "1"},
        {"with_a_thread_for_each_core", run_programs, NULL, NULL, "0"},
        {"with_more_threads_than_cores", run_programs, NULL, NULL, "12"},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "worker.h"

#include "program_kernels.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WORDS = 16,
    BYTES = WORDS * sizeof(uint32_t),
    STEPS_IN_A_ROUND = 20000,
    STEPS_BETWEEN_SYNCS = 500
};

struct round {
    struct worker *worker;
    axle_module *module;
    axle_kernel *kernel;
    axle_stream *stream, *other;
    axle_event *event;
    axle_graph *graph;
    uint32_t *sum, *zeros;
    uint32_t expected; /* each word of the sum */
    uint32_t calls_queued, calls_run;
};

static void must(axle_status status)
{
    if (status == AXLE_OK)
        return;
    fprintf(stderr, "soak: %s: %s\n", axle_status_name(status), axle_last_error());
    _Exit(1);
}

static uint32_t random_below(struct worker *worker, uint32_t bound)
{
    worker->random_state = worker->random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(worker->random_state >> 33) % bound;
}

/* sum = 3 * sum + 1 */
static void launch(const struct round *r)
{
    uint32_t one = 1;
    int32_t count = WORDS;
    axle_arg args[] = {AXLE_ARG_OUT(r->sum), AXLE_ARG_IN(r->zeros), AXLE_ARG(one), AXLE_ARG(count)};
    axle_launch shape = {sizeof shape, .grid = {2, 1, 1}, .block = {WORDS / 2, 1, 1}};
    must(axle_stream_launch(r->stream, r->kernel, &shape, args, 4));
}

static axle_status count_call(void *round, axle_status stream_status)
{
    ((struct round *)round)->calls_run++;
    return stream_status;
}

static void begin(struct round *r)
{
    axle_device *device = r->worker->device;
    must(axle_module_load(device, program_kernels_images, program_kernels_image_count, &r->module));
    must(axle_module_kernel(r->module, "mix_in", &r->kernel));
    must(axle_stream_create(device, NULL, &r->stream));
    must(axle_stream_create(device, NULL, &r->other));
    must(axle_event_create(device, AXLE_EVENT_TIMING, &r->event));
    must(axle_memory_alloc(device, BYTES, AXLE_MEMORY_DEVICE, (void **)&r->zeros));
    must(axle_stream_alloc(r->stream, BYTES, (void **)&r->sum));
    must(axle_stream_fill(r->stream, r->zeros, "", 1, BYTES));
    must(axle_stream_fill(r->stream, r->sum, "", 1, BYTES));
    must(axle_stream_begin_capture(r->stream, NULL));
    launch(r);
    must(axle_stream_end_capture(r->stream, &r->graph));
}

static void move_through_the_pool(struct round *r)
{
    axle_device *device = r->worker->device;
    uint32_t *next;
    must(axle_stream_alloc(r->stream, BYTES << random_below(r->worker, 14), (void **)&next));
    must(axle_stream_copy(r->stream, device, next, device, r->zeros, BYTES));
    must(axle_stream_copy(r->stream, device, r->zeros, device, next, BYTES));
    must(axle_stream_free(r->stream, next));
}

static void change_streams(struct round *r)
{
    axle_stream *next = r->other;
    must(axle_stream_record(r->stream, r->event));
    must(axle_stream_wait(next, r->event));
    r->other = r->stream;
    r->stream = next;
}

/* Gives the number of commands. */
static unsigned take_step(struct round *r)
{
    unsigned choice = random_below(r->worker, 100);
    if (choice < 60) {
        if (choice < 50)
            launch(r);
        else
            must(axle_stream_replay(r->stream, r->graph));
        r->expected = 3 * r->expected + 1;
    } else if (choice < 75) {
        must(axle_stream_fill(r->stream, r->zeros, "", 1, BYTES));
    } else if (choice < 90) {
        move_through_the_pool(r);
        return 4;
    } else if (choice < 96) {
        change_streams(r);
        return 2;
    } else if (choice < 98) {
        must(axle_stream_record(r->stream, r->worker->own));
        must(axle_stream_wait(r->stream, r->worker->neighbours));
        return 2;
    } else {
        must(axle_stream_call(r->stream, count_call, r));
        r->calls_queued++;
    }
    return 1;
}

static void end(struct round *r)
{
    uint32_t sum[WORDS];
    must(axle_stream_copy(r->stream, NULL, sum, r->worker->device, r->sum, BYTES));
    must(axle_stream_free(r->stream, r->sum));
    must(axle_stream_free(r->stream, r->zeros));
    axle_graph_release(r->graph);
    axle_module_release(r->module);
    axle_event_release(r->event);
    axle_stream_release(r->other);
    must(axle_stream_sync(r->stream, AXLE_FOREVER));
    axle_stream_release(r->stream);
    if (sum[0] != r->expected || sum[WORDS - 1] != r->expected || r->calls_run != r->calls_queued)
        must(axle_fail(AXLE_ERROR_INVALID_STATE, "a round has a wrong result"));
}

void *worker_run(void *pointer)
{
    struct worker *worker = pointer;
    while (worker->command_count < worker->goal) {
        struct round r = {.worker = worker};
        begin(&r);
        for (int i = 1; i <= STEPS_IN_A_ROUND && worker->command_count < worker->goal; i++) {
            worker->command_count += take_step(&r);
            if (i % STEPS_BETWEEN_SYNCS == 0)
                must(
                    axle_stream_sync(r.stream, random_below(worker, 2) ? AXLE_FOREVER : INT64_MAX));
        }
        end(&r);
    }
    return NULL;
}

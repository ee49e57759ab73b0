#include "errand.h"

#include "mock.h"
#include "program_kernels.h"
#include "support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    WORDS = 64,
    SECONDS_FOR_AN_ERRAND = 60
};

#define BYTES (WORDS * sizeof(uint32_t))
#define LARGE ((size_t)3 << 20)

struct errand {
    const char *device_name;
    axle_runtime_options options;
    bool retries;
    struct outcome outcome;

    axle_runtime *runtime;
    axle_device *device, *other;
    axle_stream *first, *second, *far;
    axle_event *start, *end, *plain, *far_event;
    axle_module *module;
    axle_kernel *kernel;
    axle_pool *pool;
    axle_graph *graph;
    uint32_t *a, *b, *pinned, *far_memory;
    uint32_t input[WORDS], output[WORDS];
    atomic_int calls; /* of host functions: those queued, less those that have run */
};

static bool complain(struct errand *e, const char *complaint)
{
    if (!e->outcome.complaint) {
        e->outcome.complaint = complaint;
        snprintf(e->outcome.words, sizeof e->outcome.words, "%s", axle_last_error());
    }
    return false;
}

/* True if the call should be made again. A backend that could not start is one that was not found,
 * and says why. */
static bool take_refusal(struct errand *e, axle_status status, const char *call)
{
    bool fits = status == AXLE_ERROR_OUT_OF_HOST_MEMORY || status == AXLE_ERROR_OUT_OF_MEMORY ||
                (status == AXLE_ERROR_NOT_FOUND && strstr(call, "axle_device_find"));
    return fits && *axle_last_error() ? e->retries : complain(e, call);
}

/* A refusal leaves nothing behind, so the same call works the second time (P7). */
#define DO(call)                                                    \
    do {                                                            \
        axle_status status_ = (call);                               \
        if (status_ != AXLE_OK && !take_refusal(e, status_, #call)) \
            return false;                                           \
        if (status_ != AXLE_OK && (call) != AXLE_OK)                \
            return complain(e, "the second " #call);                \
    } while (0)

/* For a call whose failure may last: that of a backend's start, a stream or a capture. */
#define DO_ONCE(call)                        \
    do {                                     \
        axle_status status_ = (call);        \
        if (status_ != AXLE_OK) {            \
            take_refusal(e, status_, #call); \
            return false;                    \
        }                                    \
    } while (0)

static bool set_up(struct errand *e)
{
    axle_stream_options named = {sizeof named, .label = "first"};
    axle_pool_options plain = {sizeof plain, .flags = AXLE_POOL_PLAIN_MEMORY};
    DO(axle_runtime_create(&e->options, &e->runtime));
    DO(axle_backend_register(e->runtime, axle_backend_entry, NULL));
    DO_ONCE(axle_device_find(e->runtime, "mock:1", &e->other));
    DO_ONCE(axle_device_find(e->runtime, e->device_name, &e->device));
    DO(axle_stream_create(e->device, &named, &e->first));
    DO(axle_stream_create(e->device, NULL, &e->second));
    DO(axle_stream_create(e->other, NULL, &e->far));
    DO(axle_event_create(e->device, AXLE_EVENT_TIMING, &e->start));
    DO(axle_event_create(e->device, AXLE_EVENT_TIMING, &e->end));
    DO(axle_event_create(e->device, 0, &e->plain));
    DO(axle_event_create(e->other, 0, &e->far_event));
    DO(axle_pool_create(e->device, &plain, &e->pool));
    DO(axle_module_load(e->device, program_kernels_images, program_kernels_image_count,
                        &e->module));
    DO(axle_module_kernel(e->module, "mix_in", &e->kernel));
    DO(axle_memory_alloc(e->device, BYTES, AXLE_MEMORY_DEVICE, (void **)&e->a));
    DO(axle_memory_alloc(e->device, BYTES, AXLE_MEMORY_PINNED, (void **)&e->pinned));
    DO(axle_memory_alloc(e->other, BYTES, AXLE_MEMORY_DEVICE, (void **)&e->far_memory));
    DO(axle_memory_register(e->device, e->input, BYTES));
    for (uint32_t i = 0; i < WORDS; i++)
        e->input[i] = i;
    DO(axle_memory_copy(e->device, e->a, NULL, e->input, BYTES));
    DO(axle_memory_unregister(e->device, e->input));
    return true;
}

/* b = 3 * b + src + value */
static axle_status mix(const struct errand *e, axle_stream *stream, void *src, uint32_t value)
{
    int32_t count = WORDS;
    axle_arg args[] = {AXLE_ARG_OUT(e->b), AXLE_ARG_IN(src), AXLE_ARG(value), AXLE_ARG(count)};
    axle_launch launch = {sizeof launch, .grid = {2, 1, 1}, .block = {WORDS / 2, 1, 1}};
    return axle_stream_launch(stream, e->kernel, &launch, args, 4);
}

static axle_status count_call(void *errand, axle_status stream_status)
{
    ((struct errand *)errand)->calls--;
    return stream_status;
}

static axle_status call(struct errand *e, axle_stream *stream)
{
    axle_status status = axle_stream_call(stream, count_call, e);
    e->calls += status == AXLE_OK;
    return status;
}

/* Leaves b = i + 4, with first behind all of it. */
static bool use_streams(struct errand *e)
{
    void *large;
    void *small;
    DO(axle_stream_record(e->first, e->start));
    DO(axle_stream_alloc(e->first, BYTES, (void **)&e->b));
    DO(axle_stream_fill(e->first, e->b, &(uint32_t){1}, sizeof(uint32_t), BYTES));
    DO(call(e, e->first));
    DO(axle_stream_record(e->first, e->plain));
    DO(axle_stream_wait(e->second, e->plain));
    DO(mix(e, e->second, e->a, 1));
    DO(axle_stream_alloc(e->second, LARGE, &large));
    DO(axle_stream_alloc_from(e->second, e->pool, BYTES, &small));
    DO(axle_stream_use(e->first, e->device, small));
    DO(axle_stream_free(e->second, small));
    DO(axle_stream_record(e->second, e->plain));
    DO(axle_stream_wait(e->first, e->plain));
    DO(axle_stream_free(e->first, large));
    return true;
}

static axle_status do_nothing(void *user, axle_status stream_status)
{
    return stream_status;
}

/* Leaves b = 3 * (3 * (i + 4) + i + 2) + i + 5. */
static bool use_graph(struct errand *e)
{
    void *scratch;
    uint32_t value = 5;
    size_t length;
    DO(axle_stream_begin_capture(e->first, NULL));
    DO(axle_stream_alloc(e->first, BYTES, &scratch));
    DO(axle_stream_copy(e->first, e->device, scratch, e->device, e->a, BYTES));
    DO(axle_stream_record(e->first, e->plain));
    DO_ONCE(axle_stream_wait(e->second, e->plain));
    DO(mix(e, e->second, scratch, 2));
    DO(axle_stream_record(e->second, e->plain));
    DO(axle_stream_wait(e->first, e->plain));
    DO(axle_stream_call(e->first, do_nothing, NULL));
    DO(axle_stream_free(e->first, scratch));
    DO_ONCE(axle_stream_end_capture(e->first, &e->graph));
    DO(axle_stream_replay(e->first, e->graph));
    DO(axle_graph_set_arg(e->graph, 0, 2, &(axle_arg)AXLE_ARG(value)));
    DO(axle_stream_replay(e->second, e->graph));
    DO(axle_graph_write_dot(e->graph, NULL, 0, &length));
    return true;
}

static bool bring_home(struct errand *e)
{
    axle_region halves = {sizeof halves, .extent = {BYTES / 4, 2, 1}, .dst_pitch = {BYTES / 2},
                          .src_pitch = {BYTES / 2}};
    int64_t elapsed;
    DO(axle_stream_record(e->second, e->end));
    DO(axle_stream_wait(e->far, e->end));
    DO(axle_stream_copy(e->far, e->other, e->far_memory, e->device, e->b, BYTES));
    DO(axle_stream_record(e->far, e->far_event));
    DO(axle_stream_wait(e->first, e->far_event));
    for (size_t at = 0; at <= WORDS / 4; at += WORDS / 4)
        DO(axle_stream_copy_strided(e->first, NULL, e->pinned + at, e->other, e->far_memory + at,
                                    &halves));
    DO(axle_stream_free(e->first, e->a));
    DO(axle_stream_free(e->first, e->b));
    DO(call(e, e->first));
    DO_ONCE(axle_event_sync(e->far_event, UINT64_C(60000000000)));
    DO_ONCE(axle_stream_sync(e->first, AXLE_FOREVER));
    DO_ONCE(axle_event_elapsed(e->start, e->end, &elapsed));
    DO(axle_device_sync(e->device, AXLE_FOREVER));
    DO(axle_pool_trim(e->pool, 0));
    memcpy(e->output, e->pinned, BYTES);
    DO(axle_memory_free(e->device, e->pinned));
    DO(axle_memory_free(e->other, e->far_memory));
    return true;
}

static bool run(struct errand *e)
{
    if (!set_up(e) || !use_streams(e) || !use_graph(e) || !bring_home(e))
        return false;
    for (uint32_t i = 0; i < WORDS; i++)
        if (e->output[i] != 3 * (3 * (i + 4) + i + 2) + i + 5)
            return complain(e, "the result");
    return true;
}

/* Without waiting. The runtime frees what memory is left. */
static void release(struct errand *e)
{
    axle_graph_release(e->graph);
    axle_pool_release(e->pool);
    axle_module_release(e->module);
    axle_event_release(e->start);
    axle_event_release(e->end);
    axle_event_release(e->plain);
    axle_event_release(e->far_event);
    axle_stream_release(e->first);
    axle_stream_release(e->second);
    axle_stream_release(e->far);
    axle_runtime_release(e->runtime);
}

static void ignore(void *user, uint32_t level, const char *message)
{
}

struct outcome errand_run(const char *device, axle_runtime_options options, bool retries)
{
    options.struct_size = sizeof options;
    options.log = ignore;
    struct errand errand = {device, options, .retries = retries};
    alarm(SECONDS_FOR_AN_ERRAND);
    errand.outcome.finished = run(&errand);
    release(&errand);
    mock_reset(); /* which waits for the runtime's end */
    alarm(0);
    if (errand.calls)
        complain(&errand, "the number of host functions that ran");
    return errand.outcome;
}

void assert_coped(struct outcome outcome, const char *refused, int granted)
{
    if (outcome.complaint)
        fail_msg("with %s refused after %d requests, %s went wrong: %s",
                 refused ? refused : "nothing", granted, outcome.complaint, outcome.words);
    assert_true(outcome.finished || refused);
}

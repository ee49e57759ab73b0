/* The checker when each of a program's calls of malloc fails in turn, and how much it keeps. */
#include "fixture.h"

#include "../conformance/harness/sanitizers.h"

#include <malloc.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
 */
#if UNDER_ASAN
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif
void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *old, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
 */

/* A sanitizer calls these before it is ready to watch them. */
#define REPLACEMENT __attribute__((visibility("default"), no_sanitize("address", "undefined")))
#define FAILS() (exhausted || (calls_left && --calls_left == 0))

static _Thread_local int calls_left;
static _Thread_local bool exhausted;

REPLACEMENT void *malloc(size_t size)
{
    return FAILS() ? NULL : REAL(malloc)(size);
}

REPLACEMENT void *calloc(size_t nmemb, size_t size)
{
    return FAILS() ? NULL : REAL(calloc)(nmemb, size);
}

REPLACEMENT void *realloc(void *ptr, size_t size)
{
    return FAILS() ? NULL : REAL(realloc)(ptr, size);
}

#define TRY(call)                     \
    do {                              \
        axle_status status_ = (call); \
        if (status_ != AXLE_OK)       \
            return status_;           \
    } while (0)

struct things {
    axle_stream *stream;
    axle_event *event;
    void *block, *pinned;
};

static axle_status order(axle_stream *stream, axle_stream *leader, axle_event *event)
{
    TRY(axle_stream_record(leader, event));
    return axle_stream_wait(stream, event);
}

static axle_status use_a_graph(const struct things *things)
{
    TRY(axle_stream_begin_capture(the.a, NULL));
    TRY(order(the.a, things->stream, things->event));
    TRY(order(the.b, the.a, things->event));
    TRY(launch(the.a, the.x, NULL));
    TRY(launch(the.b, things->block, NULL));
    TRY(order(the.a, the.b, things->event));
    TRY(axle_stream_end_capture(the.a, &the.graph));
    TRY(axle_graph_set_arg(the.graph, 0, 0, &(axle_arg)AXLE_ARG_OUT(the.y)));
    return axle_stream_replay(the.b, the.graph);
}

static axle_status run_program(struct things *things)
{
    TRY(axle_stream_create(the.device, NULL, &things->stream));
    TRY(axle_event_create(the.device, 0, &things->event));
    TRY(axle_memory_alloc(the.device, BYTES, AXLE_MEMORY_PINNED, &things->pinned));
    TRY(axle_stream_alloc(things->stream, BYTES, &things->block));
    TRY(axle_memory_mark_part(the.device, the.x, 256));
    TRY(fill(things->stream, things->block, BYTES));
    TRY(fill(things->stream, (char *)things->block + 8, 8));
    TRY(use_a_graph(things));
    TRY(axle_stream_use(the.b, the.device, things->block));
    TRY(axle_stream_free(things->stream, things->block));
    things->block = NULL;
    TRY(axle_device_sync(the.device, AXLE_FOREVER));
    return axle_memory_copy(NULL, things->pinned, the.device, the.y, BYTES);
}

static void give_back(const struct things *things)
{
    axle_stream_end_capture(the.a, &the.graph);
    assert_ok(axle_device_sync(the.device, AXLE_FOREVER));
    assert_ok(axle_memory_free(the.device, things->block));
    assert_ok(axle_memory_free(the.device, things->pinned));
    axle_event_release(things->event);
    axle_stream_release(things->stream);
}

static void checker_gives_up_and_lets_the_program_run(void **state)
{
    int times_given_up = 0;
    for (int call = 1, unused = 0; !unused; call++) {
        struct things things = {0};
        open_fixture(AXLE_RUNTIME_CHECK);
        assert_ok(launch(the.a, NULL, NULL));
        calls_left = call;
        axle_status status = run_program(&things);
        unused = calls_left;
        calls_left = 0;
        if (status != AXLE_OK && status != AXLE_ERROR_OUT_OF_MEMORY)
            assert_status(status, AXLE_ERROR_OUT_OF_HOST_MEMORY);
        if (take_messages()) {
            assert_contains(last_message(), "the checker has run out of host memory");
            assert_ok(status);
            times_given_up++;
        }
        give_back(&things);
        tear_down(state);
    }
    assert_true(times_given_up > 40);
}

static void giving_up_is_logged_with_no_memory_at_all(void **state)
{
    exhausted = true;
    axle_status status = axle_stream_mark_access(the.a, NULL, host, 1, AXLE_ACCESS_WRITE);
    exhausted = false;
    assert_ok(status);
    assert_int_equal(take_messages(), 1);
    assert_contains(last_message(), "the checker has run out of host memory");
}

#if !UNDER_ASAN /* whose heap has no such figures */
static size_t bytes_after(int rounds)
{
    static size_t offset;
    for (int i = 0; i < rounds; i++) {
        char *block = take_block(the.b, BYTES);
        assert_ok(fill(the.b, block, BYTES));
        follow(the.a, the.b);
        assert_ok(axle_stream_mark_access(the.a, NULL, (char *)1 + offset++, 1, AXLE_ACCESS_WRITE));
        assert_ok(axle_stream_free(the.b, block));
        sync_stream(the.a);
    }
    return mallinfo2().uordblks;
}

/* The first rounds fill the ring of released handles. */
static void memory_stays_flat(void **state)
{
    size_t before = bytes_after(5000);
    assert_in_range(bytes_after(20000), 1, before + 400000);
}
#endif

int main(void)
{
    device_names[0] = "cpu:0";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checker_gives_up_and_lets_the_program_run),
        CHECKED(giving_up_is_logged_with_no_memory_at_all),
#if !UNDER_ASAN
        CHECKED(memory_stays_flat),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

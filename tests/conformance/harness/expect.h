/* Checks. One that fails ends the test, saying what was expected and what came. */
#ifndef HARNESS_EXPECT_H
#define HARNESS_EXPECT_H

#include <axle/axle.h>

#define QUOTE(text) QUOTE_EXPANDED(text)
#define QUOTE_EXPANDED(text) #text
#define HERE __FILE__ ":" QUOTE(__LINE__)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define FAIL_TEST(...) fail_at(HERE, __VA_ARGS__)
#define EXPECT(condition) ((condition) ? (void)0 : FAIL_TEST("expected %s", #condition))
#define EXPECT_EQUAL(actual, expected) \
    expect_equal(HERE, #actual, (int64_t)(actual), (int64_t)(expected))
#define EXPECT_TEXT(actual, expected) expect_text(HERE, #actual, actual, expected)

#define GIVES(status, call) expect_status(HERE, #call, call, status)
#define OK(call) expect_status(HERE, #call, call, AXLE_OK)
#define PENDING(call) expect_status(HERE, #call, call, AXLE_NOT_READY)
#define INVALID(call) expect_status(HERE, #call, call, AXLE_ERROR_INVALID_ARGUMENT)
#define UNSUPPORTED(call) expect_status(HERE, #call, call, AXLE_ERROR_UNSUPPORTED)
#define FINISH(stream) OK(axle_stream_sync(stream, AXLE_FOREVER))

/* These read a device's memory with a blocking copy. A NULL device means the host. */
#define EXPECT_BYTES(device, actual, expected, size) \
    expect_bytes(HERE, #actual, device, actual, expected, size, size)
#define EXPECT_FILLED(device, actual, byte, size) \
    expect_bytes(HERE, #actual, device, actual, &(uint8_t){byte}, 1, size)
#define EXPECT_REPEATS(device, actual, pattern, pattern_size, size) \
    expect_bytes(HERE, #actual, device, actual, pattern, pattern_size, size)

_Noreturn void skip_test(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail_at(const char *place, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void expect_equal(const char *place, const char *what, int64_t actual, int64_t expected);
void expect_text(const char *place, const char *what, const char *actual, const char *expected);
void expect_status(const char *place, const char *call, axle_status actual, axle_status expected);
void expect_bytes(const char *place, const char *what, axle_device *device, const void *actual,
                  const void *pattern, size_t pattern_size, size_t size);

/* For threads and host functions, which cannot check: passes a failure up to one that can. */
#define TRY(call)                    \
    do {                             \
        axle_status tried_ = (call); \
        if (tried_ != AXLE_OK)       \
            return tried_;           \
    } while (0)

#endif

#include "expect.h"

#include "worker.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void skip_test(const char *format, ...)
{
    char detail[DETAIL_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    end_test(SKIPPED, detail);
}

void fail_at(const char *place, const char *format, ...)
{
    const char *slash = strrchr(place, '/');
    char detail[DETAIL_SIZE];
    int used = snprintf(detail, sizeof detail, "%s: ", slash ? slash + 1 : place);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail + used, sizeof detail - used, format, arguments);
    va_end(arguments);
    end_test(FAILED, detail);
}

void expect_equal(const char *place, const char *what, int64_t actual, int64_t expected)
{
    if (actual != expected)
        fail_at(place, "expected %s to be %" PRId64 ", got %" PRId64, what, expected, actual);
}

void expect_text(const char *place, const char *what, const char *actual, const char *expected)
{
    if (!actual || strcmp(actual, expected) != 0)
        fail_at(place, "expected %s to be \"%s\", got \"%s\"", what, expected,
                actual ? actual : "(NULL)");
}

void expect_status(const char *place, const char *call, axle_status actual, axle_status expected)
{
    bool is_failure = actual != AXLE_OK && actual != AXLE_NOT_READY;
    if (actual != expected)
        fail_at(place, "expected %s from %s, got %s%s%s", axle_status_name(expected), call,
                axle_status_name(actual), is_failure ? ": " : "",
                is_failure ? axle_last_error() : "");
}

/* Far quicker than a loop over the bytes, above all under a sanitizer. */
static bool repeats(const uint8_t *bytes, size_t size, const uint8_t *pattern, size_t period)
{
    if (size <= period)
        return !size || memcmp(bytes, pattern, size) == 0;
    return memcmp(bytes, pattern, period) == 0 && memcmp(bytes + period, bytes, size - period) == 0;
}

void expect_bytes(const char *place, const char *what, axle_device *device, const void *actual,
                  const void *pattern, size_t pattern_size, size_t size)
{
    uint8_t *copy = NULL;
    if (device && size) {
        copy = malloc(size);
        axle_status status = axle_memory_copy(NULL, copy, device, actual, size);
        if (status != AXLE_OK) {
            free(copy);
            fail_at(place, "cannot read %s: %s", what, axle_last_error());
        }
    }
    const uint8_t *bytes = copy ? copy : actual;
    const uint8_t *expected = pattern;
    size_t i = repeats(bytes, size, expected, pattern_size) ? size : 0;
    while (i < size && bytes[i] == expected[i % pattern_size])
        i++;
    unsigned found = i < size ? bytes[i] : 0;
    free(copy);
    if (i < size)
        fail_at(place, "expected byte %zu of %zu at %s to be 0x%02x, got 0x%02x", i, size, what,
                expected[i % pattern_size], found);
}

/* A checked runtime with two devices, and what it has logged. */
#ifndef CHECK_FIXTURE_H
#define CHECK_FIXTURE_H

#include "support.h"

enum {
    BYTES = 4096
};

extern const char *device_names[2];
extern axle_backend_entry_fn mock_entry;

/* The set-up makes these. The tear-down gives back those that are not NULL, and fails if anything
 * was logged that the test has not claimed. */
extern struct fixture {
    axle_runtime *runtime;
    axle_device *device, *other;
    axle_stream *a, *b; /* of `device`, labelled so */
    axle_stream *far;   /* of `other` */
    char *x, *y;        /* allocations 1 and 2 of `device`, of BYTES each */
    axle_module *module;
    axle_graph *graph;
} the;

extern char host[2 * BYTES];

void open_fixture(uint32_t flags);
void close_fixture(void);
int set_up_faulty(void **state);
int set_up_mended(void **state);
int tear_down(void **state);

#define CHECKED(test) cmocka_unit_test_setup_teardown(test, set_up_faulty, tear_down)

/* A program runs twice: as it is, and with the lines under `if (mended)`. */
extern bool mended;
/* clang-format off */
#define PROGRAM(test) CHECKED(test), {#test ", mended", test, set_up_mended, tear_down, NULL}
/* clang-format on */

/* Claims the one message that was logged. The pattern is fnmatch's, with @ for the name of the
 * device and & for the other's. */
#define assert_logged(level, pattern) check_logged(level, pattern, __FILE__, __LINE__)
void check_logged(uint32_t level, const char *pattern, const char *file, int line);

/* Claims all messages, and counts them. */
int take_messages(void);
const char *last_message(void);

/* The call is refused with those words, which are logged too. In a mended program it succeeds. */
#define assert_finding(call, status, pattern) \
    check_finding(call, status, pattern, __FILE__, __LINE__)
#define assert_race(call, pattern) assert_finding(call, AXLE_ERROR_INVALID_STATE, "race: " pattern)
#define assert_bad(call, pattern) assert_finding(call, AXLE_ERROR_INVALID_ARGUMENT, pattern)
void check_finding(axle_status got, axle_status wanted, const char *pattern, const char *file,
                   int line);

axle_stream *labelled_stream(axle_device *device, const char *label);
void follow(axle_stream *stream, axle_stream *leader);
void sync_stream(axle_stream *stream);
char *allocate(axle_device *device, uint32_t kind);
char *take_block(axle_stream *stream, size_t size);
void skip_without(uint32_t capability);

/* These are of the device's memory and `host`. */
axle_status fill(axle_stream *stream, void *pointer, size_t size);
axle_status download(axle_stream *stream, const void *pointer, size_t size);

/* A kernel that says that it writes argument 0 and reads argument 1, and does neither. If the
 * device cannot run it, the test is skipped. */
axle_status launch(axle_stream *stream, void *out, const void *in);

/* The end makes the.graph. */
void begin_capture(axle_stream *stream);
void end_capture(axle_stream *stream);

/* Each file's tests. */
int test_races(void);
int test_pointers(void);
int test_graphs(void);
int test_handles(void);
int test_settings(void);
int test_refusals(void);
int test_threads(void);

#endif

/* What the unit tests share. */
#ifndef UNIT_SUPPORT_H
#define UNIT_SUPPORT_H

#include <axle/backend.h>

#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The call gives that status, and the message has those words in it. */
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define assert_status(call, status) assert_fails(call, status, "")
#define assert_ok(call) assert_status(call, AXLE_OK)
#define assert_contains(text, words) check_contains(text, words, __FILE__, __LINE__)
void check_status(axle_status got, axle_status wanted, const char *words, const char *file,
                  int line);
void check_contains(const char *text, const char *words, const char *file, int line);

/* Holds up a host function or a kernel until the test opens it. */
struct gate {
    sem_t reached, opened;
};

void gate_init(struct gate *gate);
axle_status gate_pass(void *gate, axle_status stream_status); /* an axle_host_fn */
void gate_await(struct gate *gate);
void gate_open(struct gate *gate);

/* A host function that returns (axle_status)(intptr_t)status. */
axle_status return_status(void *status, axle_status stream_status);

axle_runtime *new_runtime(void);
axle_device *device_named(axle_runtime *runtime, const char *name);
axle_stream *new_stream(axle_device *device, int32_t priority);
axle_event *recorded_event(axle_stream *stream);
axle_kernel *kernel_named(axle_module *module, const char *name);
axle_launch grid_of(uint32_t groups);

/* The caller frees the image's data. */
axle_image image_from_file(const char *path);
void write_file(const char *directory, const char *name, const void *data, size_t size);

/* Set-up and tear-down that make *state the path of an empty directory. */
int make_directory(void **state);
int remove_directory(void **state);
#define WITH_DIRECTORY(test) cmocka_unit_test_setup_teardown(test, make_directory, remove_directory)

/* Runs the function in a child process, whose state is its own, and checks that it ends well. */
void run_forked(void (*function)(void));

int count_threads(void);

/* Waits until a thread has stored its id there, and is asleep. */
void await_sleep(const atomic_int *thread_id);

#endif

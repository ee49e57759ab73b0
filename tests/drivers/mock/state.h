/* What the mock's files share. Tests link them in, so every external name has a prefix. */
#ifndef DRIVERS_MOCK_STATE_H
#define DRIVERS_MOCK_STATE_H

#include "../mock.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROMISED(condition)                                                         \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "mock: %s: the core broke %s\n", __func__, #condition); \
            abort();                                                                \
        }                                                                           \
    } while (0)

struct device {
    bool opened, lost;
    int objects;
    pthread_t thread;      /* runs all its queues, in turns */
    struct queue *waiting; /* those that have work */
};

struct event {
    bool recorded, complete;
    int users; /* queued waits, and threads in event_wait */
    axle_status status;
};

struct module {
    int users; /* kernels and queued launches */
};

enum action {
    NOTHING,
    FAULT,
    LOSE,
    COPY,
    SIGNAL,
    AWAIT
};

struct kernel {
    struct module *module;
    enum action action;
};

struct work {
    struct work *next;
    enum action action;
    struct module *module;
    struct event *event;
    void *dst;
    const void *src;
    size_t size;
    uint32_t direction;
};

struct queue {
    struct device *device;
    struct queue *next_waiting;
    struct work *first, *last;
    axle_status status;
    bool in_call;
};

struct mock_state {
    bool paused;
    mock_copy_fn on_copy;
    int queued;
    int live[MOCK_OBJECTS];
    struct {
        int entered, fails_at;
        axle_status failure;
        bool blocked;
    } calls[MOCK_CALLS];
};

extern const axle_core *mock_core;
extern struct mock_state mock;
extern pthread_mutex_t mock_mutex; /* for everything */
extern pthread_cond_t mock_changed;

static inline void lock(void)
{
    pthread_mutex_lock(&mock_mutex);
}

static inline void unlock(void)
{
    pthread_cond_broadcast(&mock_changed);
    pthread_mutex_unlock(&mock_mutex);
}

#define WAIT_UNTIL(condition) \
    while (!(condition))      \
    pthread_cond_wait(&mock_changed, &mock_mutex)

/* control.c. Entering a call counts it, and blocks or fails it as the test has asked. */
axle_status mock_enter(const struct device *device, enum mock_call call);
void mock_count(struct device *device, enum mock_object object, int change);
void *mock_zeroed(size_t size);
axle_status mock_create(struct device *device, enum mock_call call, enum mock_object object,
                        size_t size, void **out);

/* work.c. The second is a device's thread. */
axle_status mock_submit(struct queue *queue, enum mock_call call, struct work work);
void *mock_serve(void *argument);

/* queue.c */
axle_status mock_queue_create(void *device, int32_t priority, void **out);
void mock_queue_destroy(void *device, void *handle);
axle_status mock_queue_finish(void *device, void *queue);
axle_status mock_queue_poll(void *device, void *queue);
axle_status mock_queue_record(void *device, void *queue, void *event);
axle_status mock_queue_wait(void *device, void *queue, void *event);
axle_status mock_event_create(void *device, uint32_t flags, void **out);
void mock_event_destroy(void *device, void *handle);
axle_status mock_event_poll(void *device, void *handle);
axle_status mock_event_wait(void *device, void *handle);

/* module.c */
uint32_t mock_image_rank(void *device, const axle_image *image);
axle_status mock_module_load(void *device, const axle_image *image, void **out);
void mock_module_unload(void *device, void *module);
axle_status mock_kernel_create(void *device, void *module, const char *name,
                               axle_backend_kernel *out);
void mock_kernel_destroy(void *device, void *kernel);
axle_status mock_launch(void *device, void *queue, void *handle, const axle_launch *shape,
                        const axle_arg *args, uint32_t arg_count);

#endif

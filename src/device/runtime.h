/* A runtime and its backends. */
#ifndef DEVICE_RUNTIME_H
#define DEVICE_RUNTIME_H

#include "base/handle.h"
#include "base/list.h"
#include "base/log.h"
#include "device/staging_memory.h"

struct backend {
    struct link link;
    axle_runtime *runtime;
    char *name, *path;     /* path is NULL for one that is linked in */
    struct driver *chosen; /* NULL if the search found it, rather than the program choosing it */
    struct lock start_lock;
    atomic_bool tried; /* once set, nothing below changes */
    struct driver *driver;
    axle_backend table;
    bool listed;        /* its devices are among those that the runtime counts */
    axle_status status; /* of its start */
    char *reason;
    void *state;
    uint32_t device_count;
    axle_device *devices;
};

struct axle_runtime {
    struct handle handle;
    atomic_uint refs; /* the user's as one, and each stream, event and module */
    axle_log log;
    char *places; /* where plugins were searched for */
    struct lock lock;
    struct list backends; /* only grows */
    struct staging_memory staging;

    struct checker *checker;                      /* or NULL */
    bool has_layers;                              /* set before it has a device */
    void (*finish_layers)(axle_runtime *runtime); /* or NULL; before the devices go */
    struct tracer *tracer;                        /* or NULL */
    const struct observer *observer;              /* for its streams, or NULL */
};

axle_status runtime_create(const axle_runtime_options *options, axle_runtime **out);

static inline void runtime_ref(axle_runtime *runtime)
{
    ref_take(&runtime->refs);
}

void runtime_unref(axle_runtime *runtime);

/* The first backend if previous is NULL; NULL after the last. */
struct backend *runtime_next_backend(axle_runtime *runtime, struct backend *previous);

/* The backend is given by a path or by an entry point. */
axle_status runtime_add_backend(axle_runtime *runtime, const char *path,
                                axle_backend_entry_fn entry, const char **out_name);

#endif

#include "device/backend.h"

#include "base/error.h"
#include "device/device.h"
#include "loader/library_check.h"
#include "loader/plugin.h"
#include "os/float_mode.h"
#include "sched/workers.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEVICES = 4096
};

static const axle_core core = {
    .struct_size = sizeof core,
    .abi = AXLE_BACKEND_ABI,
    .fail = error_set_by_backend,
    .last_error = axle_last_error,
    .log = log_write,
    .parallel_for = workers_parallel_for,
    .thread_count = workers_limit,
    .check_library = library_check,
};

/* A driver that this process, or one that it was forked from, has started. */
struct started_driver {
    struct started_driver *next;
    axle_backend_entry_fn entry;
    unsigned epoch;
};

static struct started_driver *started_drivers;

/* One start at a time in the whole process, because drivers do not expect to race themselves. */
static struct lock start_lock;

static void on_fork_in_child(void)
{
    atomic_store(&start_lock.state, LOCK_FREE);
}

__attribute__((constructor)) static void watch_fork(void)
{
    pthread_atfork(NULL, NULL, on_fork_in_child);
}

static axle_status append(axle_runtime *runtime, const char *name, const char *path,
                          struct backend **out)
{
    struct backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return FAIL_NO_MEMORY("a backend");
    backend->runtime = runtime;
    backend->name = strdup(name);
    backend->path = path ? strdup(path) : NULL;
    if (!backend->name || (path && !backend->path)) {
        backend_destroy(backend);
        return FAIL_NO_MEMORY("a backend");
    }
    lock_acquire(&runtime->lock);
    list_append(&runtime->backends, &backend->link);
    lock_release(&runtime->lock);
    *out = backend;
    return AXLE_OK;
}

axle_status backend_add_found(axle_runtime *runtime, const char *name, const char *path)
{
    struct backend *backend;
    return append(runtime, name, path, &backend);
}

/* The other backend of this name, if any, that has devices or was chosen and is yet to start. */
static struct backend *find_rival(axle_runtime *runtime, const char *name,
                                  const struct backend *self)
{
    for (struct backend *other = NULL; (other = runtime_next_backend(runtime, other));)
        if (other != self && strcmp(other->name, name) == 0 &&
            (other->device_count || other->chosen))
            return other;
    return NULL;
}

static const char *origin_of(const struct backend *backend)
{
    return backend->path ? backend->path : "the program";
}

static axle_status add_chosen(axle_runtime *runtime, const char *path, axle_backend_entry_fn entry,
                              struct backend **out)
{
    axle_backend table;
    if (path)
        TRY(plugin_open(path, &entry));
    TRY(plugin_read_table(entry, &core, &table));
    struct backend *rival = find_rival(runtime, table.name, NULL);
    if (rival)
        return FAIL(AXLE_ERROR_INVALID_STATE, "the runtime has a backend \"%s\" already, from %s",
                    table.name, origin_of(rival));
    TRY(append(runtime, table.name, path, out));
    (*out)->chosen = true;
    (*out)->entry = entry;
    (*out)->table = table;
    return AXLE_OK;
}

axle_status backend_add_chosen(axle_runtime *runtime, const char *path, axle_backend_entry_fn entry,
                               struct backend **out)
{
    struct float_mode found = float_mode_get();
    lock_acquire(&start_lock);
    axle_status status = add_chosen(runtime, path, entry, out);
    lock_release(&start_lock);
    float_mode_restore(found);
    return status;
}

static axle_status load_found(struct backend *backend)
{
    struct backend *rival = find_rival(backend->runtime, backend->name, backend);
    if (rival)
        return FAIL(AXLE_ERROR_NOT_FOUND, "the backend of that name from %s is used instead",
                    origin_of(rival));
    TRY(plugin_open(backend->path, &backend->entry));
    TRY(plugin_read_table(backend->entry, &core, &backend->table));
    if (strcmp(backend->table.name, backend->name) != 0)
        return FAIL(AXLE_ERROR_BAD_IMAGE, "it is the backend \"%s\", so name it libaxle_%s.so",
                    backend->table.name, backend->table.name);
    return AXLE_OK;
}

/* A driver's threads and device state do not survive a fork (P5). */
static axle_status claim_driver(const struct backend *backend, bool *out_first)
{
    unsigned epoch = backend->runtime->handle.epoch;
    *out_first = false;
    for (const struct started_driver *driver = started_drivers; driver; driver = driver->next) {
        if (driver->entry != backend->entry)
            continue;
        if (driver->epoch != epoch && !(backend->table.flags & AXLE_BACKEND_FORK_SAFE))
            return FAIL(AXLE_ERROR_FORKED, "its driver was started before this process forked");
        return AXLE_OK;
    }
    struct started_driver *driver = malloc(sizeof *driver);
    if (!driver)
        return FAIL_NO_MEMORY("a backend");
    *driver = (struct started_driver){started_drivers, backend->entry, epoch};
    started_drivers = driver;
    *out_first = true;
    return AXLE_OK;
}

static axle_status describe_devices(struct backend *backend, uint32_t count)
{
    if (count == 0)
        return FAIL(AXLE_ERROR_NOT_FOUND, "it has no device");
    if (count > MOST_DEVICES)
        return FAIL(AXLE_ERROR_LIMIT, "it reports %u devices; the limit is %d", count, MOST_DEVICES);
    axle_device *devices = calloc(count, sizeof *devices);
    if (!devices)
        return FAIL_NO_MEMORY("devices");
    for (uint32_t i = 0; i < count; i++) {
        axle_status status = device_init(&devices[i], backend, i);
        if (status != AXLE_OK) {
            free(devices);
            return status;
        }
    }
    backend->devices = devices;
    backend->device_count = count;
    return AXLE_OK;
}

static axle_status start(struct backend *backend)
{
    if (!backend->chosen)
        TRY(load_found(backend));
    bool first;
    TRY(claim_driver(backend, &first));

    uint32_t count = 0;
    error_clear();
    axle_status status = backend->table.enumerate(&backend->runtime->log, &backend->state, &count);
    if (first)
        process_watch_exit();
    if (status != AXLE_OK) {
        if (!*axle_last_error())
            error_blame_backend(status, backend->name, "list its devices");
        return error_as_failure(status);
    }
    status = describe_devices(backend, count);
    if (status != AXLE_OK)
        backend->table.close(backend->state);
    return status;
}

static void start_once(struct backend *backend)
{
    if (atomic_load(&backend->tried))
        return;
    axle_log *log = &backend->runtime->log;
    backend->status = start(backend);
    if (backend->status == AXLE_OK) {
        log_write(log, AXLE_LOG_INFO, "started %s from %s with %u device(s)", backend->name,
                  origin_of(backend), backend->device_count);
    } else {
        backend->reason = strdup(axle_last_error());
        log_write(log, AXLE_LOG_WARNING, "skipped %s from %s: %s", backend->name,
                  origin_of(backend), backend_reason(backend));
    }
    error_clear();
    atomic_store(&backend->tried, true);
}

void backend_start(struct backend *backend)
{
    if (atomic_load(&backend->tried))
        return;
    struct float_mode found = float_mode_get(); /* a library's constructor may change it */
    lock_acquire(&start_lock);
    /* Of several files with one name the first that works is used, whichever is asked for. */
    for (struct backend *other = NULL; other != backend;) {
        other = runtime_next_backend(backend->runtime, other);
        if (strcmp(other->name, backend->name) == 0)
            start_once(other);
    }
    lock_release(&start_lock);
    float_mode_restore(found);
}

const char *backend_reason(const struct backend *backend)
{
    if (backend->status == AXLE_OK)
        return "";
    return backend->reason ? backend->reason : axle_status_name(backend->status);
}

void backend_destroy(struct backend *backend)
{
    for (uint32_t i = 0; i < backend->device_count; i++)
        device_finish(&backend->devices[i]);
    if (backend->device_count)
        backend->table.close(backend->state);
    free(backend->devices);
    free(backend->reason);
    free(backend->path);
    free(backend->name);
    free(backend);
}

#include "device/backend.h"

#include "base/error.h"
#include "base/text.h"
#include "device/device.h"
#include "loader/driver.h"
#include "loader/elf_file.h"
#include "loader/library_check.h"
#include "loader/plugin.h"
#include "os/float_mode.h"
#include "sched/parallel.h"
#include "sched/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEVICES = 4096
};

/* The words of a check count as the backend's own. */
static axle_status as_backends_own(axle_status status)
{
    return status == AXLE_OK ? AXLE_OK : error_set_by_backend(status, "%s", axle_last_error());
}

static axle_status check_library(const void *data, size_t size)
{
    return as_backends_own(library_check(data, size));
}

static axle_status check_elf(const void *data, size_t size)
{
    return as_backends_own(elf_check_bounds(data, size));
}

static int32_t delay_exit(void)
{
    return process_delay_exit();
}

static size_t read_setting(const char *name, char *out, size_t size)
{
    struct text setting = text_of_setting(name);
    snprintf(out, size, "%.*s", (int)setting.length, setting.length ? setting.start : "");
    return setting.length;
}

static const axle_core core = {
    .struct_size = sizeof core,
    .abi = AXLE_BACKEND_ABI,
    .fail = error_set_by_backend,
    .last_error = axle_last_error,
    .log = log_write,
    .watch_exit = process_watch_exit,
    .parallel_for = parallel_for,
    .thread_count = workers_limit,
    .check_library = check_library,
    .check_elf = check_elf,
    .delay_exit = delay_exit,
    .allow_exit = process_allow_exit,
    .read_setting = read_setting,
    .version = AXLE_VERSION,
};

static struct backend *backend_of(struct link *link)
{
    return CONTAINER_OF(link, struct backend, link);
}

static axle_status create(axle_runtime *runtime, const char *name, const char *path,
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
    *out = backend;
    return AXLE_OK;
}

axle_status backend_add_found(axle_runtime *runtime, const char *name, const char *path)
{
    struct backend *backend;
    TRY(create(runtime, name, path, &backend));
    list_append(&runtime->backends, &backend->link);
    return AXLE_OK;
}

/* Under the runtime's lock: another backend of the same name that was chosen or has devices. */
static const struct backend *find_rival(const struct backend *backend)
{
    LIST_FOR_EACH (link, &backend->runtime->backends) {
        const struct backend *other = backend_of(link);
        if (other != backend && strcmp(other->name, backend->name) == 0 &&
            (other->chosen || (atomic_load(&other->tried) && other->device_count)))
            return other;
    }
    return NULL;
}

static const char *origin_of(const struct backend *backend)
{
    return backend->path ? backend->path : "the program";
}

static axle_status add_chosen(axle_runtime *runtime, const char *path, axle_backend_entry_fn entry,
                              struct backend **out)
{
    struct driver *driver;
    axle_backend table;
    if (path)
        TRY(plugin_open(path, &entry));
    TRY(driver_of(entry, &driver));
    lock_acquire(&driver->lock);
    axle_status status = plugin_read_table(entry, &core, &table);
    lock_release(&driver->lock);
    TRY(status);

    struct backend *backend;
    TRY(create(runtime, table.name, path, &backend));
    backend->chosen = driver;
    lock_acquire(&runtime->lock);
    const struct backend *rival = find_rival(backend);
    if (!rival)
        list_append(&runtime->backends, &backend->link);
    lock_release(&runtime->lock);
    if (rival) {
        backend_destroy(backend);
        return FAIL(AXLE_ERROR_INVALID_STATE, "the runtime has a backend \"%s\" already, from %s",
                    table.name, origin_of(rival));
    }
    *out = backend;
    return AXLE_OK;
}

axle_status backend_add_chosen(axle_runtime *runtime, const char *path, axle_backend_entry_fn entry,
                               struct backend **out)
{
    struct float_mode found = float_mode_get(); /* a library's constructor may change it */
    axle_status status = add_chosen(runtime, path, entry, out);
    float_mode_restore(found);
    return status;
}

/* Under no lock: dlopen waits for any thread that is in a constructor, which may be calling us. */
static axle_status load_found(const struct backend *backend, struct driver **out)
{
    lock_acquire(&backend->runtime->lock);
    const struct backend *rival = find_rival(backend);
    lock_release(&backend->runtime->lock);
    if (rival)
        return FAIL(AXLE_ERROR_NOT_FOUND, "the backend of that name from %s is used instead",
                    origin_of(rival));
    axle_backend_entry_fn entry;
    TRY(plugin_open(backend->path, &entry));
    return driver_of(entry, out);
}

static axle_status describe_devices(struct backend *backend, uint32_t count)
{
    if (count == 0)
        return FAIL(AXLE_ERROR_NOT_FOUND, "it has no device");
    if (count > MOST_DEVICES)
        return FAIL(AXLE_ERROR_LIMIT, "it reports %u devices; the limit is %d", count,
                    MOST_DEVICES);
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

static bool is_default(const struct backend *backend)
{
    struct text setting = text_of_setting("AXLE_DEVICE");
    return text_equals(text_split(&setting, ':'), backend->name);
}

/* AXLE_NOT_READY: it starts only when named, and was not. */
static axle_status start(struct backend *backend, struct driver *driver, bool named)
{
    axle_backend *table = &backend->table;
    TRY(plugin_read_table(driver->entry, &core, table));
    if (strcmp(table->name, backend->name) != 0)
        return FAIL(AXLE_ERROR_BAD_IMAGE, "it is the backend \"%s\", so name it libaxle_%s.so",
                    table->name, table->name);
    backend->listed =
        !(table->flags & AXLE_BACKEND_ONLY_BY_NAME) || backend->chosen || is_default(backend);
    if (!backend->listed && !named)
        return AXLE_NOT_READY;
    /* A driver's threads and device state do not survive a fork (P5). */
    unsigned epoch = backend->runtime->handle.epoch;
    if (driver->started_in && driver->started_in != epoch &&
        !(table->flags & AXLE_BACKEND_FORK_SAFE))
        return FAIL(AXLE_ERROR_FORKED, "its driver was started before this process forked");
    driver->started_in = epoch;
    backend->driver = driver;

    uint32_t count = 0;
    error_clear();
    axle_status status = table->enumerate(&backend->runtime->log, &backend->state, &count);
    driver_passed(driver, DRIVER_STARTED);
    if (status != AXLE_OK) {
        if (!*axle_last_error())
            error_blame_backend(status, backend->name, "list its devices");
        return error_as_failure(status);
    }
    status = describe_devices(backend, count);
    if (status != AXLE_OK)
        table->close(backend->state);
    return status;
}

static void conclude(struct backend *backend, axle_status status)
{
    axle_log *log = &backend->runtime->log;
    backend->status = status;
    if (status == AXLE_OK) {
        log_write(log, AXLE_LOG_INFO, "started %s from %s with %u device(s)", backend->name,
                  origin_of(backend), backend->device_count);
    } else {
        backend->reason = strdup(axle_last_error());
        log_write(log, AXLE_LOG_WARNING, "skipped %s from %s: %s", backend->name,
                  origin_of(backend), backend_reason(backend));
    }
    atomic_store(&backend->tried, true);
}

static void start_once(struct backend *backend, bool named)
{
    if (atomic_load(&backend->tried))
        return;
    struct driver *driver = backend->chosen;
    axle_status status = driver ? AXLE_OK : load_found(backend, &driver);
    lock_acquire(&backend->start_lock);
    if (!atomic_load(&backend->tried)) {
        if (status == AXLE_OK) {
            lock_acquire(&driver->lock);
            status = start(backend, driver, named);
            lock_release(&driver->lock);
        }
        if (status != AXLE_NOT_READY)
            conclude(backend, status);
    }
    lock_release(&backend->start_lock);
    error_clear();
}

bool backend_start(struct backend *backend, bool named)
{
    if (atomic_load(&backend->tried))
        return true;
    struct float_mode found = float_mode_get();
    /* Of several files with one name the first that works is used, whichever is asked for. */
    for (struct backend *other = NULL; other != backend;) {
        other = runtime_next_backend(backend->runtime, other);
        if (strcmp(other->name, backend->name) == 0)
            start_once(other, named);
    }
    float_mode_restore(found);
    return atomic_load(&backend->tried);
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
    handle_free((struct handle *)backend->devices);
    free(backend->reason);
    free(backend->path);
    free(backend->name);
    free(backend);
}

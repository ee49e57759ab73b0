#include "device/runtime.h"

#include "base/error.h"
#include "device/backend.h"
#include "loader/search.h"
#include "sched/workers.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct backend *runtime_next_backend(axle_runtime *runtime, struct backend *previous)
{
    lock_acquire(&runtime->lock);
    struct link *link = previous ? previous->link.next : runtime->backends.first;
    lock_release(&runtime->lock);
    return link ? CONTAINER_OF(link, struct backend, link) : NULL;
}

static axle_status add_found_plugin(void *user, const char *name, const char *path)
{
    axle_runtime *runtime = user;
    for (struct backend *known = NULL; (known = runtime_next_backend(runtime, known));)
        if (strcmp(known->path, path) == 0)
            return AXLE_OK;
    return backend_add_found(runtime, name, path);
}

static void destroy(axle_runtime *runtime)
{
    if (runtime->finish_layers)
        runtime->finish_layers(runtime);
    staging_memory_clear(&runtime->staging);
    for (struct link *link; (link = list_pop(&runtime->backends));)
        backend_destroy(CONTAINER_OF(link, struct backend, link));
    workers_remove_client();
    free(runtime->places);
    handle_free(&runtime->handle);
}

axle_status runtime_create(const axle_runtime_options *options, axle_runtime **out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, process_watch_exit);
    if (process_exiting())
        return process_fail_exiting();

    axle_log log;
    TRY(log_init(&log, options));
    TRY(workers_add_client());
    axle_runtime *runtime = calloc(1, sizeof *runtime);
    if (!runtime) {
        workers_remove_client();
        return FAIL_NO_MEMORY("a runtime");
    }
    handle_init(&runtime->handle, HANDLE_RUNTIME, NULL);
    atomic_init(&runtime->refs, 1);
    runtime->log = log;

    axle_status status =
        search_plugins(options->backend_path, !(options->flags & AXLE_RUNTIME_NO_DEFAULT_PATH),
                       add_found_plugin, runtime, &runtime->places);
    if (status != AXLE_OK) {
        destroy(runtime);
        return status;
    }
    log_write(&runtime->log, AXLE_LOG_DEBUG, "searched for plugins in %s", runtime->places);
    *out = runtime;
    return AXLE_OK;
}

void runtime_unref(axle_runtime *runtime)
{
    if (ref_drop(&runtime->refs) && process_delay_exit()) {
        destroy(runtime);
        process_allow_exit();
    }
}

axle_status runtime_add_backend(axle_runtime *runtime, const char *path,
                                axle_backend_entry_fn entry, const char **out_name)
{
    /* Absolute, or dlopen would search for a bare name instead of opening it. */
    char absolute[PATH_MAX];
    if (path && !realpath(path, absolute))
        return FAIL(AXLE_ERROR_NOT_FOUND, "cannot load the plugin \"%s\": %s", path,
                    strerror(errno));
    struct backend *backend;
    axle_status status = backend_add_chosen(runtime, path ? absolute : NULL, entry, &backend);
    if (status != AXLE_OK)
        return path ? FAIL(status, "cannot load the plugin \"%s\": %s", path, axle_last_error())
                    : FAIL(status, "cannot register the backend: %s", axle_last_error());
    if (out_name)
        *out_name = backend->name;
    return AXLE_OK;
}

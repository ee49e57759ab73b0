#include "loader/driver.h"

#include "base/error.h"
#include "base/process.h"

#include <pthread.h>
#include <stdlib.h>

static struct driver *drivers;
static struct lock drivers_lock;

static void on_fork_in_child(void)
{
    atomic_store(&drivers_lock.state, LOCK_FREE);
    for (struct driver *driver = drivers; driver; driver = driver->next)
        atomic_store(&driver->lock.state, LOCK_FREE);
}

__attribute__((constructor)) static void watch_fork(void)
{
    pthread_atfork(NULL, NULL, on_fork_in_child);
}

axle_status driver_of(axle_backend_entry_fn entry, struct driver **out)
{
    lock_acquire(&drivers_lock);
    struct driver *driver = drivers;
    while (driver && driver->entry != entry)
        driver = driver->next;
    if (!driver && (driver = malloc(sizeof *driver))) {
        *driver = (struct driver){.next = drivers, .entry = entry};
        drivers = driver;
    }
    lock_release(&drivers_lock);
    if (!driver)
        return FAIL_NO_MEMORY("a backend");
    *out = driver;
    return AXLE_OK;
}

void driver_passed(struct driver *driver, enum driver_stage stage)
{
    if (atomic_fetch_or(&driver->stages, stage) & stage)
        return;
    process_delay_fork();
    process_watch_exit();
    process_allow_fork();
}

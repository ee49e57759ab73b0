/* What the whole process knows of one plugin, whichever runtimes use it. */
#ifndef LOADER_DRIVER_H
#define LOADER_DRIVER_H

#include "os/lock.h"

#include <axle/runtime.h>

struct driver {
    struct driver *next;
    axle_backend_entry_fn entry;
    struct lock lock;    /* held while it starts, since drivers do not expect to race themselves */
    unsigned started_in; /* the process epoch, or 0 */
    atomic_uint stages;  /* those that it has been through */
};

/* The first time that a driver does each of these, it may register exit handlers. */
enum driver_stage {
    DRIVER_STARTED = 1,
    DRIVER_OPENED_DEVICE = 2,
    DRIVER_LOADED_MODULE = 4
};

/* Makes exit reach Axle before those. */
void driver_passed(struct driver *driver, enum driver_stage stage);

/* One for each entry point, never freed. */
axle_status driver_of(axle_backend_entry_fn entry, struct driver **out);

#endif

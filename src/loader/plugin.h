/* From a plugin's file to a table that the core can trust. */
#ifndef LOADER_PLUGIN_H
#define LOADER_PLUGIN_H

#include <axle/backend.h>

#define BACKEND_NAME_SIZE 32

/* Loads the file for good (P4) and finds its entry point. path must be absolute. */
axle_status plugin_open(const char *path, axle_backend_entry_fn *out);

/* Copies the backend's table into one of our size, and checks it. */
axle_status plugin_read_table(axle_backend_entry_fn entry, const axle_core *core,
                              axle_backend *out);

#endif

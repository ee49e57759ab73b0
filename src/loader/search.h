/* Finding plugin files. */
#ifndef LOADER_SEARCH_H
#define LOADER_SEARCH_H

#include <axle/base.h>

#include <stdbool.h>

typedef axle_status (*plugin_found_fn)(void *user, const char *name, const char *path);

/* Reports each libaxle_<name>.so in extra_path and then, if use_defaults, in AXLE_BACKEND_PATH and
 * beside the library; by name within a directory. *out_places lists the directories for people
 * and is the caller's to free, even on failure. */
axle_status search_plugins(const char *extra_path, bool use_defaults, plugin_found_fn found,
                           void *user, char **out_places);

#endif

/* Finding the vendor's library. It is never closed. */
#include "engine.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPEN_MODE (RTLD_NOW | RTLD_LOCAL)
#define EACH_LIBRARY(library)                                          \
    const struct axle_vendor_library *library = axle_vendor.libraries; \
    library < LIBRARIES_END && library->files;                         \
    library++
#define LIBRARIES_END \
    (axle_vendor.libraries + sizeof axle_vendor.libraries / sizeof axle_vendor.libraries[0])

const struct axle_vendor_library *axle_engine_library;
void *axle_engine_handle;
char axle_engine_path[PATH_MAX];

/* Why the first file that was there could not be used. */
static char trouble[2 * PATH_MAX];

static bool read_setting(const char *name, char out[PATH_MAX])
{
    return name && axle_engine_core->read_setting(name, out, PATH_MAX);
}

static void *open_beside(const char *path, const char *file)
{
    char beside[PATH_MAX + WORD_SIZE];
    const char *slash = strrchr(path, '/');
    if (!slash)
        return NULL;
    snprintf(beside, sizeof beside, "%.*s/%s", (int)(slash - path), path, file);
    return dlopen(beside, OPEN_MODE);
}

static void find_path(void *handle, const char *asked_for, char out[PATH_MAX])
{
    struct link_map *map;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0 || !realpath(map->l_name, out))
        snprintf(out, PATH_MAX, "%.*s", PATH_MAX - 1, asked_for);
}

static bool try_file(const struct axle_vendor_library *library, const char *file, int mode)
{
    char dependency[WORD_SIZE];
    for (const char *list = library->dependencies; next_word(&list, dependency);)
        open_beside(file, dependency); /* it may have no run path to them */
    void *handle = dlopen(file, mode);
    if (handle && library_has_prefix(handle, library->prefix)) {
        axle_engine_library = library;
        axle_engine_handle = handle;
        find_path(handle, file, axle_engine_path);
        return true;
    }
    const char *error = handle ? NULL : dlerror();
    bool is_absent = !handle && (!error || (!strchr(file, '/') && strstr(error, file) == error &&
                                            strstr(error, "cannot open")));
    if (!is_absent && !*trouble)
        snprintf(trouble, sizeof trouble, "%s%s", error ? error : file,
                 error ? "" : " lacks the vendor's functions");
    return false;
}

static bool try_loader(int mode)
{
    char file[WORD_SIZE];
    for (EACH_LIBRARY(library))
        for (const char *files = library->files; next_word(&files, file);)
            if (!library->only_under_root && try_file(library, file, mode))
                return true;
    return false;
}

static bool try_root(const char *root)
{
    char folder[WORD_SIZE];
    char file[WORD_SIZE];
    char path[PATH_MAX + 2 * WORD_SIZE];
    for (EACH_LIBRARY(library))
        for (const char *folders = library->folders; next_word(&folders, folder);)
            for (const char *files = library->files; next_word(&files, file);) {
                snprintf(path, sizeof path, "%s/%s/%s", root, folder, file);
                if (access(path, F_OK) == 0 && try_file(library, path, OPEN_MODE))
                    return true;
            }
    return false;
}

static axle_status open_named(const char *file)
{
    for (EACH_LIBRARY(library))
        if (try_file(library, file, OPEN_MODE))
            return AXLE_OK;
    return FAIL(AXLE_ERROR_NOT_FOUND, "cannot use %s, which is \"%s\": %s", axle_vendor.setting,
                file, *trouble ? trouble : "the dynamic loader finds no such library");
}

static axle_status search(void)
{
    char variable[WORD_SIZE];
    char root[PATH_MAX];
    char searched[PATH_MAX] = "";
    if (try_loader(OPEN_MODE | RTLD_NOLOAD)) /* a second copy would not know the first's streams */
        return AXLE_OK;
    for (const char *list = axle_vendor.root_variables; next_word(&list, variable);) {
        if (!read_setting(variable, root))
            continue;
        if (try_root(root))
            return AXLE_OK;
        size_t used = strlen(searched);
        snprintf(searched + used, sizeof searched - used, ", %s (%.512s)", variable, root);
    }
    if (try_loader(OPEN_MODE) || (axle_vendor.default_root && try_root(axle_vendor.default_root)))
        return AXLE_OK;
    if (*trouble)
        return FAIL(AXLE_ERROR_NOT_FOUND, "its library cannot be used: %s", trouble);
    const char *list = axle_vendor.libraries[0].files;
    next_word(&list, variable);
    return FAIL(AXLE_ERROR_NOT_FOUND, "no %s on the library path%s%s%s; %s can name one", variable,
                searched, axle_vendor.default_root ? " or in " : "",
                axle_vendor.default_root ? axle_vendor.default_root : "", axle_vendor.setting);
}

axle_status library_open(void)
{
    char file[PATH_MAX];
    *trouble = '\0';
    TRY(read_setting(axle_vendor.setting, file) ? open_named(file) : search());
    return axle_vendor.check_library
               ? axle_vendor.check_library(axle_engine_handle, axle_engine_path)
               : AXLE_OK;
}

void *library_open_driver(void)
{
    const char *file = axle_engine_library->driver_file;
    if (!file)
        return NULL;
    void *handle = dlopen(file, OPEN_MODE | RTLD_NOLOAD); /* the one that the runtime has started */
    if (handle) {
        char path[PATH_MAX];
        find_path(handle, file, path);
        if (!axle_vendor.driver_fits || axle_vendor.driver_fits(handle, path))
            return handle;
    }
    return open_beside(axle_engine_path, file);
}

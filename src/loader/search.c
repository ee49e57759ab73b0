#include "loader/search.h"

#include "base/error.h"
#include "base/text.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "libaxle_"
#define SUFFIX ".so"

struct search {
    plugin_found_fn found;
    void *user;
    char **places;
};

static char library_directory[PATH_MAX];

/* Runs at load, because the loader's path may be relative to a directory that is later left. */
__attribute__((constructor)) static void locate_library(void)
{
    Dl_info self;
    if (dladdr(library_directory, &self) && realpath(self.dli_fname, library_directory))
        *strrchr(library_directory, '/') = '\0';
    else
        library_directory[0] = '\0';
}

static axle_status note_place(struct search *search, struct text place, const char *problem)
{
    char *before = *search->places;
    char *after;
    if (asprintf(&after, "%s%s%.*s%s%s%s", before ? before : "", before ? ", " : "",
                 (int)place.length, place.start, problem ? " (" : "", problem ? problem : "",
                 problem ? ")" : "") < 0)
        return FAIL_NO_MEMORY("the plugin search");
    free(before);
    *search->places = after;
    return AXLE_OK;
}

static axle_status visit_file(struct search *search, const char *directory, const char *file)
{
    size_t length = strlen(file);
    size_t affixes = strlen(PREFIX SUFFIX);
    char name[NAME_MAX + 1];
    if (length <= affixes || strncmp(file, PREFIX, strlen(PREFIX)) != 0 ||
        strcmp(file + length - strlen(SUFFIX), SUFFIX) != 0 ||
        !text_to_lower((struct text){file + strlen(PREFIX), length - affixes}, name, sizeof name))
        return AXLE_OK;
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", directory, file);
    return search->found(search->user, name, path);
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static axle_status visit_directory(struct search *search, struct text place)
{
    char typed[PATH_MAX];
    char directory[PATH_MAX];
    if (place.length >= sizeof typed)
        return note_place(search, place, strerror(ENAMETOOLONG));
    snprintf(typed, sizeof typed, "%.*s", (int)place.length, place.start);
    struct dirent **files;
    int count = realpath(typed, directory) ? scandir(directory, &files, NULL, compare_names) : -1;
    if (count < 0)
        return errno == ENOMEM ? FAIL_NO_MEMORY("the plugin search")
                               : note_place(search, place, strerror(errno));

    axle_status status = note_place(search, text_of(directory), NULL);
    for (int i = 0; i < count; i++) {
        if (status == AXLE_OK)
            status = visit_file(search, directory, files[i]->d_name);
        free(files[i]);
    }
    free(files);
    return status;
}

/* Unlike in PATH, an empty entry does not mean the working directory. */
static axle_status visit_list(struct search *search, struct text list)
{
    while (list.start) {
        struct text place = text_split(&list, ':');
        if (place.length)
            TRY(visit_directory(search, place));
    }
    return AXLE_OK;
}

axle_status search_plugins(const char *extra_path, bool use_defaults, plugin_found_fn found,
                           void *user, char **out_places)
{
    struct search search = {found, user, out_places};
    *out_places = NULL;
    TRY(visit_list(&search, text_of(extra_path)));
    if (use_defaults)
        TRY(visit_list(&search, text_of_setting("AXLE_BACKEND_PATH")));
    if (use_defaults && library_directory[0]) {
        char beside[PATH_MAX + sizeof "/axle"];
        snprintf(beside, sizeof beside, "%s/axle", library_directory);
        TRY(visit_directory(&search, text_of(beside)));
    }
    return *out_places ? AXLE_OK : note_place(&search, text_of("no directory"), NULL);
}

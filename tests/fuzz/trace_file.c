/* AXLE_TRACE, a launcher's rank, and the first line of a file that has the wanted name already.
 * Slashes are taken out, so that all files land in a folder of its own. */
#include "fuzz.h"

#include <axle/axle.h>

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

static void empty_the_folder(void)
{
    DIR *folder = opendir(".");
    if (!folder)
        abort();
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlink(entry->d_name);
    closedir(folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *name = take_text(&data, &size);
    char *rank = take_text(&data, &size);
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '.';
    mkdir("traces", 0700);
    if (chdir("traces") != 0)
        abort();
    write_file("t.json", data, size);
    setenv("AXLE_TRACE", name, 1);
    setenv("RANK", rank, 1);
    axle_runtime_options options = {sizeof options, AXLE_RUNTIME_NO_DEFAULT_PATH, .log = ignore};
    axle_runtime *runtime;
    if (axle_runtime_create(&options, &runtime) == AXLE_OK)
        axle_runtime_release(runtime);
    empty_the_folder();
    if (chdir("..") != 0)
        abort();
    free(name);
    free(rank);
    return 0;
}

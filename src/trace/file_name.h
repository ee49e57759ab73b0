/* Choosing the file, so that no two runtimes of one run write the same. */
#ifndef TRACE_FILE_NAME_H
#define TRACE_FILE_NAME_H

#include <limits.h>
#include <stdbool.h>

#define DEFAULT_FILE_NAME "axle-trace.json"
#define OWNER_SIZE 96

struct claim {
    int descriptor;
    bool is_regular;
    char path[PATH_MAX];
    char owner[OWNER_SIZE]; /* JSON members, which must go into the file's first line */
};

/* Opens the wanted file, or one beside it, and empties it. In place of a pipe that another runtime
 * writes, it makes a new file in the working directory. False with errno and out->path set. */
bool file_name_claim(const char *wanted, struct claim *out);

#endif

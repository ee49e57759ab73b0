/* The trace's file: a JSON array with an event on each line. Every write to a regular file ends the
 * array, and the next begins over that end. So it is whole JSON whenever the process dies, unless
 * that is during a write. One thread at a time uses it. */
#ifndef TRACE_FILE_H
#define TRACE_FILE_H

#include "trace/file_name.h"

#include <stdatomic.h>
#include <stddef.h>
#include <sys/types.h>

#define FILE_BATCH 262144
#define FILE_ROOM 16384 /* for the text of one record */

struct trace_file {
    struct claim claim;
    int error;          /* the errno that ended the writing, or 0 */
    atomic_int closing; /* threads that cannot wait for ever for a pipe */
    off_t written;      /* without the array's end */
    char *end;          /* of the text that is not written yet; FILE_ROOM may be added */
    char text[FILE_BATCH + FILE_ROOM];
};

/* False with `error` set. */
bool file_open(struct trace_file *file, const char *path);

void file_flush(struct trace_file *file);

/* Takes the end of the text that was added. */
static inline void file_extend(struct trace_file *file, char *end)
{
    file->end = end;
    if (end - file->text > FILE_BATCH)
        file_flush(file);
}

/* If so, it says why. */
#define FILE_WORDS 1280
bool file_has_failed(const struct trace_file *file, char out[FILE_WORDS]);

void file_close(struct trace_file *file);

#endif

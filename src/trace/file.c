#include "trace/file.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    PIPE_PATIENCE_MS = 1000
};

static const char array_end[] = "\n]\n";
#define ARRAY_END_SIZE (sizeof array_end - 1)

bool file_open(struct trace_file *file, const char *path)
{
    file->end = file->text;
    file->error = file_name_claim(path, &file->claim) ? 0 : errno;
    return !file->error;
}

/* Gives an errno, or 0. */
static int write_all(const struct trace_file *file, const char *text, size_t size)
{
    int descriptor = file->claim.descriptor;
    for (size_t done = 0; done < size;) {
        ssize_t count = file->claim.is_regular ? pwrite(descriptor, text + done, size - done,
                                                        file->written + (off_t)done)
                                               : write(descriptor, text + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return EIO;
        else if (errno != EAGAIN && errno != EINTR)
            return errno;
        else if (poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, PIPE_PATIENCE_MS) == 0 &&
                 atomic_load(&file->closing))
            return ETIMEDOUT;
    }
    return 0;
}

/* A closed pipe or the limit on files' sizes also raises a signal, which must not end the program
 * (P1). */
static int write_quietly(const struct trace_file *file, const char *text, size_t size)
{
    sigset_t signals;
    sigset_t found;
    sigemptyset(&signals);
    sigaddset(&signals, file->claim.is_regular ? SIGXFSZ : SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, &found);
    int error = write_all(file, text, size);
    if (error == EFBIG || error == EPIPE)
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &found, NULL);
    return error;
}

void file_flush(struct trace_file *file)
{
    size_t size = (size_t)(file->end - file->text);
    file->end = file->text;
    if (!size || file->error)
        return;
    bool ends = file->claim.is_regular;
    memcpy(file->text + size, array_end, ARRAY_END_SIZE);
    file->error = write_quietly(file, file->text, size + (ends ? ARRAY_END_SIZE : 0));
    if (!file->error)
        file->written += (off_t)size;
    else if (ends && file->written &&
             ftruncate(file->claim.descriptor, file->written + (off_t)ARRAY_END_SIZE) == 0)
        write_quietly(file, array_end, ARRAY_END_SIZE); /* as it was before */
}

bool file_has_failed(const struct trace_file *file, char out[FILE_WORDS])
{
    if (!file->error)
        return false;
    const char *cause = strerror(file->error);
    if (!file->claim.is_regular && file->error == ENXIO)
        cause = "it is a pipe that has no reader yet, or a socket";
    else if (!file->claim.is_regular && file->error == ETIMEDOUT)
        cause = "its reader took nothing for a second";
    snprintf(out, FILE_WORDS, "cannot write the trace to \"%.1024s\": %s", file->claim.path, cause);
    return true;
}

void file_close(struct trace_file *file)
{
    file_flush(file);
    if (!file->claim.is_regular && !file->error)
        file->error = write_quietly(file, array_end, ARRAY_END_SIZE);
    flock(file->claim.descriptor, LOCK_UN); /* a forked child may still have the descriptor */
    if (close(file->claim.descriptor) != 0 && !file->error)
        file->error = errno;
}

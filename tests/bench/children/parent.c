/* The parent's end of the socket. */
#include "child.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t count_entries(char *const *entries)
{
    size_t count = 0;
    while (entries[count])
        count++;
    return count;
}

static bool overrides(char *const *settings, const char *entry)
{
    for (; *settings; settings++)
        if (strncmp(*settings, entry, strcspn(*settings, "=") + 1) == 0)
            return true;
    return false;
}

static char **environment_with(char *const *settings)
{
    size_t count = count_entries(settings);
    char **entries = (char **)calloc(count + count_entries(environ) + 1, sizeof *entries);
    if (!entries)
        give_up("calloc", "out of memory");
    memcpy((void *)entries, (const void *)settings, count * sizeof *entries);
    for (char **entry = environ; *entry; entry++)
        if (!overrides(settings, *entry))
            entries[count++] = *entry;
    return entries;
}

bool child_start(struct child *child, const char *program, char *const *settings)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        give_up("socketpair", strerror(errno));
    char **environment = environment_with(settings);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], CHILD_SOCKET);
    *child = (struct child){.socket = ends[0], .started_ns = now_ns()};
    int error = posix_spawn(&child->pid, program, &actions, NULL, (char *[]){(char *)program, NULL},
                            environment);
    if (error)
        give_up(program, strerror(error));
    close(ends[1]);
    bool greeted = recv(child->socket, &child->greeting, sizeof child->greeting, 0) > 0;
    posix_spawn_file_actions_destroy(&actions);
    free((void *)environment);
    if (!greeted)
        child_end(child);
    return greeted;
}

double child_sample(const struct child *child, const struct request *request)
{
    double ns;
    if (send(child->socket, request, sizeof *request, MSG_NOSIGNAL) < 0 ||
        recv(child->socket, &ns, sizeof ns, 0) <= 0)
        give_up(child->greeting.name, "its process ended in the middle of a sample");
    return ns;
}

void child_end(const struct child *child)
{
    close(child->socket);
    waitpid(child->pid, NULL, 0);
}

/* A file is taken if it is locked, or its first line names a process that is alive, or this run. A
 * run is named after its first process, so children find that name with no help from a parent. */
#include "trace/file_name.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_ATTEMPTS = 10000
};

/* The process that loaded the library, which forked children inherit. */
static int first_process;

__attribute__((constructor)) static void note_first_process(void)
{
    first_process = getpid();
}

struct process {
    int parent, group;
    unsigned long long id; /* its number and its start, since numbers are used again */
};

static FILE *open_about(int pid, const char *what)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, what);
    return fopen(path, "re");
}

#define PID_BITS 22

/* All zeros if there is no such process. */
static struct process describe(int pid)
{
    struct process process = {0};
    char line[1024] = "";
    FILE *file = open_about(pid, "stat");
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    const char *field = strrchr(line, ')'); /* ends the second field, which may hold anything */
    if (!field || field[1] != ' ' || field[2] == 'Z')
        return process;
    for (int number = 3; (field = strchr(field + 1, ' ')); number++) {
        unsigned long long value = strtoull(field, NULL, 10);
        if (number == 4)
            process.parent = (int)value;
        else if (number == 5)
            process.group = (int)value;
        else if (number == 22)
            process.id = value << PID_BITS | (unsigned)pid;
    }
    return process;
}

static bool began_with_setting(int pid, const char *value)
{
    static const char prefix[] = "AXLE_TRACE=";
    FILE *file = open_about(pid, "environ");
    if (!file)
        return false;
    char *entry = NULL;
    size_t room = 0;
    bool found = false;
    while (!found && getdelim(&entry, &room, '\0', file) > 0)
        found = strncmp(entry, prefix, sizeof prefix - 1) == 0 &&
                strcmp(entry + sizeof prefix - 1, value) == 0;
    free(entry);
    fclose(file);
    return found;
}

/* The furthest ancestor that began with the same AXLE_TRACE. A shell gives each command that is
 * typed a process group, so each is a run even if the shell itself has the variable. */
static unsigned long long find_run(void)
{
    static atomic_ullong run; /* kept for children that outlive those ancestors */
    if (atomic_load(&run))
        return atomic_load(&run);
    const char *value = secure_getenv("AXLE_TRACE");
    struct process process = describe(first_process);
    if (!process.id)
        process = describe(getpid());
    for (struct process parent; value && (parent = describe(process.parent)).id &&
                                parent.group == process.group &&
                                began_with_setting(process.parent, value);)
        process = parent;
    atomic_store(&run, process.id ? process.id : (unsigned)first_process);
    return atomic_load(&run);
}

static unsigned long long number_after(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

/* If it is not, the caller now has the lock. */
static bool is_locked(int descriptor)
{
    return flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static bool is_taken(int descriptor)
{
    if (is_locked(descriptor))
        return true;
    char head[512] = "";
    if (pread(descriptor, head, sizeof head - 1, 0) <= 0)
        return false;
    unsigned long long owner = number_after(head, "\"process\":\"");
    return number_after(head, "\"run\":\"") == find_run() ||
           (owner && describe((int)(owner & ((1U << PID_BITS) - 1))).id == owner);
}

/* The launchers of Open MPI, MPICH and its kin, PyTorch and Slurm. */
static bool find_rank(uint32_t *out)
{
    static const char names[][24] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "RANK",
                                     "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        if (text_to_number(text_of_setting(names[i]), out))
            return true;
    return false;
}

/* Puts ".rank3", and from the second attempt on ".1234" or ".1234-2", before the extension. */
static bool make_name(const char *wanted, int attempt, char out[PATH_MAX])
{
    const char *slash = strrchr(wanted, '/');
    const char *base = slash ? slash + 1 : wanted;
    const char *dot = strrchr(base, '.');
    const char *extension = dot && dot != base ? dot : strchr(base, '\0');
    char marks[48] = "";
    int used = 0;
    uint32_t rank;
    if (find_rank(&rank))
        used = sprintf(marks, ".rank%u", rank);
    if (attempt)
        used += sprintf(marks + used, ".%d", getpid());
    if (attempt > 1)
        sprintf(marks + used, "-%d", attempt);
    errno = ENAMETOOLONG;
    return snprintf(out, PATH_MAX, "%.*s%s%s", (int)(extension - wanted), wanted, marks,
                    extension) < PATH_MAX;
}

static bool claim_file(const char *wanted, int attempt, struct claim *out)
{
    out->is_regular = true;
    for (; attempt < MOST_ATTEMPTS && make_name(wanted, attempt, out->path); attempt++) {
        out->descriptor =
            open(out->path, O_RDWR | O_CREAT | O_CLOEXEC | (attempt ? O_EXCL : 0), 0666);
        if (out->descriptor < 0 && errno != EEXIST)
            return false;
        if (out->descriptor < 0)
            continue;
        bool taken = is_taken(out->descriptor);
        if (!taken && ftruncate(out->descriptor, 0) == 0)
            return true;
        int error = errno;
        close(out->descriptor);
        errno = error;
        if (!taken)
            return false;
    }
    return false;
}

bool file_name_claim(const char *wanted, struct claim *out)
{
    snprintf(out->owner, sizeof out->owner, "\"run\":\"%llu\",\"process\":\"%llu\"", find_run(),
             describe(getpid()).id);
    snprintf(out->path, sizeof out->path, "%s", wanted);
    struct stat about;
    if (stat(wanted, &about) != 0 || S_ISREG(about.st_mode))
        return claim_file(wanted, 0, out);
    out->is_regular = false;
    out->descriptor = open(wanted, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (out->descriptor < 0 || !S_ISFIFO(about.st_mode) || !is_locked(out->descriptor))
        return out->descriptor >= 0;
    close(out->descriptor);
    return claim_file(DEFAULT_FILE_NAME, 1, out);
}

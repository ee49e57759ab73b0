/* Runs axle-bench-cuda, which needs NVIDIA's libraries, and takes over its rows. */
#include "sections.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int run_program(int samples, char *json_path)
{
    char count[16];
    snprintf(count, sizeof count, "%d", samples);
    char *arguments[] = {CUDA_BENCH, "--samples", count, "--json", json_path, NULL};
    pid_t pid;
    int status;
    int error = posix_spawn(&pid, CUDA_BENCH, NULL, NULL, arguments, environ);
    if (error || waitpid(pid, &status, 0) < 0)
        give_up(CUDA_BENCH, strerror(error ? error : errno));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void gpu_run(int samples, const char *filter)
{
    const char *name = "CUDA Runtime";
    if (!strcasestr(name, filter))
        return;
    report_section("On a GPU");
    if (!*CUDA_BENCH) {
        report_skipped(name, "the build found no CUDA toolkit");
        return;
    }
    int file = memfd_create("results", 0); /* the program inherits it */
    if (file < 0)
        give_up("memfd_create", strerror(errno));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    report_show_section();
    int status = run_program(samples, path);
    if (status == 0)
        report_merge(path);
    else
        report_skipped(name,
                       status == EXIT_NO_GPU ? "there is no usable GPU" : "axle-bench-cuda failed");
    close(file);
}

/* The files that give a process's CPU quota. It writes them in the working directory. */
#include "fuzz.h"
#include "os/cores.h"

#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const paths[] = {"membership", "cpu.max", "cpu/cpu.cfs_quota_us",
                                        "cpu/cpu.cfs_period_us"};
    mkdir("cpu", 0700);
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        char *text = take_text(&data, &size);
        write_file(paths[i], text, strlen(text));
        free(text);
    }
    if (cores_in_cgroup("membership", ".") == 0)
        abort();
    return 0;
}

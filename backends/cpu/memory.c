#include "cpu.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uint64_t cpu_total_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* MemAvailable counts the file cache that the kernel would give up; sysconf's figure does not. */
axle_status cpu_query_free_memory(void *device, uint64_t *out_bytes)
{
    static const char key[] = "MemAvailable:";
    bool found = false;
    FILE *file = fopen("/proc/meminfo", "re");
    for (char line[256]; file && !found && fgets(line, sizeof line, file);) {
        found = strncmp(line, key, strlen(key)) == 0;
        if (found)
            *out_bytes = strtoull(line + strlen(key), NULL, 10) * 1024;
    }
    if (file)
        fclose(file);
    return found ? AXLE_OK : cpu_core->fail(AXLE_ERROR_BACKEND, "/proc/meminfo has no %s", key);
}

axle_status cpu_allocate(void *device, size_t size, void **out)
{
    int error = posix_memalign(out, AXLE_MEMORY_ALIGNMENT, size);
    if (error)
        return cpu_core->fail(AXLE_ERROR_OUT_OF_MEMORY, "posix_memalign of %zu bytes: %s", size,
                              strerror(error));
    return AXLE_OK;
}

axle_status cpu_free(void *device, void *pointer)
{
    free(pointer);
    return AXLE_OK;
}

/* What the fuzzers share. Each feeds one parser, and the sanitizers judge. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Takes the bytes up to the next zero, or all that are left. The caller frees them. */
static inline char *take_text(const uint8_t **data, size_t *size)
{
    char *text = strndup((const char *)*data, *size);
    size_t taken = strlen(text) < *size ? strlen(text) + 1 : *size;
    *data += taken;
    *size -= taken;
    return text;
}

static inline void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "w");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

/* An axle_log_fn. */
static inline void ignore(void *user, uint32_t level, const char *message)
{
}

#endif

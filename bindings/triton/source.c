#include "source.h"

#include "common/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static axle_status read_open_file(int file, const char *name, size_t most, struct contents *out)
{
    struct stat about;
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode))
        return FAIL(AXLE_ERROR_NOT_FOUND, "%s is not a regular file", name);
    size_t size = (size_t)about.st_size;
    if (size > most) {
        out->size = size;
        return AXLE_OK;
    }
    char *bytes = malloc(size + 1);
    if (!bytes)
        return FAIL_NO_MEMORY("a Triton kernel");
    out->data = out->owned = bytes;
    for (ssize_t got; (got = read(file, bytes + out->size, size - out->size));) {
        if (got > 0)
            out->size += (size_t)got;
        else if (errno != EINTR)
            return FAIL(AXLE_ERROR_NOT_FOUND, "cannot read %s: %s", name, strerror(errno));
    }
    return AXLE_OK;
}

/* Of a file that has more than `most` bytes it may give the size alone. */
static axle_status read_file(const struct source *source, const char *name, size_t most,
                             struct contents *out)
{
    *out = (struct contents){0};
    for (uint32_t i = 0; i < source->count; i++) {
        if (strcmp(source->files[i].name, name) == 0) {
            *out = (struct contents){source->files[i].data, source->files[i].size, NULL};
            return AXLE_OK;
        }
    }
    if (source->files)
        return FAIL(AXLE_ERROR_NOT_FOUND, "%s is not among the files", name);
    /* Without O_NONBLOCK a named pipe would wait for a writer. */
    int file = openat(source->folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return FAIL(AXLE_ERROR_NOT_FOUND, "cannot open %s: %s", name, strerror(errno));
    axle_status status = read_open_file(file, name, most, out);
    close(file);
    return status;
}

axle_status source_read_manifest(const struct source *source, struct contents *out)
{
    TRY(read_file(source, MANIFEST_FILE, AXLE_TRITON_MAX_MANIFEST_BYTES, out));
    if (out->size > AXLE_TRITON_MAX_MANIFEST_BYTES)
        return FAIL(AXLE_ERROR_LIMIT, MANIFEST_FILE " has %zu bytes; the limit is %zu", out->size,
                    AXLE_TRITON_MAX_MANIFEST_BYTES);
    return AXLE_OK;
}

axle_status source_read_image(const struct source *source, const char *name, size_t size,
                              uint32_t checksum, struct contents *out)
{
    TRY(read_file(source, name, size, out));
    if (out->size != size)
        return FAIL(AXLE_ERROR_BAD_IMAGE, "%s has %zu bytes, but the manifest's size is %zu", name,
                    out->size, size);
    unsigned long found = crc32_z(0, out->data, size);
    if (found != checksum)
        return FAIL(AXLE_ERROR_BAD_IMAGE, "%s has the crc32 %lu, but the manifest's is %u", name,
                    found, checksum);
    return AXLE_OK;
}

#include "base/sized.h"

#include "base/error.h"

#include <string.h>

/* Far past any real struct: a size this large was never set, and must not be read up to. */
enum {
    MOST_SIZE = 4096
};

static axle_status read_size(const void *theirs, size_t least, const char *name, uint32_t *out)
{
    memcpy(out, theirs, sizeof *out);
    if (*out < least || *out > MOST_SIZE)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "struct_size is %u; set it to sizeof(%s)", *out,
                    name);
    return AXLE_OK;
}

axle_status sized_read(void *ours, size_t size, const void *theirs, size_t least, const char *name)
{
    uint32_t their_size;
    TRY(read_size(theirs, least, name, &their_size));
    for (size_t i = size; i < their_size; i++)
        if (((const unsigned char *)theirs)[i])
            return FAIL(AXLE_ERROR_UNSUPPORTED,
                        "%s sets a field at byte %zu that this version of Axle does not know", name,
                        i);
    memset(ours, 0, size);
    memcpy(ours, theirs, their_size < size ? their_size : size);
    uint32_t our_size = (uint32_t)size;
    memcpy(ours, &our_size, sizeof our_size);
    return AXLE_OK;
}

axle_status sized_write(void *theirs, size_t least, const void *ours, size_t size, const char *name)
{
    uint32_t their_size;
    TRY(read_size(theirs, least, name, &their_size));
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, their_size < size ? their_size : size);
    memcpy(theirs, &their_size, sizeof their_size);
    return AXLE_OK;
}

axle_status check_flags(uint32_t value, uint32_t known, const char *name)
{
    if (value & ~known)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "%s has 0x%x, which this version of Axle does not know",
                    name, value & ~known);
    return AXLE_OK;
}

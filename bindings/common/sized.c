#include "sized.h"

#include "fail.h"

#include <string.h>

enum {
    MOST_STRUCT_SIZE = 4096 /* a larger one was never set, and must not be read up to */
};

/* Both keep their struct_size, and what `from` lacks becomes zero. */
static void copy_fields(void *to, uint32_t to_size, const void *from, size_t from_size)
{
    memset(to, 0, to_size);
    memcpy(to, from, from_size < to_size ? from_size : to_size);
    *(uint32_t *)to = to_size;
}

static axle_status check_size(uint32_t given, size_t least, const char *name)
{
    return given >= least && given <= MOST_STRUCT_SIZE
               ? AXLE_OK
               : FAIL(AXLE_ERROR_INVALID_ARGUMENT, "struct_size is %u; set it to sizeof(%s)", given,
                      name);
}

axle_status read_sized(void *ours, size_t size, const void *theirs, size_t least, const char *name)
{
    uint32_t given = *(const uint32_t *)theirs;
    TRY(check_size(given, least, name));
    for (size_t i = size; i < given; i++)
        if (((const char *)theirs)[i])
            return FAIL(AXLE_ERROR_UNSUPPORTED, "%s has a field that this library lacks", name);
    copy_fields(ours, (uint32_t)size, theirs, given);
    return AXLE_OK;
}

axle_status write_sized(void *theirs, const void *ours, size_t size, size_t least, const char *name)
{
    uint32_t given = *(uint32_t *)theirs;
    TRY(check_size(given, least, name));
    copy_fields(theirs, given, ours, size);
    return AXLE_OK;
}

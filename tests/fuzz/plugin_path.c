/* AXLE_BACKEND_PATH, and the names of the files that it leads to. None of them is opened. */
#include "fuzz.h"
#include "loader/search.h"

static axle_status take_plugin(void *user, const char *name, const char *path)
{
    if (!*name || *path != '/')
        abort();
    return AXLE_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *list = take_text(&data, &size);
    char *places;
    if (search_plugins(list, false, take_plugin, NULL, &places) != AXLE_OK)
        abort();
    free(places);
    free(list);
    return 0;
}

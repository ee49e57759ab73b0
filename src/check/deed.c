#include "check/deed.h"

#include <stdlib.h>
#include <string.h>

struct deed *deed_create(const char *action, const char *kernel, const char *stream)
{
    struct deed *deed = malloc(sizeof *deed + strlen(kernel) + strlen(stream) + 2);
    if (!deed)
        return NULL;
    *deed = (struct deed){.refs = 1, .action = action};
    char *name = stpcpy(deed->kernel, kernel) + 1;
    stpcpy(name, stream);
    deed->stream = name;
    return deed;
}

struct deed *deed_ref(struct deed *deed)
{
    if (deed)
        deed->refs++;
    return deed;
}

void deed_unref(struct deed *deed)
{
    if (deed && --deed->refs == 0)
        free(deed);
}

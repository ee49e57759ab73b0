/* The size of the copy of libaxle that the build has stripped. */
#include "sections.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

void size_run(int samples, const char *filter)
{
    (void)samples;
    struct result result = {"libaxle, stripped", "KiB", .limit = 300, .count = 1};
    if (!strcasestr(result.name, filter))
        return;
    struct stat file;
    if (stat(STRIPPED_LIBRARY, &file) != 0)
        give_up(STRIPPED_LIBRARY, strerror(errno));
    result.figures[0] = (struct figure){"Axle", .median = (double)file.st_size / 1024};
    report_section("Size");
    report(&result);
}

#include "info.h"

#include <axle/axle.h>

#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

static int usage(FILE *to, int status)
{
    fputs("usage: axle info [--json]   list the backends and their devices\n"
          "       axle --version\n",
          to);
    return status;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"version", no_argument, NULL, 'v'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool as_json = false;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'v') {
            uint32_t version = axle_version();
            printf("axle %u.%u.%u\n", version / 1000000, version / 1000 % 1000, version % 1000);
            return 0;
        }
        if (option != 'j')
            return option == 'h' ? usage(stdout, 0) : usage(stderr, EXIT_USAGE);
        as_json = true;
    }
    if (optind < argc && strcmp(argv[optind], "info") == 0 && ++optind == argc)
        return info_print(as_json);
    if (optind < argc)
        fprintf(stderr, "axle: unknown command or argument \"%s\"\n", argv[optind]);
    return usage(stderr, EXIT_USAGE);
}

#include "info.h"
#include "new_backend.h"
#include "trace_summary.h"

#include <axle/axle.h>

#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

static int usage(FILE *to, int status)
{
    fputs("usage: axle info [--json]\n"
          "           list the backends and their devices\n"
          "       axle new-backend NAME [DIRECTORY] [--like-cuda]\n"
          "           write a backend's project into the new DIRECTORY (default: NAME);\n"
          "           with --like-cuda, as a table for a driver that copies CUDA's API\n"
          "       axle trace summary FILE [--json]\n"
          "           time by kernel, and how busy each stream was, in a file of AXLE_TRACE's\n"
          "       axle --version\n",
          to);
    return status;
}

static int misuse(const char *what, const char *word)
{
    fprintf(stderr, "axle: %s \"%s\"\n", what, word);
    return usage(stderr, EXIT_USAGE);
}

static int run_command(char **words, int count, bool as_json, bool like_cuda)
{
    if (strcmp(words[0], "info") == 0) {
        if (count > 1 || like_cuda)
            return misuse("info does not take", like_cuda ? "--like-cuda" : words[1]);
        return info_print(as_json);
    }
    if (strcmp(words[0], "new-backend") == 0) {
        if (count > 3 || as_json)
            return misuse("new-backend does not take", as_json ? "--json" : words[3]);
        if (count < 2)
            return misuse("a name must follow", words[0]);
        return new_backend_write(words[1], words[count - 1], like_cuda);
    }
    if (strcmp(words[0], "trace") == 0) {
        if (count < 2 || strcmp(words[1], "summary") != 0)
            return misuse("summary must follow", words[0]);
        if (count > 3 || like_cuda)
            return misuse("trace summary does not take", like_cuda ? "--like-cuda" : words[3]);
        if (count < 3)
            return misuse("a file must follow", words[1]);
        return trace_summary_print(words[2], as_json);
    }
    return misuse("unknown command", words[0]);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"like-cuda", no_argument, NULL, 'c'},
                                            {"version", no_argument, NULL, 'v'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool as_json = false;
    bool like_cuda = false;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'v') {
            uint32_t version = axle_version();
            printf("axle %u.%u.%u\n", version / 1000000, version / 1000 % 1000, version % 1000);
            return 0;
        }
        if (option == 'j')
            as_json = true;
        else if (option == 'c')
            like_cuda = true;
        else
            return option == 'h' ? usage(stdout, 0) : usage(stderr, EXIT_USAGE);
    }
    if (optind == argc)
        return usage(stderr, EXIT_USAGE);
    return run_command(argv + optind, argc - optind, as_json, like_cuda);
}

#include "options.h"

#include "text.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT 90.0
#define LONGEST_TIMEOUT 1e6

const char usage[] =
    "usage: axle-conformance [OPTION]...\n"
    "Tests whether devices follow Axle's rules. Options marked + may be repeated.\n"
    "  --plugin FILE     load this backend; without --device, test its devices\n"
    "  --device NAME   + test this device (default: every device)\n"
    "  --kernels DIR     also offer the device DIR/<source>.<format>: your builds of kernels,\n"
    "                    rival_kernels and, if it can run them, wide_kernels, whose sources are\n"
    "                    in share/axle/conformance\n"
    "  --format NAME     offer only images of this format, such as one that it would not choose\n"
    "  --filter TEXT   + the tests of that rule or area, or with that text in their name\n"
    "  --test NAME     + the test of just that name\n"
    "  --exclude TEXT  + leave out the tests that this filter would choose\n"
    "  --list            name the tests and their rules, and run none\n"
    "  --seed N          choose the tests' data and order (default: 0, the order of the rules)\n"
    "  --repeat N        run the tests N times, each time with the next seed\n"
    "  --timeout SECONDS a test that takes longer is taken to hang (default: 90)\n"
    "  --fail-fast       stop at the first failure\n"
    "  --json FILE       write the results there as JSON\n"
    "  --junit FILE      write them there as JUnit XML\n"
    "  --in-process      run one --test on one --device in this process, for a debugger\n"
    "  --version         print the version of this suite\n";

static bool take_once(const char *option, const char **value)
{
    if (*value)
        complain("--%s is given twice", option);
    else if (optarg[0] == '-') /* the next option, or a wish for the standard output */
        complain("--%s needs a name, not \"%s\"; write ./%s if that is a file's", option, optarg,
                 optarg);
    else
        *value = optarg;
    return *value == optarg;
}

static bool take_word(const char *option, struct words *words)
{
    if (words->count == MOST_WORDS) {
        complain("--%s is given more than %d times", option, MOST_WORDS);
        return false;
    }
    words->list[words->count++] = optarg;
    return true;
}

static bool take_test(struct words *tests)
{
    if (test_named(optarg))
        return take_word("test", tests);
    complain("no test is named \"%s\"; --list names them all", optarg);
    return false;
}

/* A filter that matches nothing is a slip, even beside one that does. */
static bool take_filter(const char *option, struct words *filters)
{
    for (const struct test *test = test_list(); *optarg && test; test = test->next)
        if (test_matches(test, optarg))
            return take_word(option, filters);
    complain("no test matches \"%s\". Each --%s takes one rule (S6), one area (memory) or a part "
             "of a name that --list shows (pinned_memory), with no wildcard",
             optarg, option);
    return false;
}

static bool take_count(const char *option, uint32_t least, uint32_t *out)
{
    char *end;
    long long count = strtoll(optarg, &end, 10);
    if (end == optarg || *end || count < least || count > UINT32_MAX) {
        complain("--%s takes a whole number from %" PRIu32 " to %" PRIu32 ", not \"%s\"", option,
                 least, UINT32_MAX, optarg);
        return false;
    }
    *out = (uint32_t)count;
    return true;
}

static bool take_timeout(double *out)
{
    char *end;
    *out = strtod(optarg, &end);
    if (!*end && *out > 0 && *out <= LONGEST_TIMEOUT)
        return true;
    complain("--timeout takes seconds, above 0 and up to %.0f, not \"%s\"", LONGEST_TIMEOUT,
             optarg);
    return false;
}

static bool take_option(const struct option *option, struct options *out)
{
    const char *name = option->name;
    switch (option->val) {
    case 'p':
        return take_once(name, &out->plugin);
    case 'k':
        return take_once(name, &out->kernels);
    case 'o':
        return take_once(name, &out->format);
    case 'j':
        return take_once(name, &out->json);
    case 'x':
        return take_once(name, &out->junit);
    case 'd':
        return take_word(name, &out->devices);
    case 'f':
        return take_filter(name, &out->filters);
    case 'e':
        return take_filter(name, &out->exclusions);
    case 't':
        return take_test(&out->tests);
    case 's':
        return take_count(name, 0, &out->seed);
    case 'r':
        return take_count(name, 1, &out->repeat);
    case 'w':
        return take_timeout(&out->timeout);
    default:
        out->list |= option->val == 'l';
        out->fail_fast |= option->val == 'F';
        out->in_process |= option->val == 'i';
        out->version |= option->val == 'v';
        out->help |= option->val == 'h';
        return true;
    }
}

static bool fit_together(const struct options *options)
{
    if (!options->in_process)
        return true;
    if (options->tests.count != 1 || options->devices.count != 1 || options->filters.count)
        complain("--in-process needs one --test, one --device and no --filter");
    else if (options->json || options->junit || options->repeat > 1)
        complain("--in-process takes no --json, --junit or --repeat");
    else
        return true;
    return false;
}

bool options_parse(int argc, char **argv, struct options *out)
{
    static const struct option known[] = {
        {"help", no_argument, NULL, 'h'},          {"version", no_argument, NULL, 'v'},
        {"plugin", required_argument, NULL, 'p'},  {"device", required_argument, NULL, 'd'},
        {"kernels", required_argument, NULL, 'k'}, {"format", required_argument, NULL, 'o'},
        {"filter", required_argument, NULL, 'f'},  {"test", required_argument, NULL, 't'},
        {"exclude", required_argument, NULL, 'e'}, {"list", no_argument, NULL, 'l'},
        {"seed", required_argument, NULL, 's'},    {"repeat", required_argument, NULL, 'r'},
        {"timeout", required_argument, NULL, 'w'}, {"fail-fast", no_argument, NULL, 'F'},
        {"json", required_argument, NULL, 'j'},    {"junit", required_argument, NULL, 'x'},
        {"in-process", no_argument, NULL, 'i'},    {0}};
    *out = (struct options){.program = argv[0], .repeat = 1, .timeout = DEFAULT_TIMEOUT};
    /* -h sets no index, and so is known[0]. */
    for (int code, index = 0; (code = getopt_long(argc, argv, "h", known, &index)) != -1; index = 0)
        if (code == '?' || !take_option(&known[index], out))
            return false;
    if (optind < argc)
        complain("unexpected argument \"%s\"", argv[optind]);
    return optind == argc && fit_together(out);
}

bool options_select(const struct options *options, const struct test *test)
{
    bool selected = !options->filters.count && !options->tests.count;
    for (int i = 0; i < options->filters.count; i++)
        selected = selected || test_matches(test, options->filters.list[i]);
    for (int i = 0; i < options->tests.count; i++)
        selected = selected || strcasecmp(test->name, options->tests.list[i]) == 0;
    for (int i = 0; i < options->exclusions.count; i++)
        selected = selected && !test_matches(test, options->exclusions.list[i]);
    return selected;
}

/* An empty one counts as unset. */
static void write_settings(FILE *out)
{
    for (char **entry = environ; *entry; entry++) {
        size_t length = strspn(*entry, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        const char *rest = *entry + length;
        if (strncmp(*entry, "AXLE_", strlen("AXLE_")) != 0 || rest[0] != '=' || !rest[1])
            continue;
        fprintf(out, "%.*s=", (int)length, *entry);
        write_quoted(out, rest + 1);
        fputc(' ', out);
    }
}

static void write_option(FILE *out, const char *name, const char *value)
{
    if (!value)
        return;
    fprintf(out, " --%s ", name);
    write_quoted(out, value);
}

static void write_choice(FILE *out, const char *name, const char *one, const struct words *all)
{
    write_option(out, name, one);
    for (int i = 0; !one && i < all->count; i++)
        write_option(out, name, all->list[i]);
}

char *repeating_command(const struct options *options, struct target target,
                        const struct test *test)
{
    char *command;
    size_t size;
    FILE *out = allocated(open_memstream(&command, &size));
    write_settings(out);
    write_quoted(out, options->program);
    write_option(out, "plugin", options->plugin);
    write_choice(out, "device", target.device, &options->devices);
    write_option(out, "kernels", options->kernels);
    write_option(out, "format", options->format);
    if (options->timeout != DEFAULT_TIMEOUT)
        fprintf(out, " --timeout %g", options->timeout);
    fprintf(out, " --seed %" PRIu32, target.seed);
    write_choice(out, "test", test ? test->name : NULL, &options->tests);
    if (!test) {
        write_choice(out, "filter", NULL, &options->filters);
        write_choice(out, "exclude", NULL, &options->exclusions);
    }
    return allocated(fclose(out) == 0 ? command : NULL);
}

#include "settings.h"

#include "ranks.h"

#include <ctype.h>
#include <float.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char settings_usage[] =
    "usage: axle-trmm [OPTION]...\n"
    "Computes B := alpha op(A) B or alpha B op(A) for a triangular A, and checks it with CBLAS.\n"
    "  --device NAME        a device that takes part; may be repeated (all of them)\n"
    "  -m N, -n N           B's rows and columns (2048)\n"
    "  --tile N             a tile's side (each device chooses)\n"
    "  --precision s|d|c|z  (d)\n"
    "  --side left|right    where A stands (left)\n"
    "  --uplo lower|upper   its triangle (lower)\n"
    "  --trans n|t|c        op(A): none, transpose or conjugate (n)\n"
    "  --diag nonunit|unit  (nonunit)\n"
    "  --variant LETTERS    the first three or all four of these at once, such as RUT or LLNU\n"
    "  --alpha RE[,IM]      (3.5, and 3.5,-4.2 for c and z)\n"
    "  --lda N, --ldb N     the leading dimensions (the rows)\n"
    "  --weights W,...      the devices' shares (by their measured speeds)\n"
    "  --memory-limit SIZE  of each device's pool, such as 512M or 2G (most of what is free)\n"
    "  --portable           use the portable kernel in place of OpenBLAS and cuBLAS\n"
    "  --compare            also time threaded OpenBLAS, and cuBLAS on each NVIDIA device\n"
    "  --repeat N           products to time, of which the median counts (1; 7 with --compare)\n"
    "  --progress           show progress from the start (after a second)\n"
    "  --version            print the version\n"
    "Under mpirun the ranks share the product, and each takes its devices by its local rank.\n";

/* clang-format off */
enum {
    DEVICE = 256, TILE, PRECISION, SIDE, UPLO, TRANS, DIAG, VARIANT, ALPHA, LDA, LDB, WEIGHTS,
    MEMORY_LIMIT, PORTABLE, COMPARE, REPEAT, PROGRESS, VERSION
};
#define WITH_VALUE(name, code) {name, required_argument, NULL, code}
#define FLAG(name, code) {name, no_argument, NULL, code}
static const struct option options[] = {
    WITH_VALUE("device", DEVICE),       WITH_VALUE("m", 'm'),         WITH_VALUE("n", 'n'),
    WITH_VALUE("precision", PRECISION), WITH_VALUE("tile", TILE),     WITH_VALUE("side", SIDE),
    WITH_VALUE("uplo", UPLO),           WITH_VALUE("trans", TRANS),   WITH_VALUE("diag", DIAG),
    WITH_VALUE("variant", VARIANT),     WITH_VALUE("alpha", ALPHA),   WITH_VALUE("lda", LDA),
    WITH_VALUE("weights", WEIGHTS),     WITH_VALUE("repeat", REPEAT), WITH_VALUE("ldb", LDB),
    WITH_VALUE("memory-limit", MEMORY_LIMIT),
    FLAG("portable", PORTABLE), FLAG("compare", COMPARE), FLAG("progress", PROGRESS),
    FLAG("help", 'h'), FLAG("version", VERSION), {0}};
/* clang-format on */

static _Noreturn void refuse(const char *option, const char *text, const char *wanted)
{
    ranks_fail(EXIT_USAGE, "%s is \"%s\"; it must be %s", option, text, wanted);
}

static const char *past_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Whether the text is the word or its start, in any case and with any spaces around. */
static bool abbreviates(const char *text, const char *word)
{
    text = past_spaces(text);
    size_t length = strcspn(text, " \t\r\n");
    return length && !*past_spaces(text + length) && strncasecmp(text, word, length) == 0;
}

static int64_t number(const char *option, const char *text, int64_t least, int64_t most)
{
    char *end;
    char wanted[64];
    long long value = strtoll(text, &end, 10);
    snprintf(wanted, sizeof wanted, "a number from %" PRId64 " to %" PRId64, least, most);
    if (end == text || *past_spaces(end) || value < least || value > most)
        refuse(option, text, wanted);
    return value;
}

/* Each choice is a letter, and then a word that stands for it too. */
static char letter(const char *option, const char *text, const char *wanted,
                   const char *const *choices)
{
    for (; *choices; choices++)
        if (abbreviates(text, (char[]){**choices, 0}) || abbreviates(text, *choices + 1))
            return **choices;
    refuse(option, text, wanted);
}
#define LETTER(option, wanted, ...) \
    letter(option, text, wanted, (const char *[]){__VA_ARGS__, NULL})

static void read_variant(const char *text, struct trmm_problem *problem)
{
    static const char *const allowed[] = {"LR", "LU", "NTC", "NU"};
    char *letters[] = {&problem->side, &problem->uplo, &problem->trans, &problem->diag};
    const char *next = past_spaces(text);
    int count = 0;
    while (count < 4 && *next && strchr(allowed[count], toupper((unsigned char)*next)))
        *letters[count++] = *next++;
    if (count < 3 || *past_spaces(next))
        refuse("--variant", text, "L or R, then L or U, then N, T or C, and perhaps N or U");
}

/* Finite numbers with commas between. Gives their count, or 0. */
static uint32_t read_list(const char *text, double *out, uint32_t most)
{
    for (uint32_t count = 0; count < most; text++) {
        char *end;
        out[count] = strtod(text, &end);
        if (end == text || !isfinite(out[count++]))
            return 0;
        text = past_spaces(end);
        if (*text != ',')
            return *text ? 0 : count;
    }
    return 0;
}

static void read_weights(const char *text, struct settings *s)
{
    double least = 0;
    double most = 0;
    s->weight_count = read_list(text, s->weights, MOST_DEVICES);
    for (uint32_t i = 0; i < s->weight_count; i++) {
        least = fmin(least, s->weights[i]);
        most = fmax(most, s->weights[i]);
    }
    if (least < 0 || most == 0)
        refuse("--weights", text, "numbers with commas between, none negative and not all 0");
}

static uint64_t read_bytes(const char *text)
{
    static const char *const units[][2] = {
        {"B", "B"}, {"KB", "KiB"}, {"MB", "MiB"}, {"GB", "GiB"}, {"TB", "TiB"}};
    char *end;
    double value = strtod(text, &end);
    for (int i = 0; i < 5; i++) {
        double bytes = ldexp(value, 10 * i);
        bool named = !*past_spaces(end)
                         ? i == 0
                         : abbreviates(end, units[i][0]) || abbreviates(end, units[i][1]);
        if (named && bytes >= 1 && bytes < 0x1p63)
            return (uint64_t)bytes;
    }
    refuse("--memory-limit", text, "a size such as 512M or 2G");
}

static void read_problem_option(int option, const char *text, struct trmm_problem *p)
{
    if (option == 'm')
        p->m = number("-m", text, 0, TRMM_MAX_SIZE);
    else if (option == 'n')
        p->n = number("-n", text, 0, TRMM_MAX_SIZE);
    else if (option == LDA)
        p->lda = number("--lda", text, 1, TRMM_MAX_SIZE);
    else if (option == LDB)
        p->ldb = number("--ldb", text, 1, TRMM_MAX_SIZE);
    else if (option == PRECISION)
        p->precision = LETTER("--precision", "s, d, c or z", "Ssingle", "Ddouble", "Ccomplex", "Z");
    else if (option == SIDE)
        p->side = LETTER("--side", "left or right", "Lleft", "Rright");
    else if (option == UPLO)
        p->uplo = LETTER("--uplo", "lower or upper", "Llower", "Uupper");
    else if (option == TRANS)
        p->trans = LETTER("--trans", "n, t or c", "Nnone", "Nnotrans", "Ttranspose", "Cconjugate");
    else if (option == DIAG)
        p->diag = LETTER("--diag", "nonunit or unit", "Nnonunit", "Nnon-unit", "Uunit");
    else if (option == VARIANT)
        read_variant(text, p);
    else if ((p->alpha[1] = 0, !read_list(text, p->alpha, 2)))
        refuse("--alpha", text, "a finite number, or two with a comma between");
}

static void read_option(int option, const char *text, struct settings *s)
{
    if (option == DEVICE) {
        if (s->device_count == MOST_DEVICES)
            refuse("--device", text, "among the first 64");
        s->devices[s->device_count++] = text;
    } else if (option == TILE) {
        s->options.tile = number("--tile", text, 1, TRMM_MAX_SIZE);
    } else if (option == WEIGHTS) {
        read_weights(text, s);
    } else if (option == MEMORY_LIMIT) {
        s->options.memory_limit = read_bytes(text);
    } else if (option == REPEAT) {
        s->repeats = (int)number("--repeat", text, 1, MOST_REPEATS);
    } else if (option == PORTABLE) {
        s->options.portable = true;
    } else if (option == COMPARE) {
        s->compare = true;
    } else if (option == PROGRESS) {
        s->progress = true;
    } else if (option == VERSION) {
        s->version = true;
    } else if (option == 'h') {
        s->help = true;
    } else if (option == '?') {
        ranks_fail(EXIT_USAGE, "--help lists the options");
    } else {
        read_problem_option(option, text, &s->problem);
    }
}

static void fill_in_defaults(struct settings *s)
{
    struct trmm_problem *p = &s->problem;
    int64_t order = toupper(p->side) == 'L' ? p->m : p->n;
    if (!p->lda)
        p->lda = order ? order : 1;
    if (!p->ldb)
        p->ldb = p->m ? p->m : 1;
    if (isnan(p->alpha[0])) {
        p->alpha[0] = 3.5;
        p->alpha[1] = trmm_is_complex(p) ? -4.2 : 0;
    }
    if (!s->repeats)
        s->repeats = s->compare ? 7 : 1;
}

/* Otherwise they would wait for one another in different places, or judge parts of different
 * products as one. Devices, tiles and memory are each rank's own affair. */
static void check_that_ranks_agree(const struct settings *s)
{
    const struct trmm_problem *p = &s->problem;
    const struct {
        const char *option;
        double value;
    } shared[] = {{"--help", s->help},
                  {"--version", s->version},
                  {"--precision", p->precision},
                  {"--side", p->side},
                  {"--uplo", p->uplo},
                  {"--trans", p->trans},
                  {"--diag", p->diag},
                  {"-m", (double)p->m},
                  {"-n", (double)p->n},
                  {"--alpha", p->alpha[0]},
                  {"--alpha", p->alpha[1]},
                  {"--repeat", s->repeats},
                  {"--weights", s->weight_count > 0}};
    for (size_t i = 0; i < sizeof shared / sizeof shared[0]; i++) {
        double most = shared[i].value;
        ranks_max(&most, 1);
        if (most != shared[i].value)
            ranks_fail(EXIT_USAGE, "%s differs between the ranks", shared[i].option);
    }
}

void settings_read(int argc, char **argv, struct settings *out)
{
    *out = (struct settings){.problem = {'D', 'L', 'L', 'N', 'N', 2048, 2048, .alpha = {NAN}}};
    argv[0] = "axle-trmm"; /* for getopt's own complaints */
    for (int option; (option = getopt_long(argc, argv, "hm:n:", options, NULL)) != -1;)
        read_option(option, optarg, out);
    if (optind < argc)
        ranks_fail(EXIT_USAGE, "unexpected argument \"%s\"; --help lists the options",
                   argv[optind]);
    fill_in_defaults(out);
    struct trmm_problem *p = &out->problem;
    if (trmm_check(p, p) != AXLE_OK)
        ranks_fail(EXIT_USAGE, "%s", axle_last_error());
    if (!trmm_is_double(p) && fmax(fabs(p->alpha[0]), fabs(p->alpha[1])) > FLT_MAX)
        ranks_fail(EXIT_USAGE, "--alpha is too large for single precision");
    if (out->compare && ranks.count > 1)
        ranks_fail(EXIT_USAGE, "--compare needs a single rank");
    check_that_ranks_agree(out);
}

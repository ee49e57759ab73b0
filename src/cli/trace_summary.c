#include "trace_summary.h"

#include "trace_reader.h"
#include "trace_totals.h"

#include <stdio.h>

struct words {
    char text[32];
};

static struct words time_words(double microseconds)
{
    struct words words;
    double scale = microseconds < 1e3 ? 1 : microseconds < 1e6 ? 1e3 : 1e6;
    snprintf(words.text, sizeof words.text, "%.3f %s", microseconds / scale,
             scale == 1     ? "us"
             : scale == 1e3 ? "ms"
                            : "s");
    return words;
}

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* Names are the program's, and must not steer the terminal. */
static void print_text(const char *text, int width)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++, width--) {
        bool is_c1_control = c[0] == 0xc2 && c[1] < 0xa0;
        c += is_c1_control;
        putchar(*c < ' ' || *c == 0x7f || is_c1_control ? '?' : *c);
    }
    printf("%*s", width > 0 ? width : 0, "");
}

/* The name comes last, since it may be of any length. */
static void end_row(const json_t *row)
{
    fputs("  ", stdout);
    print_text(trace_text(row, "device"), 12);
    putchar(' ');
    print_text(trace_text(row, "name"), 0);
    if (trace_number(row, "failed") > 0)
        printf(" (%.0f failed)", trace_number(row, "failed"));
    putchar('\n');
}

static void print_table(const json_t *rows, const char *title, bool with_bytes)
{
    if (!json_array_size(rows))
        return;
    double all = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        all += trace_number(json_array_get(rows, i), "total_us");
    printf("\n%s\n%11s %6s %9s %11s %11s  %-12s name\n", title, "total", "share", "count",
           with_bytes ? "MB" : "mean", with_bytes ? "GB/s" : "longest", "on");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        double total = trace_number(row, "total_us");
        double count = trace_number(row, "count");
        double bytes = trace_number(row, "bytes");
        printf("%11s %5.1f%% %9.0f ", time_words(total).text, percent(total, all), count);
        if (with_bytes)
            printf("%11.3f %11.2f", bytes / 1e6, total > 0 ? bytes / total / 1e3 : 0);
        else
            printf("%11s %11s", time_words(total / count).text,
                   time_words(trace_number(row, "max_us")).text);
        end_row(row);
    }
}

static void print_streams(const json_t *streams, double active)
{
    if (!json_array_size(streams))
        return;
    printf("\nStreams, over the %s from the first command to the last\n", time_words(active).text);
    printf("%11s %6s %9s %11s %11s  %-12s name\n", "busy", "share", "commands", "waiting", "stream",
           "on");
    for (size_t i = 0; i < json_array_size(streams); i++) {
        const json_t *row = json_array_get(streams, i);
        double busy = trace_number(row, "busy_us");
        printf("%11s %5.1f%% %9.0f %11s %11.0f", time_words(busy).text, percent(busy, active),
               trace_number(row, "commands"), time_words(trace_number(row, "waiting_us")).text,
               trace_number(row, "number"));
        end_row(row);
    }
}

static void print_unfinished(const json_t *rows)
{
    if (json_array_size(rows))
        printf("\nBegun and never ended\n%11s %-16s %23s  %-12s name\n", "at", "kind",
               "stream or thread", "on");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("%11s ", time_words(trace_number(row, "began_us")).text);
        print_text(trace_text(row, "kind"), 16);
        printf(" %23.0f", trace_number(row, "track"));
        end_row(row);
    }
}

static void print_tables(const json_t *totals)
{
    printf("A trace of %s", time_words(trace_number(totals, "length_us")).text);
    puts(json_is_true(json_object_get(totals, "ended"))
             ? ""
             : ", which was not ended: its process died or still runs, or the disk was full");
    if (trace_number(totals, "dropped") > 0)
        printf("%.0f records were dropped, so these figures are too low\n",
               trace_number(totals, "dropped"));
    print_table(json_object_get(totals, "kernels"), "Kernels", false);
    print_table(json_object_get(totals, "transfers"), "Copies and fills", true);
    print_table(json_object_get(totals, "other_commands"), "Other commands", false);
    print_streams(json_object_get(totals, "streams"), trace_number(totals, "active_us"));
    print_table(json_object_get(totals, "ranges"), "Ranges", false);
    print_table(json_object_get(totals, "calls"), "The host's calls and waits", false);
    print_unfinished(json_object_get(totals, "unfinished"));
}

int trace_summary_print(const char *path, bool as_json)
{
    json_t *totals = trace_totals(path);
    if (!totals)
        return 1;
    if (as_json) {
        json_dumpf(totals, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(14));
        putchar('\n');
    } else {
        print_tables(totals);
    }
    json_decref(totals);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    perror("axle: cannot write the summary");
    return 1;
}

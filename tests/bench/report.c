/* Judges each row, prints it, and keeps it for the JSON file. */
#include "bench.h"
#include "json_text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    NAME_WIDTH = 38,
    FIGURE_WIDTH = 17
};

static const char *const relation_names[] = {"speed-up", "cost", "added"};

static const char *path;
static json_t *document, *facts, *peers, *rows;
static const char *section;
static bool section_is_shown;
static int misses;

static json_t *checked(json_t *value)
{
    if (!value)
        give_up("the report", "out of memory");
    return value;
}

void report_open(const char *json_path, int samples)
{
    path = json_path;
    FILE *file = path ? fopen(path, "ae") : NULL; /* an earlier run stays until this one ends */
    if (file)
        fclose(file);
    else if (path)
        give_up(path, strerror(errno));
    document = checked(json_pack("{s:i, s:o, s:o, s:o}", "samples", samples, "machine",
                                 facts = json_object(), "peers", peers = json_object(), "rows",
                                 rows = json_array()));
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("Medians of %d samples, +- half the range between the quartiles\n", samples);
}

void report_fact(const char *key, const char *text)
{
    printf("%s: %s\n", key, text);
    json_object_set_new(facts, key, checked(json_text(text)));
}

void report_show_section(void)
{
    if (!section_is_shown)
        printf("\n%s\n", section);
    section_is_shown = true;
}

static void note_peer(const char *name, const char *key, const char *text)
{
    if (json_object_get(peers, name))
        return;
    report_show_section();
    printf("  %s, %s: %s\n", name, key, text);
    json_object_set_new(peers, name, checked(json_pack("{s:o}", key, json_text(text))));
}

void report_peer(const char *name, const char *version)
{
    note_peer(name, "version", version);
}

void report_missing_peer(const char *name, const char *why)
{
    note_peer(name, "skipped", why);
}

void report_section(const char *title)
{
    section = title;
    section_is_shown = false;
}

static json_t *show_figure(const struct figure *figure, const char *unit)
{
    double value = figure->median;
    if (!unit) {
        unit = value < 1e3 ? "ns" : value < 1e6 ? "us" : "ms";
        value /= value < 1e3 ? 1 : value < 1e6 ? 1e3 : 1e6;
    }
    printf(" %6.*f %-3s", value < 10 ? 2 : value < 100 ? 1 : 0, value, unit);
    if (!figure->samples) {
        printf("%6s", "");
        return checked(json_pack("{s:s, s:f}", "name", figure->name, "median", figure->median));
    }
    printf("+-%3.0f%%", 50 * (figure->high - figure->low) / figure->median);
    return checked(json_pack("{s:s, s:f, s:f, s:f, s:i}", "name", figure->name, "median",
                             figure->median, "low", figure->low, "high", figure->high, "samples",
                             figure->samples));
}

static void show_target(json_t *figure, bool least, double target, double value, const char *unit)
{
    if (target <= 0)
        return;
    bool met = least ? value >= target : value <= target;
    printf("  %s %g%s%s %s", least ? ">=" : "<=", target, strcmp(unit, "x") == 0 ? "" : " ", unit,
           met ? "met" : "MISSED");
    misses += !met;
    if (!json_object_get(figure, "targets"))
        json_object_set_new(figure, "targets", json_array());
    json_array_append_new(
        json_object_get(figure, "targets"),
        checked(json_pack("{s:f, s:b}", least ? "at_least" : "at_most", target, "met", met)));
}

static json_t *show_peer(const struct result *result, const struct figure *peer, bool is_fastest)
{
    double ours = result->figures[0].median;
    double value = result->relation == SPEED_UP ? peer->median / ours
                   : result->relation == COST   ? ours / peer->median
                                                : ours - peer->median;
    const char *unit = result->relation == ADDED ? "ns" : "x";
    printf("  %-19s", peer->name);
    json_t *figure = show_figure(peer, result->unit);
    printf(result->relation == ADDED ? "  %-8s %+6.0f %s" : "  %-8s %8.2f%s",
           relation_names[result->relation], value, unit);
    json_object_set_new(figure, relation_names[result->relation], json_real(value));
    show_target(figure, result->relation == SPEED_UP, peer->target, value, unit);
    if (is_fastest)
        show_target(figure, result->relation == SPEED_UP, result->target, value, unit);
    return figure;
}

static void show_figures(const struct result *result, json_t *row)
{
    const struct figure *figures = result->figures;
    const char *unit = result->unit ? result->unit : "ns";
    int fastest = 1;
    for (int i = 2; i < result->count; i++)
        if (figures[i].median < figures[fastest].median)
            fastest = i;
    json_t *ours = show_figure(&figures[0], result->unit);
    json_t *theirs = json_array();
    for (int i = 1; i < result->count; i++) {
        if (i > 1)
            printf("\n%*s", NAME_WIDTH + FIGURE_WIDTH, "");
        json_array_append_new(theirs, show_peer(result, &figures[i], i == fastest));
    }
    show_target(ours, false, result->limit, figures[0].median, unit);
    putchar('\n');
    if (*result->note)
        printf("  %s\n", result->note);
    json_object_update_new(row,
                           checked(json_pack("{s:s, s:b, s:o, s:o, s:o}", "unit", unit,
                                             "has_rivals", result->has_rivals, "axle", ours,
                                             "peers", theirs, "note", json_text(result->note))));
}

bool report(const struct result *result)
{
    int earlier_misses = misses;
    json_t *row = checked(json_pack("{s:s, s:s}", "section", section, "name", result->name));
    json_array_append_new(rows, row);
    report_show_section();
    printf("%-*s", NAME_WIDTH, result->name);
    if (result->count) {
        show_figures(result, row);
    } else {
        printf(" skipped: %s\n", result->note);
        json_object_set_new(row, "skipped", json_text(result->note));
    }
    return misses == earlier_misses;
}

void report_skipped(const char *name, const char *why)
{
    struct result result = {.name = name};
    snprintf(result.note, sizeof result.note, "%s", why);
    report(&result);
}

void report_merge(const char *json_path)
{
    json_error_t error;
    json_t *other = json_load_file(json_path, 0, &error);
    if (!other)
        give_up(json_path, error.text);
    json_object_update_missing(facts, json_object_get(other, "machine"));
    json_object_update_missing(peers, json_object_get(other, "peers"));
    json_array_extend(rows, json_object_get(other, "rows"));
    json_decref(other);
}

int report_count(void)
{
    return (int)json_array_size(rows);
}

void report_close(void)
{
    if (path && json_dump_file(document, path, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) != 0)
        give_up(path, strerror(errno));
    json_decref(document);
}

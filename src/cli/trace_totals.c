#include "trace_totals.h"

#include "trace_reader.h"

#include <stdlib.h>
#include <string.h>

enum table {
    KERNELS,
    TRANSFERS,
    OTHERS,
    RANGES,
    CALLS,
    TABLES
};

static const char *const table_names[TABLES] = {"kernels", "transfers", "other_commands", "ranges",
                                                "calls"};

/* Times are microseconds, as in the file. */
struct totals {
    json_t *devices;        /* by pid, its name */
    json_t *tracks;         /* by pid and tid */
    json_t *tables[TABLES]; /* rows, by device and name */
    double first, last;     /* of what streams did */
    double now, dropped;
    bool any_command, ended;
};

static bool is(const json_t *event, const char *key, const char *text)
{
    return strcmp(trace_text(event, key), text) == 0;
}

static void add(json_t *row, const char *key, double amount)
{
    json_t *sum = json_object_get(row, key);
    if (json_is_integer(sum))
        json_integer_set(sum, json_integer_value(sum) + (amount < 1e15 ? (json_int_t)amount : 0));
    else
        json_real_set(sum, json_real_value(sum) + amount);
}

struct key {
    char text[64];
};

static struct key key_of(const json_t *event, bool with_tid)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "%.17g %.17g", trace_number(event, "pid"),
             with_tid ? trace_number(event, "tid") : 0);
    return key;
}

static json_t *track_of(struct totals *totals, const json_t *event)
{
    struct key key = key_of(event, true);
    json_t *track = json_object_get(totals->tracks, key.text);
    if (track)
        return track;
    track =
        json_pack("{sO* ss ss si sf sf sf sf s[]}", "number", json_object_get(event, "tid"), "name",
                  "", "device", trace_text(totals->devices, key_of(event, false).text), "commands",
                  0, "busy_us", 0.0, "waiting_us", 0.0, "last", 0.0, "last_us", 0.0, "open");
    json_object_set_new(totals->tracks, key.text, track);
    return track;
}

static void add_row(json_t *table, const json_t *track, const json_t *event, double duration)
{
    const char *device = trace_text(track, "device");
    const char *name = trace_text(event, "name");
    char *key;
    if (asprintf(&key, "%s %s", device, name) < 0)
        return;
    json_t *row = json_object_get(table, key);
    if (!row) {
        row = json_pack("{ss ss si sf sf si si}", "name", name, "device", device, "count", 0,
                        "total_us", 0.0, "max_us", 0.0, "bytes", 0, "failed", 0);
        json_object_set_new(table, key, row);
    }
    free(key);
    const json_t *args = json_object_get(event, "args");
    add(row, "count", json_object_get(args, "calls") ? trace_number(args, "calls") : 1);
    add(row, "total_us", duration);
    add(row, "bytes", trace_number(args, "bytes"));
    add(row, "failed", strncmp(trace_text(args, "status"), "AXLE_ERROR", 10) == 0);
    if (duration > trace_number(row, "max_us"))
        json_real_set(json_object_get(row, "max_us"), duration);
}

/* A replay follows its commands and has their number, so it replaces their time. */
static void add_work(json_t *track, const json_t *event, double duration)
{
    double number = trace_number(json_object_get(event, "args"), "n");
    double within = number == trace_number(track, "last") ? trace_number(track, "last_us") : 0;
    bool replays = is(event, "cat", "replay");
    add(track, "commands", !replays || within == 0);
    add(track, "busy_us", replays ? duration - within : duration);
    json_real_set(json_object_get(track, "last"), number);
    json_real_set(json_object_get(track, "last_us"), within + duration);
}

static void add_slice(struct totals *totals, const json_t *event, double begin, double duration)
{
    json_t *track = track_of(totals, event);
    if (is(event, "cat", "record") || is(event, "cat", "resume"))
        return;
    if (is(event, "cat", "wait")) {
        add(track, "waiting_us", duration);
        return;
    }
    enum table table = is(event, "cat", "kernel")                             ? KERNELS
                       : is(event, "cat", "copy") || is(event, "cat", "fill") ? TRANSFERS
                       : is(event, "cat", "call") || is(event, "cat", "sync") ? CALLS
                       : is(event, "cat", "range")                            ? RANGES
                                                                              : OTHERS;
    add_row(totals->tables[table], track, event, duration);
    if (table == CALLS || table == RANGES)
        return;
    add_work(track, event, duration);
    if (!totals->any_command || begin < totals->first)
        totals->first = begin;
    if (!totals->any_command || begin + duration > totals->last)
        totals->last = begin + duration;
    totals->any_command = true;
}

static void end_slice(struct totals *totals, const json_t *event)
{
    json_t *open = json_object_get(track_of(totals, event), "open");
    for (size_t i = json_array_size(open); i--;) {
        if (!is(json_array_get(open, i), "name", trace_text(event, "name")))
            continue;
        double begin = trace_number(json_array_get(open, i), "ts");
        json_array_remove(open, i);
        add_slice(totals, event, begin, trace_number(event, "ts") - begin);
        return;
    }
}

static void visit(void *user, json_t *event)
{
    struct totals *totals = user;
    json_t *args = json_object_get(event, "args");
    double begin = trace_number(event, "ts");
    double duration = trace_number(event, "dur");
    if (begin + duration > totals->now)
        totals->now = begin + duration;
    if (is(event, "ph", "X"))
        add_slice(totals, event, begin, duration);
    else if (is(event, "ph", "B"))
        json_array_append(json_object_get(track_of(totals, event), "open"), event);
    else if (is(event, "ph", "E"))
        end_slice(totals, event);
    else if (is(event, "name", "process_name"))
        json_object_set(totals->devices, key_of(event, false).text, json_object_get(args, "name"));
    else if (is(event, "name", "thread_name"))
        json_object_set(track_of(totals, event), "name", json_object_get(args, "name"));
    else if (is(event, "name", "dropped"))
        totals->dropped = trace_number(args, "records");
    else if (is(event, "name", "axle_trace_end"))
        totals->ended = true;
}

static int longer_first(const void *a, const void *b)
{
    double first = trace_number(*(json_t *const *)a, "total_us");
    double second = trace_number(*(json_t *const *)b, "total_us");
    return (first < second) - (first > second);
}

static json_t *sorted(json_t *table)
{
    json_t **rows = (json_t **)calloc(json_object_size(table) + 1, sizeof(json_t *));
    if (!rows)
        return NULL;
    size_t count = 0;
    const char *key;
    json_t *row;
    json_object_foreach(table, key, row) rows[count++] = row;
    qsort((void *)rows, count, sizeof(json_t *), longer_first);
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(array, rows[i]);
    free((void *)rows);
    return array;
}

static json_t *report(struct totals *totals)
{
    json_t *streams = json_array();
    json_t *unfinished = json_array();
    const char *key;
    json_t *track;
    json_object_foreach(totals->tracks, key, track)
    {
        json_t *open = json_object_get(track, "open");
        for (size_t i = 0; i < json_array_size(open); i++) {
            const json_t *event = json_array_get(open, i);
            json_array_append_new(
                unfinished,
                json_pack("{ss ss ss sO* sf}", "name", trace_text(event, "name"), "kind",
                          trace_text(event, "cat"), "device", trace_text(track, "device"), "track",
                          json_object_get(track, "number"), "began_us", trace_number(event, "ts")));
        }
        json_object_del(track, "open");
        json_object_del(track, "last");
        json_object_del(track, "last_us");
        if (!is(track, "device", "host"))
            json_array_append(streams, track);
    }
    json_t *result = json_pack("{sb sf sf si so so}", "ended", totals->ended, "length_us",
                               totals->now, "active_us", totals->last - totals->first, "dropped", 0,
                               "streams", streams, "unfinished", unfinished);
    add(result, "dropped", totals->dropped);
    for (enum table table = 0; table < TABLES; table++)
        json_object_set_new(result, table_names[table], sorted(totals->tables[table]));
    return result;
}

json_t *trace_totals(const char *path)
{
    struct totals totals = {.devices = json_object(), .tracks = json_object()};
    for (enum table table = 0; table < TABLES; table++)
        totals.tables[table] = json_object();
    json_t *result = trace_read(path, visit, &totals) ? report(&totals) : NULL;
    for (enum table table = 0; table < TABLES; table++)
        json_decref(totals.tables[table]);
    json_decref(totals.tracks);
    json_decref(totals.devices);
    return result;
}

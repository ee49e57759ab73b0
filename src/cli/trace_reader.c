#include "trace_reader.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    FORMAT_VERSION = 1
};

static int next_sign(FILE *file)
{
    int c;
    do
        c = getc(file);
    while (c == ' ' || (c >= '\t' && c <= '\r'));
    return c;
}

static json_t *next_event(FILE *file, json_error_t *error)
{
    return json_loadf(file, JSON_DISABLE_EOF_CHECK, error);
}

/* These give what is wrong with the file, or NULL. */

static const char *read_head(FILE *file)
{
    int first = next_sign(file);
    if (first == EOF)
        return "it is empty";
    json_t *head = first == '[' ? next_event(file, NULL) : NULL;
    bool is_ours = strcmp(trace_text(head, "name"), "axle_trace") == 0;
    double version = trace_number(json_object_get(head, "args"), "version");
    json_decref(head);
    if (!is_ours)
        return "it is not a trace of Axle's";
    return version == FORMAT_VERSION ? NULL
                                     : "its format is of another version; use a newer axle command";
}

static const char *read_events(FILE *file, void (*visit)(void *, json_t *), void *user)
{
    static char damage[JSON_ERROR_TEXT_LENGTH + 64];
    for (unsigned long long count = 1;; count++) {
        json_error_t error = {.text = "a comma is missing"};
        int sign = next_sign(file);
        json_t *event = sign == ',' ? next_event(file, &error) : NULL;
        if (!event && (sign == ']' || feof(file)))
            return NULL;
        if (!event) {
            snprintf(damage, sizeof damage, "it is damaged after event %llu: %s", count,
                     error.text);
            return damage;
        }
        visit(user, event);
        json_decref(event);
    }
}

bool trace_read(const char *path, void (*visit)(void *user, json_t *event), void *user)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    const char *fault = file ? read_head(file) : strerror(errno);
    if (!fault)
        fault = read_events(file, visit, user);
    if (!fault && next_sign(file) == '[') /* runtimes that took turns at one pipe */
        fprintf(stderr, "axle: \"%s\" holds several traces; this is the first\n", path);
    if (file && ferror(file))
        fault = strerror(errno);
    if (fault)
        fprintf(stderr, "axle: cannot read \"%s\": %s\n", path, fault);
    if (file)
        fclose(file);
    return !fault;
}

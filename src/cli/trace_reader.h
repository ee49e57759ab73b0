/* Reading a trace one event at a time, so that its length does not matter. */
#ifndef CLI_TRACE_READER_H
#define CLI_TRACE_READER_H

#include <jansson.h>
#include <stdbool.h>

/* Visits each event after the first, which names the format. The file may stop anywhere, as that of
 * a process that died. False, with a message on stderr, if it is no trace or is damaged. A path of
 * "-" is the standard input. */
bool trace_read(const char *path, void (*visit)(void *user, json_t *event), void *user);

/* "" if the member is missing, or no string. */
static inline const char *trace_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Likewise 0. */
static inline double trace_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

#endif

/* Records as the events of a Chrome trace. The manual describes the format, and users keep such
 * files: a change that an old reader would misread needs a new FORMAT_VERSION. */
#ifndef TRACE_JSON_H
#define TRACE_JSON_H

#include "trace/buffer.h"
#include "trace/file.h"

#define FORMAT_VERSION 1
#define MOST_DEVICES 256 /* further ones are shown as part of the last */

/* All zeros to begin with. */
struct json {
    uint64_t origin, arrow_count, dropped;
    uint32_t device_count;
    const char *devices[MOST_DEVICES];
    struct trace_file file;
};

/* The file is open. */
void json_begin(struct json *json);
void json_write(struct json *json, const axle_trace_record *record, enum phase phase);
void json_end(struct json *json);

#endif

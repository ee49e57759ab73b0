#ifndef CLI_JSON_TEXT_H
#define CLI_JSON_TEXT_H

#include <jansson.h>

/* A JSON string from any bytes. Paths and drivers' names need not be UTF-8, but JSON must: in such
 * a text, each byte past ASCII becomes a question mark. */
json_t *json_text(const char *bytes);

#endif

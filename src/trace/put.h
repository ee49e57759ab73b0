/* Writing JSON's numbers and strings, in any locale. printf alone would cost more than a command
 * may. Each of these gives the end of what it wrote, and may spoil a few bytes past that. */
#ifndef TRACE_PUT_H
#define TRACE_PUT_H

#include <stdint.h>
#include <string.h>

#define PUT(out, literal) ((char *)memcpy(out, literal, sizeof literal - 1) + sizeof literal - 1)

char *put_number(char *out, uint64_t value);
char *put_thousandths(char *out, uint64_t value);

/* The inside of a string. A byte that is not UTF-8 becomes U+FFFD. */
char *put_text(char *out, const char *text);

/* For what is rare: `before` as it is, and then a number, or a text and its closing quote. */
char *put_field(char *out, const char *before, uint64_t value);
char *put_string(char *out, const char *before, const char *text);

#endif

/* Names and settings as people type them. None of this depends on the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A piece of a longer string, with no terminator. Print it with "%.*s" and TEXT_ARGS. */
struct text {
    const char *start;
    size_t length;
};

#define TEXT_ARGS(text) (int)((text).length < 256 ? (text).length : 256), (text).start

/* Without the white space around it. NULL gives an empty text. */
struct text text_of(const char *string);

/* An environment variable, likewise. */
struct text text_of_setting(const char *name);

/* Takes what precedes the first separator out of *rest, and trims it. rest->start becomes NULL
 * if there was no separator. */
struct text text_split(struct text *rest, char separator);

bool text_equals(struct text text, const char *lower_case);

/* 1, on, yes or true; 0, off, no or false. */
bool text_to_switch(struct text text, bool *out);

/* Decimal digits only. */
bool text_to_number(struct text text, uint32_t *out);

/* Writes the text in lower case, terminated. False if it does not fit. */
bool text_to_lower(struct text text, char *out, size_t size);

#endif

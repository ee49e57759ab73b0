#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static struct text trim(const char *start, size_t length)
{
    for (; length && is_space(*start); length--)
        start++;
    while (length && is_space(start[length - 1]))
        length--;
    return (struct text){start, length};
}

struct text text_of(const char *string)
{
    return string ? trim(string, strlen(string)) : (struct text){"", 0};
}

struct text text_of_setting(const char *name)
{
    /* A set-user-ID program must not load code or write logs on its caller's say-so. */
    return text_of(secure_getenv(name));
}

struct text text_split(struct text *rest, char separator)
{
    struct text whole = *rest;
    const char *found = memchr(whole.start, separator, whole.length);
    size_t length = found ? (size_t)(found - whole.start) : whole.length;
    *rest = found ? trim(found + 1, whole.length - length - 1) : (struct text){NULL, 0};
    return trim(whole.start, length);
}

bool text_equals(struct text text, const char *lower_case)
{
    if (strlen(lower_case) != text.length)
        return false;
    for (size_t i = 0; i < text.length; i++)
        if (lower(text.start[i]) != lower_case[i])
            return false;
    return true;
}

bool text_to_switch(struct text text, bool *out)
{
    static const char words[][6] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (text_equals(text, words[i])) {
            *out = i % 2;
            return true;
        }
    return false;
}

bool text_to_number(struct text text, uint32_t *out)
{
    uint64_t value = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] < '0' || text.start[i] > '9')
            return false;
        value = value * 10 + (uint64_t)(text.start[i] - '0');
        if (value > UINT32_MAX)
            return false;
    }
    *out = (uint32_t)value;
    return text.length > 0;
}

bool text_to_lower(struct text text, char *out, size_t size)
{
    if (text.length >= size)
        return false;
    for (size_t i = 0; i < text.length; i++)
        out[i] = lower(text.start[i]);
    out[text.length] = '\0';
    return true;
}

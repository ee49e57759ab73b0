#include "trace/put.h"

#include <endian.h>
#include <stdio.h>

/* Eight digits at once, the first in the lowest byte. */
static uint64_t digits_of(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t high = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = high | (fours - high * 100) << 16;
    high = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return high | (twos - high * 10) << 8;
}

static char *put_digits(char *out, uint64_t digits, unsigned skipped)
{
    uint64_t text = htole64((digits | UINT64_C(0x3030303030303030)) >> 8 * skipped);
    memcpy(out, &text, sizeof text);
    return out + sizeof text - skipped;
}

/* NOLINTNEXTLINE(misc-no-recursion): twice at most */
__attribute__((noinline)) char *put_number(char *out, uint64_t value)
{
    if (value < 10) {
        *out = (char)('0' + value);
        return out + 1;
    }
    if (value >= 100000000)
        return put_digits(put_number(out, value / 100000000), digits_of(value % 100000000), 0);
    uint64_t digits = digits_of((uint32_t)value);
    return put_digits(out, digits, (unsigned)__builtin_ctzll(digits) / 8);
}

__attribute__((noinline)) char *put_thousandths(char *out, uint64_t value)
{
    unsigned rest = value % 1000;
    out = put_number(out, value / 1000);
    out[0] = '.';
    out[1] = (char)('0' + rest / 100);
    out[2] = (char)('0' + rest / 10 % 10);
    out[3] = (char)('0' + rest % 10);
    return out + 4;
}

/* Of the well-formed UTF-8 sequence that starts there with a byte past 127, or 0. */
static int sequence_length(const unsigned char *text)
{
    unsigned lead = text[0];
    int length = lead < 0xc2 || lead > 0xf4 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (text[1] < (lead == 0xe0   ? 0xa0
                   : lead == 0xf0 ? 0x90
                                  : 0) ||
        text[1] > (lead == 0xed   ? 0x9f
                   : lead == 0xf4 ? 0x8f
                                  : 0xff))
        return 0;
    for (int i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

/* Only controls get a \u, since Perfetto shows that as it is written. */
__attribute__((noinline)) char *put_text(char *out, const char *text)
{
    for (unsigned char c; (c = (unsigned char)*text); text++) {
        int length;
        if (c >= ' ' && c < 0x80 && c != '"' && c != '\\') {
            *out++ = (char)c;
        } else if (c > 0x7f && (length = sequence_length((const unsigned char *)text))) {
            out = mempcpy(out, text, (size_t)length);
            text += length - 1;
        } else if (c > 0x7f) {
            out = PUT(out, "\xef\xbf\xbd");
        } else {
            out += sprintf(out, c < ' ' ? "\\u%04x" : "\\%c", c);
        }
    }
    return out;
}

__attribute__((noinline)) char *put_field(char *out, const char *before, uint64_t value)
{
    return put_number(stpcpy(out, before), value);
}

__attribute__((noinline)) char *put_string(char *out, const char *before, const char *text)
{
    return PUT(put_text(stpcpy(out, before), text), "\"");
}

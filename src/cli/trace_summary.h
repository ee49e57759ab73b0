#ifndef CLI_TRACE_SUMMARY_H
#define CLI_TRACE_SUMMARY_H

#include <stdbool.h>

/* `axle trace summary`. Gives the exit status. */
int trace_summary_print(const char *path, bool as_json);

#endif

/* Adding up a trace. Memory grows with the number of names and streams, but not of events. */
#ifndef CLI_TRACE_TOTALS_H
#define CLI_TRACE_TOTALS_H

#include <jansson.h>

/* The object that `axle trace summary --json` prints, or NULL after a message on stderr. */
json_t *trace_totals(const char *path);

#endif

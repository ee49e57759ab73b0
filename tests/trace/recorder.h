/* A traced runtime whose callback keeps the records. */
#ifndef TRACE_RECORDER_H
#define TRACE_RECORDER_H

#include "support.h"

#define MOST_RECORDS 2048
#define PRECISION 1000 /* nanoseconds */

struct recorder {
    axle_runtime *runtime;
    size_t count;
    axle_trace_record records[MOST_RECORDS];
    char texts[MOST_RECORDS][4][40];
};

/* Set-up and tear-down that make *state one of those, with that backend if it is not NULL. */
int recorder_open(void **state, axle_backend_entry_fn entry);
int recorder_close(void **state);

/* These flush first. A stream of 0 is any. */
size_t count_records(struct recorder *recorder, uint32_t kind, uint32_t stream);
const axle_trace_record *nth_record(struct recorder *recorder, uint32_t kind, uint32_t stream,
                                    size_t index);

uint64_t host_time(void);
void assert_within(const axle_trace_record *record, uint64_t earliest, uint64_t latest);

#endif

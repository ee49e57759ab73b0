/* What streams do, as records: the observer that a traced runtime gives them. */
#ifndef TRACE_TRACKS_H
#define TRACE_TRACKS_H

#include "stream/observer.h"

extern const struct observer tracks_observer;

/* Sets the record's bytes, source, destination and flags. */
void tracks_describe_copy(const struct copy *copy, axle_trace_record *record);

#endif

#include "recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void keep(void *user, const axle_trace_record *record)
{
    struct recorder *recorder = user;
    if (recorder->count == MOST_RECORDS || record->struct_size != sizeof *record ||
        record->end_ns < record->begin_ns || !record->name)
        abort();
    axle_trace_record *kept = &recorder->records[recorder->count];
    *kept = *record;
    const char **texts[] = {&kept->name, &kept->device, &kept->source, &kept->destination};
    for (size_t i = 0; i < COUNT(texts); i++) {
        char *copy = recorder->texts[recorder->count][i];
        snprintf(copy, sizeof recorder->texts[0][0], "%s", *texts[i] ? *texts[i] : "");
        *texts[i] = copy;
    }
    /* Readers look only at what a flush has given them. */
    __atomic_store_n(&recorder->count, recorder->count + 1, __ATOMIC_RELEASE);
}

int recorder_open(void **state, axle_backend_entry_fn entry)
{
    struct recorder *recorder = *state = calloc(1, sizeof *recorder);
    axle_runtime_options options = {sizeof options, .trace = keep, .trace_user = recorder};
    assert_non_null(recorder);
    assert_ok(axle_runtime_create(&options, &recorder->runtime));
    if (entry)
        assert_ok(axle_backend_register(recorder->runtime, entry, NULL));
    return 0;
}

int recorder_close(void **state)
{
    struct recorder *recorder = *state;
    axle_runtime_release(recorder->runtime);
    free(recorder);
    return 0;
}

static size_t search(struct recorder *recorder, uint32_t kind, uint32_t stream, size_t index,
                     const axle_trace_record **out)
{
    assert_ok(axle_trace_flush(recorder->runtime));
    size_t found = 0;
    for (size_t i = 0; i < __atomic_load_n(&recorder->count, __ATOMIC_ACQUIRE); i++) {
        const axle_trace_record *record = &recorder->records[i];
        if (record->kind == kind && (!stream || record->stream == stream) && found++ == index)
            *out = record;
    }
    return found;
}

size_t count_records(struct recorder *recorder, uint32_t kind, uint32_t stream)
{
    const axle_trace_record *first;
    return search(recorder, kind, stream, 0, &first);
}

const axle_trace_record *nth_record(struct recorder *recorder, uint32_t kind, uint32_t stream,
                                    size_t index)
{
    const axle_trace_record *record = &recorder->records[0];
    if (search(recorder, kind, stream, index, &record) <= index)
        fail_msg("there is no record %zu of kind %u for stream %u", index, kind, stream);
    return record;
}

uint64_t host_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void assert_within(const axle_trace_record *record, uint64_t earliest, uint64_t latest)
{
    assert_in_range(record->begin_ns, earliest - PRECISION, latest + PRECISION);
    assert_in_range(record->end_ns, earliest - PRECISION, latest + PRECISION);
}

#include "trace/json.h"

#include "trace/put.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* In the file, the host and each device are a process, and a stream is a thread of its device. */
enum {
    HOST_PID = 1,
    FIRST_DEVICE_PID = 2
};

_Static_assert(6 * AXLE_TRACE_MAX_NAME + 2048 < FILE_ROOM, "any record fits");

static uint64_t since_origin(const struct json *json, uint64_t time)
{
    return time > json->origin ? time - json->origin : 0;
}

/* An event's first members. head has its phase, and its name if that is fixed. */
__attribute__((noinline)) static char *put_head(char *out, const char *head, uint32_t pid,
                                                uint32_t tid, uint64_t time)
{
    out = put_field(stpcpy(PUT(out, ",\n{"), head), ",\"pid\":", pid);
    return put_thousandths(PUT(put_field(out, ",\"tid\":", tid), ",\"ts\":"), time);
}

static char *put_process(char *out, uint32_t pid, const char *name)
{
    out = put_head(out, "\"ph\":\"M\",\"name\":\"process_name\"", pid, 0, 0);
    return PUT(put_string(out, ",\"args\":{\"name\":\"", name), "}}");
}

/* Names the device in the file if it is new. */
__attribute__((noinline)) static uint32_t pid_of(struct json *json, const char *device)
{
    uint32_t index = 0;
    while (index < json->device_count && index < MOST_DEVICES - 1 && json->devices[index] != device)
        index++;
    if (index == json->device_count) {
        json->devices[json->device_count++] = device;
        json->file.end = put_process(json->file.end, FIRST_DEVICE_PID + index, device);
    }
    return FIRST_DEVICE_PID + index;
}

__attribute__((cold)) static char *put_rare_arguments(char *out, const axle_trace_record *record)
{
    uint64_t duration = record->end_ns - record->begin_ns;
    if (record->bytes)
        out = PUT(put_field(out, is_merged(record) ? "\"calls\":" : "\"bytes\":", record->bytes),
                  ",");
    if (record->bytes && record->end_ns > record->begin_ns && record->status == AXLE_OK &&
        (record->source || record->kind == AXLE_TRACE_FILL))
        out = PUT(put_thousandths(PUT(out, "\"GB/s\":"), record->bytes * 1000 / duration), ",");
    if (record->awaited_stream)
        out = PUT(put_field(out, "\"awaits_stream\":", record->awaited_stream), ",");
    if (record->flags & AXLE_TRACE_STAGED)
        out = stpcpy(out, "\"staged\":true,");
    if (record->flags & AXLE_TRACE_ESTIMATED)
        out = stpcpy(out, "\"estimated\":true,");
    if (record->status != AXLE_OK)
        out = PUT(put_string(out, "\"status\":\"", axle_status_name(record->status)), ",");
    return out;
}

__attribute__((noinline)) static char *put_triple(char *out, const uint32_t values[3])
{
    for (int i = 0; i < 3; i++)
        out = PUT(put_number(out, values[i]), ",");
    return PUT(out - 1, "],");
}

static char *put_arguments(char *out, const axle_trace_record *record)
{
    out = PUT(out, ",\"args\":{");
    if (record->thread && record->stream)
        out = PUT(put_number(PUT(out, "\"stream\":"), record->stream), ",");
    if (record->number)
        out = PUT(put_number(PUT(out, "\"n\":"), record->number), ",");
    if (record->kind == AXLE_TRACE_KERNEL)
        out = put_triple(PUT(put_triple(PUT(out, "\"grid\":["), record->grid), "\"block\":["),
                         record->block);
    if (record->thread && !record->stream && record->device)
        out = PUT(put_string(out, "\"device\":\"", record->device), ",");
    if (record->bytes || record->awaited_stream || record->flags || record->status != AXLE_OK)
        out = put_rare_arguments(out, record);
    return PUT(out - (out[-1] == ','), "}}");
}

static char *put_slice(const struct json *json, char *out, uint32_t pid,
                       const axle_trace_record *record, enum phase phase)
{
    static const struct {
        char text[15], length;
    } categories[] = {
#define CATEGORY(kind, text) [AXLE_TRACE_##kind] = {text, sizeof text - 1}
        CATEGORY(CALL, "call"),     CATEGORY(SYNC, "sync"),
        CATEGORY(KERNEL, "kernel"), CATEGORY(COPY, "copy"),
        CATEGORY(FILL, "fill"),     CATEGORY(FREE, "free"),
        CATEGORY(NATIVE, "native"), CATEGORY(HOST_FUNCTION, "function"),
        CATEGORY(REPLAY, "replay"), CATEGORY(RECORD, "record"),
        CATEGORY(WAIT, "wait"),     CATEGORY(RANGE, "range"),
    };
    out = PUT(out, ",\n{\"ph\":\"");
    *out++ = "XBE"[phase];
    out = PUT(out, "\",\"cat\":\"");
    memcpy(out, &categories[record->kind], sizeof categories[0]);
    out = put_text(PUT(out + categories[record->kind].length, "\",\"name\":\""), record->name);
    if (record->source)
        out = put_text(PUT(put_text(PUT(out, " "), record->source), " to "), record->destination);
    out = put_number(PUT(out, "\",\"pid\":"), pid);
    out = put_number(PUT(out, ",\"tid\":"), record->thread ? record->thread : record->stream);
    out = put_thousandths(
        PUT(out, ",\"ts\":"),
        since_origin(json, phase == PHASE_ENDED ? record->end_ns : record->begin_ns));
    if (phase == PHASE_WHOLE)
        out = put_thousandths(PUT(out, ",\"dur\":"), record->end_ns - record->begin_ns);
    return put_arguments(out, record);
}

/* A viewer draws an arrow to a slice's start, so the wait's end gets a slice of its own. */
__attribute__((cold)) static void write_arrow(struct json *json, uint32_t pid,
                                              const axle_trace_record *wait)
{
    uint32_t source_pid = pid_of(json, wait->awaited_device);
    uint64_t end = since_origin(json, wait->end_ns);
    uint64_t id = ++json->arrow_count;
    char *out = put_head(json->file.end, "\"ph\":\"s\",\"cat\":\"event\",\"name\":\"event\"",
                         source_pid, wait->awaited_stream, since_origin(json, wait->awaited_ns));
    out = PUT(put_field(out, ",\"id\":", id), "}");
    out = put_head(out, "\"ph\":\"X\",\"cat\":\"resume\",\"name\":\"resume\",\"dur\":0", pid,
                   wait->stream, end);
    out = put_head(PUT(out, "}"), "\"ph\":\"f\",\"cat\":\"event\",\"name\":\"event\",\"bp\":\"e\"",
                   pid, wait->stream, end);
    json->file.end = PUT(put_field(out, ",\"id\":", id), "}");
}

__attribute__((cold)) static char *put_other(struct json *json, char *out, uint32_t pid,
                                             const axle_trace_record *record)
{
    uint64_t time = since_origin(json, record->begin_ns);
    if (record->kind == AXLE_TRACE_POOLS) {
        out = put_head(out, "\"ph\":\"C\",\"name\":\"pools\"", pid, 0, time);
        out = put_field(put_field(out, ",\"args\":{\"in_use\":", record->bytes),
                        ",\"reserved\":", record->reserved_bytes);
    } else if (record->kind == AXLE_TRACE_DROPPED) {
        out = put_head(out, "\"ph\":\"C\",\"name\":\"dropped\"", pid, 0, time);
        out = put_field(out, ",\"args\":{\"records\":", json->dropped += record->number);
    } else {
        out = put_head(out, "\"ph\":\"M\",\"name\":\"thread_name\"", pid,
                       record->thread + record->stream, 0);
        out = put_string(out, ",\"args\":{\"name\":\"",
                         *record->name || record->thread ? record->name : "stream");
    }
    return PUT(out, "}}");
}

void json_write(struct json *json, const axle_trace_record *record, enum phase phase)
{
    uint32_t pid = record->device && !record->thread ? pid_of(json, record->device) : HOST_PID;
    bool is_slice = record->kind >= AXLE_TRACE_CALL && record->kind <= AXLE_TRACE_RANGE;
    char *out = json->file.end;
    json->file.end =
        is_slice ? put_slice(json, out, pid, record, phase) : put_other(json, out, pid, record);
    if (record->awaited_ns)
        write_arrow(json, pid, record);
    file_extend(&json->file, json->file.end);
}

__attribute__((cold)) void json_begin(struct json *json)
{
    struct timespec date;
    clock_gettime(CLOCK_REALTIME, &date);
    json->origin = clock_now();
    char *out = json->file.end;
    out += sprintf(
        out,
        "[\n{\"ph\":\"M\",\"name\":\"axle_trace\",\"pid\":%d,\"tid\":0,\"ts\":0,\"args\":{"
        "\"version\":%d,%s,\"pid\":%d,\"monotonic_ns\":%" PRIu64 ",\"unix_ns\":%" PRIu64 "}}",
        HOST_PID, FORMAT_VERSION, json->file.claim.owner, getpid(), json->origin,
        (uint64_t)date.tv_sec * SECOND + (uint64_t)date.tv_nsec);
    json->file.end = put_process(out, HOST_PID, "host");
}

__attribute__((cold)) void json_end(struct json *json)
{
    char *out = put_head(json->file.end, "\"ph\":\"M\",\"name\":\"axle_trace_end\"", HOST_PID, 0,
                         since_origin(json, clock_now()));
    json->file.end = PUT(put_field(out, ",\"args\":{\"dropped\":", json->dropped), "}}");
}

#include "stream/settle.h"

#include "base/error.h"

#include <stdio.h>

static axle_status poll_driver(const struct marker *marker)
{
    return marker->device->ops->event_poll(marker->device->about.handle, marker->event);
}

/* The driver's failure lies just past the last record before `end` that it says went well. */
static uint64_t locate_failure(const axle_stream *stream, uint64_t end, const struct marker *failed)
{
    char words[MESSAGE_SIZE]; /* the polls overwrite them */
    snprintf(words, sizeof words, "%s", axle_last_error());
    uint64_t good = progress_value(stream->completed);
    for (uint64_t i = flight_list_first(&stream->flight); i < end; i++) {
        const struct flight_entry *entry = flight_list_at(&stream->flight, i);
        if (entry->is_wait)
            continue;
        if (entry->marker == failed || poll_driver(entry->marker) != AXLE_OK)
            break;
        good = entry->marker->position > good ? entry->marker->position : good;
    }
    error_set("%s", words);
    return good + 1;
}

/* NOLINTBEGIN(misc-no-recursion): oldest first, so the depth is that of a chain of streams */

/* A driver lets a queue wait for another device's event, but need not pass on its failure. So the
 * records that were waited for are settled first, and then looked at. */
static void settle_awaited(axle_stream *stream, uint64_t end)
{
    struct flight_list *flight = &stream->flight;
    for (uint64_t i = flight_list_first(flight); i < end; i++) {
        struct marker *awaited = NULL;
        lock_acquire(&flight->lock);
        if (i >= flight_list_first(flight) && flight_list_at(flight, i)->is_wait)
            marker_ref(awaited = flight_list_at(flight, i)->marker);
        lock_release(&flight->lock);
        if (awaited)
            settle_if_complete(awaited);
        marker_unref(awaited);
    }
}

static bool inherit_failure(axle_stream *stream, uint64_t end)
{
    for (uint64_t i = flight_list_first(&stream->flight); i < end; i++) {
        const struct flight_entry *entry = flight_list_at(&stream->flight, i);
        axle_status status = entry->is_wait ? marker_status(entry->marker) : AXLE_OK;
        if (status != AXLE_OK)
            return stream_set_failure(stream, entry->position, status);
    }
    return false;
}

struct answer {
    axle_status status;
    uint64_t position;
    const struct marker *record; /* NULL if it is about the queue */
    bool keep_markers;
};

static void drop_entries(axle_stream *stream, uint64_t end, bool keep_markers)
{
    struct flight_list *flight = &stream->flight;
    if (end <= flight_list_first(flight))
        return;
    for (uint64_t i = flight_list_first(flight); i < end; i++) {
        struct marker *marker = flight_list_at(flight, i)->marker;
        if (keep_markers)
            marker_unref_as_owner(stream, marker);
        else
            marker_unref(marker);
    }
    atomic_store_explicit(&flight->first, end, memory_order_release);
}

/* The answer is about the entries before `end`. */
static void settle(axle_stream *stream, uint64_t end, struct answer answer)
{
    axle_status status = device_result(stream->device, answer.status, "finish its work");
    bool inherits =
        status == AXLE_OK && atomic_load_explicit(&stream->follows_peers, memory_order_relaxed);
    if (inherits)
        settle_awaited(stream, end);
    bool failed = false;
    lock_acquire(&stream->flight.lock);
    if (!answer.record || flight_list_has(&stream->flight, answer.record)) {
        /* The failure is published first, so that no one takes this position for a success. */
        if (status != AXLE_OK)
            failed = stream_set_failure(stream, locate_failure(stream, end, answer.record), status);
        else if (inherits)
            failed = inherit_failure(stream, end);
        progress_raise(stream->completed, answer.position);
        drop_entries(stream, end, answer.keep_markers);
    }
    lock_release(&stream->flight.lock);
    if (failed)
        stream_log_failure(stream);
}

bool settle_record(struct marker *marker, axle_status answer, bool keep_markers)
{
    if (!settle_is_answer(marker->stream, answer))
        return false;
    settle(marker->stream, atomic_load(&marker->flight_end),
           (struct answer){answer, marker->position, marker, keep_markers});
    return true;
}

bool settle_by_polling(struct marker *marker, bool keep_markers)
{
    return settle_record(marker, poll_driver(marker), keep_markers);
}

static void ask_about(struct marker *marker)
{
    struct askers *askers = &marker->stream->askers;
    if (!marker_is_hidden(marker) && askers_enter(askers)) {
        settle_by_polling(marker, false);
        askers_leave(askers);
    }
}

bool settle_if_complete(struct marker *marker)
{
    if (marker_is_with_driver(marker))
        ask_about(marker);
    return marker_is_complete(marker);
}

bool settle_listed(struct marker *marker)
{
    axle_stream *stream = marker->stream;
    if (progress_reached(&stream->executed, marker->position) &&
        flight_list_has(&stream->flight, marker))
        ask_about(marker);
    return !flight_list_has(&stream->flight, marker);
}

/* NOLINTEND(misc-no-recursion) */

void settle_queue(axle_stream *stream, uint64_t position, axle_status answer)
{
    settle(stream, flight_list_end(&stream->flight),
           (struct answer){.status = answer, .position = position});
}

void settle_up_to(axle_stream *stream, uint64_t position, axle_status answer)
{
    lock_acquire(&stream->flight.lock);
    uint64_t end = flight_list_search(&stream->flight, position);
    lock_release(&stream->flight.lock);
    settle(stream, end, (struct answer){.status = answer, .position = position});
}

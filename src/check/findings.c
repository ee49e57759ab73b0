#include "check/findings.h"

#include <inttypes.h>

static void say_deed(const struct deed *deed)
{
    error_append("%s%.400s", deed->action, deed->kernel);
    if (deed->captured)
        error_append(" (command %" PRIu64 " of a graph, captured on %s)", deed->number,
                     deed->stream);
    else if (*deed->stream)
        error_append(" (command %" PRIu64 " of %s)", deed->number, deed->stream);
}

static void say_mark(const struct mark *mark)
{
    if (mark->argument != NO_ARGUMENT)
        error_append("argument %u of ", mark->argument);
    if (mark->step) {
        say_deed(mark->step);
        error_append(" in ");
    }
    say_deed(mark->deed);
}

void say_buffer(const struct buffer *buffer)
{
    static const char *const kinds[] = {"allocation", "pinned allocation", "shared allocation",
                                        "registration"};
    error_append("%s %" PRIu64 " of %s (%zu bytes at %p)",
                 buffer->in_pool ? "pool allocation" : kinds[buffer->kind], buffer->number,
                 buffer->memory->device->name, buffer->size, (void *)buffer->span.begin);
}

static bool frees(const struct mark *mark)
{
    return mark->deed->role == DEED_FREES;
}

static const char *verb_of(const struct mark *mark)
{
    if (mark->deed->role == DEED_MARKS)
        return "marks";
    return frees(mark) ? "gives up" : mark->writes ? "writes" : "reads";
}

static void begin(const char *kind, const struct mark *mark)
{
    error_set("%s: ", kind);
    say_mark(mark);
    error_append(" %s ", verb_of(mark));
}

static const char *name_of(const axle_device *device)
{
    return device ? device->name : "the host";
}

static void say_bytes(const struct touch *touch, struct span bytes)
{
    const struct buffer *buffer = touch->buffer;
    if (!buffer) {
        error_append("%zu bytes at %p on %s", (size_t)(bytes.end - bytes.begin),
                     (void *)bytes.begin, name_of(touch->at.device));
        return;
    }
    error_append("bytes %td to %td of ", (ptrdiff_t)(bytes.begin - buffer->span.begin),
                 (ptrdiff_t)(bytes.end - 1 - buffer->span.begin));
    say_buffer(buffer);
}

static void say_how_to_order(const struct deed *first, const struct deed *second)
{
    if (!*second->stream) {
        error_append(". Sync %s first", first->stream);
        return;
    }
    if (first->captured)
        error_append(". In the capture, record an event on %s after the graph's command %" PRIu64,
                     first->stream, first->number);
    else
        error_append(". Record an event on %s after its command %" PRIu64, first->stream,
                     first->number);
    error_append(", and make %s wait for it", second->stream);
}

axle_status found_race(const struct mark *mark, const struct touch *touch,
                       const struct mark *earlier, struct span bytes)
{
    begin("race", mark);
    say_bytes(touch, bytes);
    error_append(", which ");
    say_mark(earlier);
    error_append(" %s, with no event or sync between the two", verb_of(earlier));
    say_how_to_order(earlier->deed, mark->deed);
    if (frees(mark)) {
        if (touch->buffer->in_pool)
            error_append(", or give %s to axle_stream_use", earlier->deed->stream);
        return AXLE_ERROR_INVALID_STATE;
    }
    if ((mark->argument != NO_ARGUMENT && mark->writes) ||
        (earlier->argument != NO_ARGUMENT && earlier->writes))
        error_append(". If the kernel only reads, pass AXLE_ARG_CONST_POINTER");
    if (mark->argument != NO_ARGUMENT || earlier->argument != NO_ARGUMENT)
        error_append(
            ". If the kernel keeps to a part of the memory, say so with axle_memory_mark_part");
    return AXLE_ERROR_INVALID_STATE;
}

axle_status found_use_before_allocation(const struct mark *mark, const struct touch *touch)
{
    begin("use before allocation", mark);
    say_buffer(touch->buffer);
    error_append(", but is not ordered after ");
    say_deed(touch->buffer->allocated);
    error_append(", so earlier work there may still use the memory");
    say_how_to_order(touch->buffer->allocated, mark->deed);
    return AXLE_ERROR_INVALID_STATE;
}

axle_status found_use_after_free(const struct mark *mark, const struct touch *touch)
{
    begin(frees(mark) ? "double free" : "use after free", mark);
    say_buffer(touch->buffer);
    error_append(", which was freed by ");
    say_deed(touch->buffer->freed);
    error_append(". Free it %s", frees(mark)  ? "once"
                                 : mark->step ? "after the graph's last replay"
                                              : "after its last use");
    return AXLE_ERROR_INVALID_ARGUMENT;
}

axle_status found_out_of_bounds(const struct mark *mark, const struct touch *touch)
{
    uintptr_t address = (uintptr_t)touch->at.address;
    begin("out of bounds", mark);
    say_bytes(touch,
              (struct span){address, address + (touch->extent[0] ? touch_length(touch) : 1)});
    error_append(". Keep the pointer and the size within it, or allocate more");
    return AXLE_ERROR_INVALID_ARGUMENT;
}

axle_status found_wrong_device(const struct mark *mark, const struct touch *touch)
{
    const axle_device *named = touch->at.device;
    const axle_device *owner = touch->buffer->memory->device;
    begin("wrong device", mark);
    say_buffer(touch->buffer);
    error_append(" as memory of %s. ", name_of(named));
    if (touch->argument != NO_ARGUMENT)
        error_append("Copy it to %s first%s", name_of(named),
                     device_is_peer(named, owner) ? ", or call axle_device_open_peer" : "");
    else if (touch->buffer->kind == AXLE_MEMORY_PINNED && !frees(mark))
        error_append("Copy it as host memory, with a NULL device");
    else
        error_append("Give the call %s, or a stream of it", owner->name);
    return AXLE_ERROR_INVALID_ARGUMENT;
}

axle_status found_stray(const struct mark *mark, const struct touch *touch, bool in_pool)
{
    begin(in_pool ? "use after free, or out of bounds" : "stray pointer", mark);
    error_append("%p, which is in no live allocation of %s. Check the pointer and its device",
                 (void *)touch->at.address, touch->at.device->name);
    return AXLE_ERROR_INVALID_ARGUMENT;
}

#include "check/touches.h"

#include "check/findings.h"

#include <stdlib.h>
#include <string.h>

static void add(struct touches *touches, struct copy_end at, const size_t extent[3],
                uint32_t argument, bool writes)
{
    touches->items[touches->count++] =
        (struct touch){at, {extent[0], extent[1], extent[2]}, .argument = argument, writes};
}

static void add_arguments(struct touches *touches, axle_device *device, const struct launch *launch)
{
    for (uint32_t i = 0; i < launch->count; i++) {
        const axle_arg *arg = &launch->args[i];
        struct copy_end at = {.device = device};
        if (arg->kind != AXLE_ARG_VALUE && arg->size == sizeof at.address)
            memcpy((void *)&at.address, arg->value, sizeof at.address);
        if (at.address)
            add(touches, at, (size_t[]){1, 1, 1}, i, arg->kind == AXLE_ARG_POINTER);
    }
}

static axle_status create(size_t most, struct touches *out)
{
    *out = (struct touches){.items = malloc(most * sizeof *out->items)};
    return out->items ? AXLE_OK : AXLE_ERROR_OUT_OF_HOST_MEMORY;
}

axle_status touches_of_access(const struct access *access, struct touches *out)
{
    TRY(create(1, out));
    add(out, (struct copy_end){access->device, .address = (char *)access->pointer},
        (size_t[]){access->size, 1, 1}, NO_ARGUMENT, access->writes);
    return AXLE_OK;
}

axle_status touches_of_command(axle_device *device, const struct command *command,
                               struct touches *out)
{
    if (command->kind == COMMAND_FILL)
        return touches_of_access(
            &(struct access){device, command->fill.dst, command->fill.size, true}, out);
    TRY(create(command->kind == COMMAND_LAUNCH ? command->launch.count + 1 : 2, out));
    if (command->kind == COMMAND_LAUNCH) {
        add_arguments(out, device, &command->launch);
    } else if (command->kind == COMMAND_COPY) {
        add(out, command->copy.src, command->copy.extent, NO_ARGUMENT, false);
        add(out, command->copy.dst, command->copy.extent, NO_ARGUMENT, true);
    }
    return AXLE_OK;
}

void touches_clear(struct touches *touches)
{
    for (uint32_t i = 0; i < touches->count; i++)
        buffer_unref(touches->items[i].buffer);
    free(touches->items);
    *touches = (struct touches){0};
}

size_t touch_length(const struct touch *touch)
{
    return touch->extent[0] + (touch->extent[1] - 1) * touch->at.pitch[0] +
           (touch->extent[2] - 1) * touch->at.pitch[1];
}

struct touch touch_of_buffer(struct buffer *buffer)
{
    return (struct touch){{buffer->memory->device, .address = (char *)buffer->span.begin},
                          {buffer->size, 1, 1},
                          NO_ARGUMENT,
                          .writes = true,
                          buffer_space(buffer),
                          buffer};
}

static uintptr_t end_of(const struct buffer *buffer)
{
    return buffer->span.begin + buffer->size;
}

/* A kernel may be given the end of an array, where the next block or nothing begins. */
static struct buffer *find_for_kernel(const struct checker *checker, const axle_device *device,
                                      uintptr_t address)
{
    struct buffer *buffer = buffers_find(checker, device, address);
    if (buffer && !buffer->freed)
        return buffer;
    struct buffer *before = buffers_find(checker, device, address - 1);
    return !buffer && before && !before->freed && end_of(before) == address ? before : buffer;
}

static size_t reach_of(const struct buffer *buffer, uintptr_t address)
{
    const struct span *part = buffer ? spans_find(&buffer->parts, address, address + 1) : NULL;
    if (part)
        return part->end - address;
    /* One registration often holds many of the program's own arrays. */
    if (!buffer || buffer->kind == AXLE_MEMORY_REGISTERED)
        return 1;
    return address < end_of(buffer) ? end_of(buffer) - address : 0;
}

axle_status touch_locate(struct checker *checker, struct touch *touch)
{
    axle_device *device = touch->at.device;
    uintptr_t address = (uintptr_t)touch->at.address;
    struct buffer *buffer;
    if (touch->argument != NO_ARGUMENT) {
        buffer = find_for_kernel(checker, device, address);
        touch->extent[0] = reach_of(buffer, address);
    } else if (!(buffer = buffers_find(checker, device, address))) {
        buffer = buffers_find(checker, device, address + touch_length(touch) - 1);
    }
    buffer_ref(buffer);
    buffer_unref(touch->buffer);
    touch->buffer = buffer;
    touch->space = buffer ? buffer_space(buffer) : 0;
    if (!buffer && !device_is_unified(device)) {
        struct memory *memory;
        TRY(buffers_memory(checker, device, &memory));
        touch->space = memory->space;
    }
    return AXLE_OK;
}

static bool has_opened_peer(const struct checker *checker, const axle_device *device,
                            const axle_device *peer)
{
    LIST_FOR_EACH (link, &checker->devices)
        for (uint32_t i = 0; i < memory_of(link)->peer_count; i++)
            if (memory_of(link)->device == device && memory_of(link)->peers[i] == peer)
                return true;
    return false;
}

static bool may_reach(const struct checker *checker, const struct touch *touch)
{
    const axle_device *named = touch->at.device;
    const axle_device *owner = touch->buffer->memory->device;
    bool on_host = touch->buffer->kind != AXLE_MEMORY_DEVICE || device_is_host(owner);
    if (device_is_host(named))
        return on_host;
    return named == owner || (on_host && named->backend == owner->backend) ||
           (touch->argument != NO_ARGUMENT && has_opened_peer(checker, named, owner));
}

axle_status touch_check(const struct checker *checker, const struct touch *touch,
                        const struct mark *mark)
{
    const struct buffer *buffer = touch->buffer;
    axle_device *device = touch->at.device;
    if (!buffer) {
        bool in_pool = device && allocations_find_segment(device, touch->at.address);
        return in_pool || !takes_foreign_memory(device) ? found_stray(mark, touch, in_pool)
                                                        : AXLE_OK;
    }
    if (buffer->kind == AXLE_MEMORY_REGISTERED)
        return AXLE_OK;
    if (buffer->freed)
        return found_use_after_free(mark, touch);
    if (!may_reach(checker, touch))
        return found_wrong_device(mark, touch);
    size_t offset = (uintptr_t)touch->at.address - buffer->span.begin;
    if (offset > buffer->size || touch_length(touch) > buffer->size - offset)
        return found_out_of_bounds(mark, touch);
    return AXLE_OK;
}

axle_status touch_check_allocated(const struct checker *checker, const struct actor *actor,
                                  const struct touch *touch, const struct mark *mark)
{
    const struct buffer *buffer = touch->buffer;
    /* A graph's block is there from its capture on, and the replays are what writes it. */
    if (!buffer || !buffer->allocated || buffer->allocated_in != actor->capture_id ||
        !touch->extent[0])
        return AXLE_OK;
    return actor_knows(checker, actor, buffer->allocated->strand) < buffer->allocated->tick
               ? found_use_before_allocation(mark, touch)
               : AXLE_OK;
}

#include "stream/command_buffer.h"

#include "base/error.h"
#include "stream/arguments.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 16384,
    MOST_SPARES = 32,
    PREFETCH_DISTANCE = 8 * CACHE_LINE
};

struct command_block {
    struct command_block *next_spare;
    size_t capacity;
    char bytes[];
};

void command_buffer_init(struct command_buffer *buffer)
{
    memset(buffer, 0, sizeof *buffer);
    buffer->write_at = buffer->read_at = (char *)&buffer->start;
}

void command_buffer_finish(struct command_buffer *buffer)
{
    free(buffer->reading);
    while (buffer->spares) {
        struct command_block *block = buffer->spares;
        buffer->spares = block->next_spare;
        free(block);
    }
}

static struct command_block *take_block(struct command_buffer *buffer, size_t capacity)
{
    struct command_block *block = NULL;
    if (capacity <= BLOCK_BYTES) {
        capacity = BLOCK_BYTES;
        lock_acquire(&buffer->spares_lock);
        block = buffer->spares;
        if (block) {
            buffer->spares = block->next_spare;
            buffer->spare_count--;
        }
        lock_release(&buffer->spares_lock);
    }
    if (!block && (block = malloc(sizeof *block + capacity)))
        block->capacity = capacity;
    return block;
}

static void retire_block(struct command_buffer *buffer, struct command_block *block)
{
    lock_acquire(&buffer->spares_lock);
    bool kept = block->capacity == BLOCK_BYTES && buffer->spare_count < MOST_SPARES;
    if (kept) {
        block->next_spare = buffer->spares;
        buffer->spares = block;
        buffer->spare_count++;
    }
    lock_release(&buffer->spares_lock);
    if (!kept)
        free(block);
}

static axle_status start_block(struct command_buffer *buffer, size_t size)
{
    struct command_block *block = take_block(buffer, size + sizeof(struct command_jump));
    if (!block)
        return FAIL_NO_MEMORY("a command");
    struct command_jump jump = {0, block};
    memcpy(buffer->write_at, &jump, sizeof jump);
    buffer->write_at = block->bytes;
    buffer->room = block->capacity - sizeof jump;
    return AXLE_OK;
}

static size_t fixed_size(enum command_kind kind)
{
    static const size_t sizes[] = {
        [COMMAND_LAUNCH] = offsetof(struct command, launch) + sizeof(struct launch),
        [COMMAND_COPY] = offsetof(struct command, copy) + sizeof(struct copy),
        [COMMAND_FILL] = offsetof(struct command, fill) + sizeof(struct fill),
        [COMMAND_RECORD] = offsetof(struct command, marker) + sizeof(void *),
        [COMMAND_WAIT] = offsetof(struct command, marker) + sizeof(void *),
        [COMMAND_CALL] = offsetof(struct command, call) + sizeof(struct call),
        [COMMAND_FREE] = offsetof(struct command, allocation) + sizeof(void *),
        [COMMAND_REPLAY] = offsetof(struct command, replay) + sizeof(struct replay),
        [COMMAND_TURN] = offsetof(struct command, marker),
        [COMMAND_RANGE] = offsetof(struct command, range) + sizeof(void *),
    };
    return sizes[kind];
}

axle_status command_buffer_push(struct command_buffer *buffer, const struct command *command)
{
    size_t fixed = fixed_size(command->kind);
    size_t most = sizeof *command;
    if (command->kind == COMMAND_LAUNCH)
        most += arguments_room(&command->launch);
    if (most > buffer->room)
        TRY(start_block(buffer, most));

    struct command *held = (struct command *)(void *)buffer->write_at;
    char *end = buffer->write_at + fixed;
    if (command->kind == COMMAND_LAUNCH) {
        held->kind = COMMAND_LAUNCH;
        held->launch = command->launch;
        end = arguments_copy(&held->launch, end);
    } else {
        memcpy(held, command, fixed);
    }
    size_t size = (size_t)(end - buffer->write_at);
    held->size = (uint32_t)size;
    buffer->room -= size;
    buffer->write_at = end;
    if (buffer->room > PREFETCH_DISTANCE) /* the reader's core had this memory last */
        for (char *ahead = (char *)held; ahead < end && ahead < (char *)held + PREFETCH_DISTANCE;
             ahead += CACHE_LINE)
            prefetch_to_write(ahead + PREFETCH_DISTANCE);
    return AXLE_OK;
}

const struct command *command_buffer_front(struct command_buffer *buffer)
{
    uint32_t size;
    memcpy(&size, buffer->read_at, sizeof size);
    if (size == 0) {
        struct command_jump jump;
        memcpy(&jump, buffer->read_at, sizeof jump);
        if (buffer->reading)
            retire_block(buffer, buffer->reading);
        buffer->reading = jump.next;
        buffer->read_at = jump.next->bytes;
    }
    return (const struct command *)(void *)buffer->read_at;
}

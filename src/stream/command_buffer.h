/* The commands that a stream holds: a queue with one writer and one reader at a time. It is a
 * chain of blocks that are used again, so a command costs no allocation.
 *
 * It keeps no count. The stream publishes one, which also orders the two sides' accesses. */
#ifndef STREAM_COMMAND_BUFFER_H
#define STREAM_COMMAND_BUFFER_H

#include "stream/command.h"

struct command_block;

/* Stands in a command's place where a block ends. */
struct command_jump {
    uint32_t size; /* 0 */
    struct command_block *next;
};

struct command_buffer {
    _Alignas(CACHE_LINE) char *write_at;
    size_t room; /* not counting the place kept for a jump */

    _Alignas(CACHE_LINE) char *read_at;
    struct command_block *reading;

    _Alignas(CACHE_LINE) struct lock spares_lock;
    struct command_block *spares;
    uint32_t spare_count;
    struct command_jump start; /* so that a stream that never holds anything needs no block */
};

void command_buffer_init(struct command_buffer *buffer);

/* The buffer is empty. */
void command_buffer_finish(struct command_buffer *buffer);

/* Copies the command and its arguments. */
axle_status command_buffer_push(struct command_buffer *buffer, const struct command *command);

/* The buffer is not empty. */
const struct command *command_buffer_front(struct command_buffer *buffer);

static inline void command_buffer_pop(struct command_buffer *buffer, const struct command *front)
{
    buffer->read_at += front->size;
}

#endif

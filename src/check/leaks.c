/* What the program still holds when it releases its runtime. */
#include "check/check.h"
#include "check/findings.h"
#include "check/records.h"
#include "check/registry.h"

#include <search.h>
#include <stdio.h>

enum {
    MOST_NAMED = 12
};

struct leaks {
    const struct checker *checker;
    size_t handle_count, buffer_count, bytes;
};

/* False once enough have been named. */
static bool begin_item(const struct leaks *leaks)
{
    size_t count = leaks->handle_count + leaks->buffer_count;
    if (count <= MOST_NAMED + 1)
        error_append("%s", count == 1 ? "" : count <= MOST_NAMED ? ", " : ", and more");
    return count <= MOST_NAMED;
}

static void note_handle(const void *node, VISIT visit, void *user)
{
    const struct record *record = *(struct record *const *)node;
    struct leaks *leaks = user;
    if ((visit != postorder && visit != leaf) || !record->user_refs)
        return;
    leaks->handle_count++;
    if (!begin_item(leaks))
        return;
    if (record->type == HANDLE_STREAM)
        error_append("%s", leaks->checker->strands[record->strand].name);
    else
        error_append("%s (%p)", handle_type_name(record->type), (void *)record->span.begin);
}

static void note_buffer(const void *node, VISIT visit, void *user)
{
    const struct buffer *buffer = *(struct buffer *const *)node;
    struct leaks *leaks = user;
    if ((visit != postorder && visit != leaf) || buffer->freed)
        return;
    leaks->buffer_count++;
    leaks->bytes += buffer->size;
    if (!begin_item(leaks))
        return;
    say_buffer(buffer);
    if (buffer->allocated)
        error_append(" from %s", buffer->allocated->stream);
}

void check_report_leaks(struct checker *checker)
{
    /* A release must leave the words of the failure that led to it. */
    char before[MESSAGE_SIZE];
    snprintf(before, sizeof before, "%s", axle_last_error());
    struct leaks leaks = {.checker = checker};
    error_set("leak: the runtime is released while the program holds ");
    lock_acquire(&checker->lock);
    if (!checker->gave_up) {
        twalk_r(checker->handles, note_handle, &leaks);
        LIST_FOR_EACH (link, &checker->devices)
            twalk_r(memory_of(link)->buffers, note_buffer, &leaks);
    }
    lock_release(&checker->lock);
    error_append(". In all: handles %zu, allocations %zu, bytes %zu. Release and free them first",
                 leaks.handle_count, leaks.buffer_count, leaks.bytes);
    /* A handle keeps the runtime, so the program may yet give all of it back (S4). */
    if (leaks.handle_count || leaks.buffer_count)
        registry_report(checker, leaks.handle_count ? AXLE_LOG_WARNING : AXLE_LOG_ERROR);
    error_set("%s", before);
}

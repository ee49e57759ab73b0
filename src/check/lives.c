/* Checking the start and the end of a buffer's life. */
#include "check/findings.h"
#include "check/history.h"
#include "check/visit.h"

axle_status after_alloc(struct visit *visit)
{
    const struct operation *operation = visit->operation;
    bool registers = operation->kind == OPERATION_REGISTER;
    void *base = registers ? operation->pointer : *(void **)operation->out;
    if (!base)
        return AXLE_OK;
    struct buffer *buffer;
    TRY(buffers_add(visit->checker, operation->device, base, operation->size,
                    registers ? AXLE_MEMORY_REGISTERED : operation->memory_kind,
                    operation->stream != NULL, &buffer));
    buffer->allocated_in = visit->capture_id;
    if (operation->stream && visit->follows_order) {
        TRY(visit_add_deed(visit, "its allocation", ""));
        visit_advance(visit);
        buffer->allocated = deed_ref(visit->step.deed);
    }
    struct touch all = touch_of_buffer(buffer);
    return registers ? AXLE_OK : history_erase(&visit->checker->history, &all);
}

/* The pool waits for the streams that were named as users. */
static axle_status check_unused(struct visit *visit, const struct touch *all,
                                const struct mark *mark)
{
    struct checker *checker = visit->checker;
    const struct buffer *buffer = all->buffer;
    const struct history *history = visit_history(visit);
    /* A graph keeps other memory until it is gone, and gives a block with users to no one. */
    if (!history ||
        (visit->capture_id && (buffer->allocated_in != visit->capture_id || buffer->user_count)))
        return AXLE_OK;
    struct moment moment = {0};
    moment_set(&moment, &visit->step.moment);
    axle_status status = AXLE_OK;
    for (uint32_t i = 0; i < buffer->user_count && status == AXLE_OK; i++) {
        const struct strand *strand = &checker->strands[buffer->users[i].strand];
        if (strand->fresh_since <= buffer->users[i].since)
            status = moment_join(&moment, &strand->now);
    }
    if (status == AXLE_OK)
        status =
            history_check(checker, history, &(struct actor){&moment, visit->capture_id}, all, mark);
    moment_clear(&moment);
    return status;
}

static axle_status check_free(struct visit *visit, struct buffer *buffer)
{
    struct touch all = touch_of_buffer(buffer);
    struct mark mark = touch_mark(&all, visit->step.deed, NULL);
    all.at.device = visit->operation->device;
    if (buffer->freed)
        return found_use_after_free(&mark, &all);
    if (buffer->memory->device != all.at.device)
        return found_wrong_device(&mark, &all);
    return visit->follows_order ? check_unused(visit, &all, &mark) : AXLE_OK;
}

static axle_status note_free(struct visit *visit)
{
    struct touch all = touch_of_buffer(visit->buffer);
    visit_advance(visit);
    return visit->capture_id ? AXLE_OK : history_erase(&visit->checker->history, &all);
}

axle_status before_free(struct visit *visit)
{
    const struct operation *operation = visit->operation;
    bool unregisters = operation->kind == OPERATION_UNREGISTER;
    uintptr_t address = (uintptr_t)operation->pointer;
    struct buffer *buffer = buffers_find(visit->checker, operation->device, address);
    /* The core refuses these by itself. */
    if (!buffer || buffer->span.begin != address ||
        (buffer->kind == AXLE_MEMORY_REGISTERED) != unregisters)
        return AXLE_OK;
    TRY(visit_add_deed(visit,
                       unregisters         ? "axle_memory_unregister"
                       : operation->stream ? "a free"
                                           : "axle_memory_free",
                       ""));
    visit->step.deed->role = DEED_FREES;
    TRY(visit_judge(visit, check_free(visit, buffer)));
    if (buffer->freed || buffer->memory->device != operation->device)
        return AXLE_OK;

    /* Another thread may be given the address before this call returns. */
    visit->buffer = buffer_ref(buffer);
    buffer->freed = deed_ref(visit->step.deed);
    buffer->freed_in = visit->capture_id;
    return visit_note_later(visit, note_free);
}

void after_free(struct visit *visit, bool succeeded)
{
    struct buffer *buffer = visit->buffer;
    if (buffer && succeeded) {
        buffers_bury(visit->checker, buffer);
    } else if (buffer) {
        deed_unref(buffer->freed);
        buffer->freed = NULL;
        buffer->freed_in = 0;
    }
}

axle_status after_use(struct visit *visit)
{
    const struct operation *operation = visit->operation;
    struct buffer *buffer =
        buffers_find(visit->checker, operation->device, (uintptr_t)operation->pointer);
    struct user user = {visit->strand, visit->checker->last_tick};
    return buffer && buffer->in_pool ? buffer_add_user(buffer, user) : AXLE_OK;
}

axle_status before_mark_part(struct visit *visit)
{
    const struct operation *operation = visit->operation;
    struct touches *touches = &visit->step.touches;
    TRY(visit_add_deed(visit, "axle_memory_mark_part", ""));
    visit->step.deed->role = DEED_MARKS;
    TRY(touches_of_access(
        &(struct access){operation->device, operation->pointer, operation->size, false}, touches));
    struct touch *part = touches->items;
    TRY(touch_locate(visit->checker, part));
    struct mark mark = touch_mark(part, visit->step.deed, NULL);
    axle_status status = touch_check(visit->checker, part, &mark);
    if (status != AXLE_OK)
        return visit->in_host_function ? AXLE_OK : visit_judge(visit, status);
    uintptr_t begin = (uintptr_t)operation->pointer;
    return part->buffer ? buffer_add_part(part->buffer, begin, begin + operation->size) : AXLE_OK;
}

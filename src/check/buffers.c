#include "check/buffers.h"

#include "base/array.h"
#include "device/allocations.h"

#include <errno.h>
#include <search.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    MOST_FREED = 16384
};

static struct memory *find_memory(const struct checker *checker, const axle_device *device)
{
    LIST_FOR_EACH (link, &checker->devices)
        if (memory_of(link)->device == device)
            return memory_of(link);
    return NULL;
}

axle_status buffers_memory(struct checker *checker, axle_device *device, struct memory **out)
{
    if ((*out = find_memory(checker, device)))
        return AXLE_OK;
    struct memory *memory = *out = calloc(1, sizeof *memory);
    if (!memory)
        return AXLE_ERROR_OUT_OF_HOST_MEMORY;
    memory->device = device;
    if (!device_is_unified(device)) {
        memory->space = 1;
        LIST_FOR_EACH (link, &checker->devices)
            memory->space++;
    }
    list_append(&checker->devices, &memory->link);
    return AXLE_OK;
}

axle_status buffers_add_peer(struct checker *checker, axle_device *device, const axle_device *peer)
{
    struct memory *memory;
    TRY(buffers_memory(checker, device, &memory));
    for (uint32_t i = 0; i < memory->peer_count; i++)
        if (memory->peers[i] == peer)
            return AXLE_OK;
    MAKE_ROOM(memory->peers, memory->peer_count, "the checker");
    memory->peers[memory->peer_count++] = peer;
    return AXLE_OK;
}

struct buffer *buffer_ref(struct buffer *buffer)
{
    if (buffer)
        buffer->refs++;
    return buffer;
}

void buffer_unref(struct buffer *buffer)
{
    if (!buffer || --buffer->refs)
        return;
    deed_unref(buffer->allocated);
    deed_unref(buffer->freed);
    tdestroy(buffer->parts, free);
    free(buffer->users);
    free(buffer);
}

static void unlist(struct checker *checker, struct buffer *buffer)
{
    spans_remove(&buffer->memory->buffers, &buffer->span);
    if (buffer->buried) {
        list_remove(&checker->freed, &buffer->link);
        checker->freed_count--;
    }
    buffer->listed = buffer->buried = false;
    buffer_unref(buffer);
}

axle_status buffers_add(struct checker *checker, axle_device *device, void *base, size_t size,
                        uint32_t kind, bool in_pool, struct buffer **out)
{
    struct memory *memory;
    TRY(buffers_memory(checker, device, &memory));
    size_t beyond = in_pool                          ? -size % AXLE_MEMORY_ALIGNMENT
                    : kind == AXLE_MEMORY_REGISTERED ? 0
                                                     : allocations_guard_size(device, size);
    struct span span = {(uintptr_t)base, (uintptr_t)base + size + beyond};
    for (struct buffer *old; (old = spans_find(&memory->buffers, span.begin, span.end));)
        unlist(checker, old);

    struct buffer *buffer = *out = malloc(sizeof *buffer);
    if (buffer)
        *buffer = (struct buffer){span,      size, memory,  ++memory->buffer_total,
                                  .refs = 1, kind, in_pool, .listed = true};
    if (buffer && spans_add(&memory->buffers, &buffer->span) == AXLE_OK)
        return AXLE_OK;
    free(buffer);
    return AXLE_ERROR_OUT_OF_HOST_MEMORY;
}

/* Once the driver has a freed address back, it may hand it to foreign code. */
static struct buffer *find_in(const struct memory *memory, const axle_device *named,
                              uintptr_t address)
{
    struct buffer *buffer = spans_find(&memory->buffers, address, address + 1);
    bool outdated = buffer && buffer->freed && takes_foreign_memory(named) &&
                    !allocations_hold(memory->device, (void *)address);
    return outdated ? NULL : buffer;
}

/* If the system forbids the question, it may be. */
static bool may_be_the_hosts(uintptr_t address)
{
    char byte;
    return process_vm_readv(getpid(), &(struct iovec){&byte, 1}, 1,
                            &(struct iovec){(void *)address, 1}, 1, 0) == 1 ||
           errno != EFAULT;
}

/* Whether a pointer into another device's buffer cannot just as well be memory of the named one. In
 * two address spaces, one number may stand for two places. */
static bool can_only_mean(const struct buffer *buffer, const axle_device *named, uintptr_t address)
{
    if (buffer->kind == AXLE_MEMORY_REGISTERED)
        return false;
    if (!takes_foreign_memory(named))
        return true;
    return buffer_space(buffer) ? device_is_host(named) && !may_be_the_hosts(address)
                                : device_is_unified(named);
}

struct buffer *buffers_find(const struct checker *checker, const axle_device *device,
                            uintptr_t address)
{
    const struct memory *own = find_memory(checker, device);
    struct buffer *found = own ? find_in(own, device, address) : NULL;
    for (struct link *link = checker->devices.first; link && !found; link = link->next) {
        struct buffer *buffer =
            memory_of(link) == own ? NULL : find_in(memory_of(link), device, address);
        if (buffer && can_only_mean(buffer, device, address))
            found = buffer;
    }
    return found;
}

axle_status buffer_add_user(struct buffer *buffer, struct user user)
{
    uint32_t i = 0;
    while (i < buffer->user_count && buffer->users[i].strand != user.strand)
        i++;
    if (i == buffer->user_count) {
        MAKE_ROOM(buffer->users, buffer->user_count, "the checker");
        buffer->user_count++;
    }
    buffer->users[i] = user;
    return AXLE_OK;
}

axle_status buffer_add_part(struct buffer *buffer, uintptr_t begin, uintptr_t end)
{
    struct span *part;
    while ((part = spans_find(&buffer->parts, begin, end))) {
        spans_remove(&buffer->parts, part);
        free(part);
    }
    if ((part = malloc(sizeof *part)))
        *part = (struct span){begin, end};
    if (part && spans_add(&buffer->parts, part) == AXLE_OK)
        return AXLE_OK;
    free(part);
    return AXLE_ERROR_OUT_OF_HOST_MEMORY;
}

void buffers_bury(struct checker *checker, struct buffer *buffer)
{
    if (!buffer->listed) /* another thread has been given its address already */
        return;
    if (buffer->kind == AXLE_MEMORY_REGISTERED) {
        unlist(checker, buffer);
        return;
    }
    buffer->buried = true;
    list_append(&checker->freed, &buffer->link);
    if (++checker->freed_count > MOST_FREED)
        unlist(checker, CONTAINER_OF(checker->freed.first, struct buffer, link));
}

void buffers_clear(struct checker *checker)
{
    for (struct link *link; (link = list_pop(&checker->devices));) {
        struct memory *memory = memory_of(link);
        for (struct buffer *buffer; (buffer = spans_any(&memory->buffers));)
            unlist(checker, buffer);
        free((void *)memory->peers);
        free(memory);
    }
}

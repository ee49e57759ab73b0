#include "device/quarantine.h"

enum {
    MOST_HELD = 1024,
    SHARE_OF_MEMORY = 16
};

#define MOST_BYTES ((uint64_t)256 << 20)

static uint64_t budget_of(const axle_device *device)
{
    uint64_t share = device->about.total_memory / SHARE_OF_MEMORY;
    return share < MOST_BYTES ? share : MOST_BYTES;
}

/* The oldest, if more than that is held. */
static struct allocation *take_surplus(axle_device *device, uint64_t bytes)
{
    struct allocation *oldest = NULL;
    lock_acquire(&device->memory_lock);
    if (device->quarantined_bytes > bytes || device->quarantined_count > MOST_HELD) {
        oldest = CONTAINER_OF(list_pop(&device->quarantine), struct allocation, link);
        device->quarantined_bytes -= oldest->size;
        device->quarantined_count--;
    }
    lock_release(&device->memory_lock);
    return oldest;
}

static bool shrink(axle_device *device, uint64_t bytes)
{
    bool any = false;
    for (struct allocation *oldest; (oldest = take_surplus(device, bytes)); any = true)
        allocations_destroy(device, oldest);
    return any;
}

bool quarantine_admit(axle_device *device, struct allocation *allocation)
{
    if (!allocation->is_guarded || allocation->was_freed || allocation->size > budget_of(device))
        return false;
    lock_acquire(&device->memory_lock);
    device->allocated -= allocation_counted_size(allocation);
    allocation->was_freed = true;
    list_append(&device->quarantine, &allocation->link);
    device->quarantined_bytes += allocation->size;
    device->quarantined_count++;
    lock_release(&device->memory_lock);
    shrink(device, budget_of(device));
    return true;
}

bool quarantine_empty(axle_device *device)
{
    return device->handle.checker_id && shrink(device, 0);
}

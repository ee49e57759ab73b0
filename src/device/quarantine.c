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

static uint64_t own_bytes_of(const struct allocation *allocation)
{
    return allocation->kind == AXLE_MEMORY_PINNED ? 0 : allocation->size;
}

/* The oldest, if more than that is held. */
static struct allocation *take_surplus(axle_device *device, uint64_t bytes)
{
    struct allocation *oldest = NULL;
    lock_acquire(&device->memory_lock);
    if (device->quarantined_bytes > bytes || device->quarantined_count > MOST_HELD) {
        oldest = CONTAINER_OF(list_pop(&device->quarantine), struct allocation, link);
        device->quarantined_bytes -= oldest->size;
        device->quarantined_own_bytes -= own_bytes_of(oldest);
        device->quarantined_count--;
    }
    lock_release(&device->memory_lock);
    return oldest;
}

/* Under the lock, so that what another thread has taken out is with the driver by the end. */
static void shrink(axle_device *device, uint64_t bytes)
{
    lock_acquire(&device->eviction_lock);
    for (struct allocation *oldest; (oldest = take_surplus(device, bytes));)
        allocations_destroy(device, oldest);
    lock_release(&device->eviction_lock);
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
    device->quarantined_own_bytes += own_bytes_of(allocation);
    device->quarantined_count++;
    lock_release(&device->memory_lock);
    shrink(device, budget_of(device));
    return true;
}

bool quarantine_empty(axle_device *device)
{
    if (!device->handle.checker_id)
        return false;
    shrink(device, 0);
    return true;
}

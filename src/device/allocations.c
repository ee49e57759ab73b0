#include "device/allocations.h"

#include "base/error.h"
#include "device/backing.h"
#include "device/quarantine.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

/* Ranges that share a byte compare equal, so a one-byte key finds the allocation around it. */
static int compare_ranges(const void *left, const void *right)
{
    const struct allocation *a = left;
    const struct allocation *b = right;
    uintptr_t a_start = (uintptr_t)a->base;
    uintptr_t b_start = (uintptr_t)b->base;
    if (a_start < b_start)
        return b_start - a_start < a->size ? 0 : -1;
    return a_start - b_start < b->size ? 0 : 1;
}

static struct allocation *find(axle_device *device, const void *pointer)
{
    struct allocation key = {.base = (char *)pointer, .size = 1};
    struct allocation **node = tfind(&key, &device->allocations, compare_ranges);
    return node ? *node : NULL;
}

static struct allocation *find_live(axle_device *device, const void *pointer)
{
    struct allocation *allocation = find(device, pointer);
    return allocation && !allocation->claimed ? allocation : NULL;
}

/* Under the lock. The change wraps around if it is a loss. */
static void count(axle_device *device, const struct allocation *allocation, uint64_t change)
{
    device->allocated += change;
    device->allocated_for_pools += allocation->is_pools ? change : 0;
}

/* AXLE_ERROR_INVALID_STATE, with no message, if it overlaps another. */
static axle_status add_record(axle_device *device, struct allocation *allocation)
{
    lock_acquire(&device->memory_lock);
    struct allocation **node = tsearch(allocation, &device->allocations, compare_ranges);
    bool recorded = node && *node == allocation;
    if (recorded)
        count(device, allocation, allocation_counted_size(allocation));
    lock_release(&device->memory_lock);
    if (!node)
        return FAIL_NO_MEMORY("an allocation's record");
    return recorded ? AXLE_OK : AXLE_ERROR_INVALID_STATE;
}

static void remove_record(axle_device *device, struct allocation *allocation)
{
    lock_acquire(&device->memory_lock);
    tdelete(allocation, &device->allocations, compare_ranges);
    count(device, allocation, -allocation_counted_size(allocation));
    lock_release(&device->memory_lock);
}

axle_status allocations_refuse_size(const axle_device *device, size_t size, uint64_t most)
{
    return FAIL(AXLE_ERROR_OUT_OF_MEMORY,
                "%s cannot allocate %zu bytes; its largest allocation is %" PRIu64, device->name,
                size, most);
}

static axle_status check_request(axle_device *device, size_t size, uint32_t kind)
{
    if (kind == AXLE_MEMORY_SHARED)
        TRY(device_require(device, AXLE_CAPABILITY_SHARED_MEMORY, "shared memory"));
    /* Only the backend knows how much of the host's memory it can pin or share. */
    uint64_t most = kind == AXLE_MEMORY_DEVICE || device_is_host(device)
                        ? device->about.max_allocation
                        : INT64_MAX;
    return size > most ? allocations_refuse_size(device, size, most) : device_open(device);
}

/* It is claimed. */
static axle_status create(axle_device *device, struct allocation wanted, struct allocation **out)
{
    TRY(wanted.is_range ? device_open(device) : check_request(device, wanted.size, wanted.kind));
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return FAIL_NO_MEMORY("an allocation's record");
    *allocation = wanted;
    allocation->claimed = true;
    axle_status status = backing_acquire(device, allocation);
    if (status == AXLE_ERROR_OUT_OF_MEMORY && quarantine_empty(device))
        status = backing_acquire(device, allocation);
    if (status != AXLE_OK) {
        free(allocation);
        return status;
    }

    status = add_record(device, allocation);
    if (status == AXLE_ERROR_INVALID_STATE) {
        error_set("%s handed out %p, which is in use", device->name, (void *)allocation->base);
        free(allocation);
        return AXLE_ERROR_BACKEND;
    }
    if (status == AXLE_OK)
        *out = allocation;
    else
        backing_give_back(device, allocation);
    return status;
}

axle_status allocations_create(axle_device *device, size_t size, uint32_t kind, void **out)
{
    if (kind > AXLE_MEMORY_SHARED)
        return FAIL(AXLE_ERROR_UNSUPPORTED, "memory of kind %u cannot be allocated", kind);
    if (size == 0) {
        *out = NULL;
        return AXLE_OK;
    }
    struct allocation *allocation;
    struct allocation wanted = {
        .size = size, .kind = kind, .is_guarded = device->handle.checker_id};
    TRY(create(device, wanted, &allocation));
    *out = allocation->base;
    allocations_unclaim(device, allocation);
    return AXLE_OK;
}

axle_status allocations_create_claimed(axle_device *device, size_t size, struct allocation **out)
{
    struct allocation segment = {.size = size, .kind = AXLE_MEMORY_DEVICE, .is_pools = true};
    return create(device, segment, out);
}

axle_status allocations_reserve(axle_device *device, size_t size, struct allocation **out)
{
    struct allocation range = {
        .size = size, .kind = AXLE_MEMORY_DEVICE, .is_pools = true, .is_range = true};
    return create(device, range, out);
}

static void count_mapped(axle_device *device, struct allocation *range, size_t change)
{
    lock_acquire(&device->memory_lock);
    range->mapped += change;
    count(device, range, change);
    lock_release(&device->memory_lock);
}

axle_status allocations_map(axle_device *device, struct allocation *range, void *address,
                            size_t size)
{
    axle_status status = DEVICE_CALL(device, "allocate", range_map, address, size);
    if (status == AXLE_ERROR_OUT_OF_MEMORY && quarantine_empty(device))
        status = DEVICE_CALL(device, "allocate", range_map, address, size);
    TRY(status);
    count_mapped(device, range, size);
    return AXLE_OK;
}

axle_status allocations_unmap(axle_device *device, struct allocation *range, void *address,
                              size_t size)
{
    atomic_fetch_add(&device->slow_calls, 1);
    axle_status status = DEVICE_CALL(device, "free memory", range_unmap, address, size);
    atomic_fetch_sub(&device->slow_calls, 1);
    if (status == AXLE_OK)
        count_mapped(device, range, -size);
    return status;
}

void allocations_set_segment(axle_device *device, struct allocation *allocation,
                             struct segment *segment)
{
    lock_acquire(&device->memory_lock);
    allocation->segment = segment;
    lock_release(&device->memory_lock);
}

struct segment *allocations_find_segment(axle_device *device, const void *pointer)
{
    lock_acquire(&device->memory_lock);
    const struct allocation *allocation = find(device, pointer);
    struct segment *segment = allocation ? allocation->segment : NULL;
    lock_release(&device->memory_lock);
    return segment;
}

axle_status allocations_check_range(const void *pointer, size_t size)
{
    REQUIRE(pointer);
    if (size > PTRDIFF_MAX || size > UINTPTR_MAX - (uintptr_t)pointer)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "the size is too large: pointer overflows");
    return AXLE_OK;
}

axle_status allocations_register(axle_device *device, void *pointer, size_t size)
{
    TRY(device_open(device));
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return FAIL_NO_MEMORY("an allocation's record");
    /* Its place is taken first, but it is not live until the driver has it. */
    *allocation =
        (struct allocation){pointer, size, AXLE_MEMORY_REGISTERED, true, .backing = pointer};
    axle_status status = add_record(device, allocation);
    if (status == AXLE_ERROR_INVALID_STATE) {
        status = FAIL(AXLE_ERROR_INVALID_ARGUMENT,
                      "the %zu bytes at %p overlap memory that %s has allocated or registered",
                      size, pointer, device->name);
    } else if (status == AXLE_OK && backing_pins_on_request(device)) {
        status = DEVICE_CALL(device, "register memory", host_register, pointer, size);
        if (status != AXLE_OK)
            remove_record(device, allocation);
    }
    if (status == AXLE_OK)
        allocations_unclaim(device, allocation);
    else
        free(allocation);
    return status;
}

axle_status allocations_claim(axle_device *device, void *pointer, bool registered,
                              struct allocation **out)
{
    lock_acquire(&device->memory_lock);
    struct allocation *allocation = find_live(device, pointer);
    if (allocation && (allocation->kind == AXLE_MEMORY_REGISTERED) != registered)
        allocation = NULL;
    void *base = allocation ? allocation->base : NULL;
    if (allocation && base == pointer)
        allocation->claimed = true;
    lock_release(&device->memory_lock);

    const char *what = registered ? "registration" : "allocation";
    if (!allocation)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "%p is not a live %s of %s", pointer, what,
                    device->name);
    if (base != pointer)
        return FAIL(AXLE_ERROR_INVALID_ARGUMENT, "%p is inside the %s at %p; give its start",
                    pointer, what, base);
    *out = allocation;
    return AXLE_OK;
}

void allocations_unclaim(axle_device *device, struct allocation *allocation)
{
    lock_acquire(&device->memory_lock);
    allocation->claimed = false;
    lock_release(&device->memory_lock);
}

axle_status allocations_destroy(axle_device *device, struct allocation *allocation)
{
    if (quarantine_admit(device, allocation))
        return AXLE_OK;
    remove_record(device, allocation);
    return backing_give_back(device, allocation);
}

bool allocations_find(axle_device *device, const void *pointer, struct allocation *out)
{
    lock_acquire(&device->memory_lock);
    const struct allocation *allocation = find_live(device, pointer);
    if (allocation)
        *out = *allocation;
    lock_release(&device->memory_lock);
    return allocation != NULL;
}

bool allocations_hold(axle_device *device, const void *pointer)
{
    lock_acquire(&device->memory_lock);
    bool held = find(device, pointer) != NULL;
    lock_release(&device->memory_lock);
    return held;
}

axle_status allocations_report(axle_device *device, uint64_t in_use_in_pools, axle_memory_info *out)
{
    lock_acquire(&device->memory_lock);
    out->allocated = device->allocated;
    uint64_t pooled = device->allocated_for_pools;
    uint64_t quarantined = device->quarantined_own_bytes; /* the program may have it at once */
    lock_release(&device->memory_lock);
    /* It is less if another thread has freed blocks and trimmed meanwhile. */
    out->cached = pooled > in_use_in_pools ? pooled - in_use_in_pools : 0;
    out->total = device->about.total_memory;
    out->free = out->allocated < out->total ? out->total - out->allocated : 0;
    if (device_is_native(device, AXLE_CAPABILITY_FREE_MEMORY)) {
        TRY(device_open(device));
        uint64_t reported = 0;
        TRY(DEVICE_CALL(device, "report its free memory", query_free_memory, &reported));
        if (reported <= out->total) /* some drivers overstate it */
            out->free = quarantined < out->total - reported ? reported + quarantined : out->total;
    }
    return AXLE_OK;
}

void allocations_clear(axle_device *device)
{
    while (device->allocations) {
        /* A tree's node starts with its key. */
        struct allocation *allocation = *(struct allocation **)device->allocations;
        remove_record(device, allocation);
        backing_give_back(device, allocation);
    }
}

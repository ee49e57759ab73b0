/* Virtual memory. The driver unmaps only whole mappings, so each page is an allocation and a
 * mapping of its own. Enabling peer access does not extend to them: each device is let in by name.
 */
#include "engine.h"

#include <stdlib.h>

#define PAGE AXLE_BACKEND_PAGE

/* From this size on, asking what is free costs little beside the pages. */
#define LARGE_MAP (32 * PAGE)

struct range {
    struct range *next;
    char *base;
    size_t size;
    bool mapped[]; /* by page. One that the driver would not unmap stays, for the next map. */
};

static bool has_attribute(const struct device *device, int id)
{
    int value = 0;
    return engine_calls.DriverAttribute(&value, id, device->handle) == CODE_SUCCESS && value;
}

static struct page_access access_for(const struct device *device)
{
    return (struct page_access){{LOCATION_DEVICE, device->known.ordinal}, ACCESS_READ_WRITE};
}

bool range_describe(struct device *device)
{
    if (!device->known.trusts_virtual_memory || !device->unified || !HAS(DriverAttribute) ||
        !HAS(PageGranularity) || !HAS(AddressReserve) || !HAS(AddressFree) || !HAS(PageCreate) ||
        !HAS(PageRelease) || !HAS(Map) || !HAS(Unmap) || !HAS(SetAccess) ||
        !has_attribute(device, DEVICE_HAS_VIRTUAL_MEMORY))
        return false;
    struct ranges *ranges = &device->ranges;
    ranges->users[ranges->user_count++] = access_for(device);
    ranges->page = (struct page_properties){
        .type = PAGE_PINNED,
        .location = ranges->users[0].location,
        .for_rdma = has_attribute(device, DEVICE_HAS_RDMA_PAGES), /* as plain memory is */
    };
    size_t least = 0;
    return engine_calls.PageGranularity(&least, &ranges->page, GRANULARITY_LEAST) == CODE_SUCCESS &&
           least && PAGE % least == 0;
}

static bool contains(const struct range *range, const void *address)
{
    return (uintptr_t)address - (uintptr_t)range->base < range->size;
}

/* Under the lock. The address is in one of the ranges. */
static struct range **link_to(struct ranges *ranges, const void *address)
{
    struct range **link = &ranges->first;
    while (!contains(*link, address))
        link = &(*link)->next;
    return link;
}

static bool *is_mapped(struct range *range, const char *page)
{
    return &range->mapped[(size_t)(page - range->base) / PAGE];
}

bool range_holds(struct device *device, const void *address)
{
    pthread_mutex_lock(&device->ranges.lock);
    bool holds = false;
    for (const struct range *range = device->ranges.first; range; range = range->next)
        holds |= contains(range, address);
    pthread_mutex_unlock(&device->ranges.lock);
    return holds;
}

axle_status range_reserve(void *pointer, size_t size, void **out)
{
    struct device *device = pointer;
    struct range *range = calloc(1, sizeof *range + size / PAGE * sizeof *range->mapped);
    if (!range)
        return FAIL_NO_MEMORY();
    struct visit visit;
    axle_status status = enter_relaxed(device, &visit);
    if (status == AXLE_OK)
        status = leave(&visit, CALL(AddressReserve, out, size, PAGE, NULL, 0));
    if (status != AXLE_OK) {
        free(range);
        return status;
    }
    pthread_mutex_lock(&device->ranges.lock);
    *range = (struct range){device->ranges.first, *out, size};
    device->ranges.first = range;
    pthread_mutex_unlock(&device->ranges.lock);
    return AXLE_OK;
}

/* Goes on after a failure, and gives the first. */
static vendor_result unmap_pages(struct range *range, char *start, size_t size)
{
    vendor_result first = CODE_SUCCESS;
    for (char *page = start; page < start + size; page += PAGE) {
        if (!*is_mapped(range, page))
            continue;
        vendor_result code = engine_calls.Unmap(page, PAGE);
        *is_mapped(range, page) = code != CODE_SUCCESS;
        first = first == CODE_SUCCESS ? code : first;
    }
    return first;
}

axle_status range_release(void *pointer, void *base, size_t size)
{
    struct device *device = pointer;
    pthread_mutex_lock(&device->ranges.lock);
    struct range **link = link_to(&device->ranges, base);
    struct range *range = *link;
    *link = range->next;
    pthread_mutex_unlock(&device->ranges.lock);

    struct visit visit;
    axle_status status = enter_relaxed(device, &visit);
    if (status == AXLE_OK) {
        vendor_result unmapped = unmap_pages(range, base, size);
        status = CALL(AddressFree, base, size);
        status = leave(&visit, unmapped ? axle_engine_failure(AXLE_CALL_Unmap, unmapped) : status);
    }
    free(range);
    return status;
}

/* The mapping keeps the memory alive, so no handle needs to be kept. */
static axle_status map_page(const struct ranges *ranges, struct range *range, char *page)
{
    vendor_page handle;
    TRY(CALL(PageCreate, &handle, PAGE, &ranges->page, 0));
    vendor_result mapped = engine_calls.Map(page, PAGE, 0, handle, 0);
    *is_mapped(range, page) = mapped == CODE_SUCCESS;
    axle_status released = CALL(PageRelease, handle);
    return mapped ? axle_engine_failure(AXLE_CALL_Map, mapped) : released;
}

static axle_status map_pages(struct ranges *ranges, char *start, size_t size)
{
    struct range *range = *link_to(ranges, start);
    axle_status status = AXLE_OK;
    for (char *page = start; page < start + size && status == AXLE_OK; page += PAGE)
        if (!*is_mapped(range, page))
            status = map_page(ranges, range, page);
    if (status == AXLE_OK)
        status = CALL(SetAccess, start, size, ranges->users, ranges->user_count);
    if (status != AXLE_OK)
        unmap_pages(range, start, size);
    return status;
}

/* Otherwise a size that cannot fit would first take all of the device's memory, page by page. */
static axle_status check_room(struct device *device, size_t size)
{
    uint64_t free_bytes = size;
    if (size >= LARGE_MAP && HAS(MemGetInfo))
        TRY(memory_query_free(device, &free_bytes));
    return size <= free_bytes
               ? AXLE_OK
               : FAIL(AXLE_ERROR_OUT_OF_MEMORY, "only %zu bytes are free", (size_t)free_bytes);
}

axle_status range_map(void *pointer, void *address, size_t size)
{
    struct device *device = pointer;
    struct visit visit;
    TRY(check_room(device, size));
    TRY(enter_relaxed(device, &visit));
    pthread_mutex_lock(&device->ranges.lock);
    axle_status status = map_pages(&device->ranges, address, size);
    pthread_mutex_unlock(&device->ranges.lock);
    return leave(&visit, status);
}

/* After a failure the core goes on using the pages. So once the first has gone, this succeeds. */
axle_status range_unmap(void *pointer, void *address, size_t size)
{
    struct device *device = pointer;
    struct visit visit;
    TRY(enter_relaxed(device, &visit));
    pthread_mutex_lock(&device->ranges.lock);
    struct range *range = *link_to(&device->ranges, address);
    vendor_result code = unmap_pages(range, address, PAGE);
    if (code == CODE_SUCCESS)
        unmap_pages(range, address, size);
    pthread_mutex_unlock(&device->ranges.lock);
    return leave(&visit, engine_result(AXLE_CALL_Unmap, code));
}

/* The driver takes no span with a hole. What other devices may do there stays as it is. */
static axle_status open_mapped_pages(const struct range *range, const struct page_access *access)
{
    size_t count = range->size / PAGE;
    for (size_t first = 0, end = 0; first < count; first = ++end) {
        while (end < count && range->mapped[end])
            end++;
        if (end > first)
            TRY(CALL(SetAccess, range->base + first * PAGE, (end - first) * PAGE, access, 1));
    }
    return AXLE_OK;
}

static axle_status add_user(struct ranges *ranges, struct page_access access)
{
    for (size_t i = 0; i < ranges->user_count; i++)
        if (ranges->users[i].location.id == access.location.id)
            return AXLE_OK;
    for (const struct range *range = ranges->first; range; range = range->next)
        TRY(open_mapped_pages(range, &access));
    ranges->users[ranges->user_count++] = access;
    return AXLE_OK;
}

axle_status range_admit(struct device *owner, const struct device *peer)
{
    pthread_mutex_lock(&owner->ranges.lock);
    axle_status status = add_user(&owner->ranges, access_for(peer));
    pthread_mutex_unlock(&owner->ranges.lock);
    return status;
}

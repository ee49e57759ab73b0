/* The entry points that take a pool alone. */
#include "base/sized.h"
#include "check/check.h"
#include "layers/layers.h"
#include "pool/lifetime.h"
#include "pool/segments.h"

axle_status axle_pool_create(axle_device *device, const axle_pool_options *options, axle_pool **out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(out);
    axle_pool_options ours = {0};
    if (options)
        TRY(SIZED_READ(&ours, options, axle_pool_options, limit));
    TRY(check_flags(ours.flags, AXLE_POOL_PLAIN_MEMORY, "flags"));
    TRY(pool_create(device, ours.flags, ours.limit, out));
    return check_note_held(*out, HANDLE_POOL);
}

axle_status axle_pool_retain(axle_pool *pool)
{
    REQUIRE_HANDLE(pool, HANDLE_POOL);
    pool_ref(pool);
    return check_note_held(pool, HANDLE_POOL);
}

void axle_pool_release(axle_pool *pool)
{
    if (check_allows_release(pool, HANDLE_POOL) && handle_usable(pool, HANDLE_POOL))
        pool_unref(pool);
}

axle_status axle_device_get_pool(axle_device *device, axle_pool **out)
{
    REQUIRE_HANDLE(device, HANDLE_DEVICE);
    REQUIRE(out);
    struct pools *pools;
    TRY(pools_of(device, &pools));
    *out = &pools->of_device;
    return AXLE_OK;
}

axle_status axle_pool_get_info(axle_pool *pool, axle_pool_info *out)
{
    REQUIRE_HANDLE(pool, HANDLE_POOL);
    REQUIRE(out);
    axle_pool_info info;
    pool_get_info(pool, &info);
    return SIZED_WRITE(out, &info, axle_pool_info, driver_allocation_total);
}

axle_status axle_pool_reset_peaks(axle_pool *pool)
{
    REQUIRE_HANDLE(pool, HANDLE_POOL);
    pool_reset_peaks(pool);
    return AXLE_OK;
}

static axle_status trim(const struct operation *operation)
{
    return segments_trim(operation->pool, operation->size);
}

axle_status axle_pool_trim(axle_pool *pool, uint64_t keep_bytes)
{
    REQUIRE_HANDLE(pool, HANDLE_POOL);
    return RUN(pool->pools->device, trim, OPERATION_TRIM, .pool = pool, .size = keep_bytes);
}

axle_status axle_pool_set_limit(axle_pool *pool, uint64_t limit)
{
    REQUIRE_HANDLE(pool, HANDLE_POOL);
    pool_set_limit(pool, limit);
    return limit ? axle_pool_trim(pool, limit) : AXLE_OK;
}

#include "pinned.hpp"

#include "devices.hpp"
#include "status.hpp"
#include "streams.hpp"
#include "waits.hpp"

#include <ATen/core/CachingHostAllocator.h>

#include <cstring>

namespace axle_torch
{
namespace
{

axle_device *device_that_pinned(const void *pointer)
{
    for (c10::DeviceIndex device = 0; device < device_count(); device++) {
        axle_allocation found{};
        found.struct_size = sizeof found;
        if (axle_memory_lookup(device_handle(device), pointer, &found) == AXLE_OK &&
            (found.kind == AXLE_MEMORY_PINNED || found.kind == AXLE_MEMORY_REGISTERED))
            return device_handle(device);
    }
    return nullptr;
}

struct PinnedCache final : at::CachingHostAllocatorImpl<c10::Stream, Event> {
    void allocate_host_memory(size_t size, void **out) override
    {
        axle_device *device = device_handle(current_device());
        if (axle_memory_alloc(device, size, AXLE_MEMORY_PINNED, out) == AXLE_OK)
            return;
        empty_cache();
        check(axle_memory_alloc(device, size, AXLE_MEMORY_PINNED, out));
    }

    void free_block(at::HostBlock<c10::Stream> *block) override
    {
        axle_memory_free(device_that_pinned(block->ptr_), block->ptr_);
    }

    // This runs in a destructor, and must add one event. Failing that, a wait does as well.
    void record_stream(std::optional<std::vector<Event>> &events, c10::Stream stream) override
    {
        axle_event *event = nullptr;
        axle_stream *handle = stream_handle(stream);
        if (axle_event_create(device_handle(stream.device_index()), 0, &event) != AXLE_OK ||
            axle_stream_record(handle, event) != AXLE_OK)
            await_stream(handle);
        events->emplace_back(event, axle_event_release);
    }

    // A stream that has failed has done with the block too.
    bool query_event(Event &event) override
    {
        return !event || axle_event_sync(event.get(), 0) != AXLE_NOT_READY;
    }

    void copy_data(void *dst, const void *src, size_t size) const override
    {
        std::memcpy(dst, src, size);
    }
};

void free_pinned(void *block);

struct PinnedAllocator final : at::CachingHostAllocatorInterface<PinnedCache, free_pinned> {
    c10::DataPtr allocate(size_t size) override
    {
        device_handle(current_device()); // a forked child must not get a block of its parent's
        return CachingHostAllocatorInterface::allocate(size);
    }

    void empty_cache() override
    {
        if (!is_in_bad_fork())
            CachingHostAllocatorInterface::empty_cache();
    }
};

PinnedAllocator &pinned_cache()
{
    static auto &allocator = *new PinnedAllocator;
    return allocator;
}

void free_pinned(void *block)
{
    if (!is_in_bad_fork())
        pinned_cache().free(block);
}

} // namespace

c10::Allocator &pinned_allocator()
{
    return pinned_cache();
}

bool is_pinned(const void *pointer)
{
    return pointer && is_started() && !is_in_bad_fork() && device_that_pinned(pointer);
}

void await_pinned(const void *pointer, c10::DeviceIndex device)
{
    if (is_pinned(pointer))
        check(await_stream(stream_handle(current_stream(device))));
}

bool keep_pinned_for(const c10::DataPtr &block, c10::Stream stream)
{
    return pinned_cache().record_event(block.get(), block.get_context(), stream);
}

REGISTER_HOST_ALLOCATOR(device_type, &pinned_cache())

} // namespace axle_torch

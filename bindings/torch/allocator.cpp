#include "allocator.hpp"

#include "devices.hpp"
#include "status.hpp"
#include "streams.hpp"
#include "waits.hpp"

#include <axle/pool.h>

#include <mutex>

namespace axle_torch
{
namespace
{

using c10::CachingAllocator::format_size;
using c10::CachingAllocator::Stat;
using c10::CachingDeviceAllocator::DeviceStats;

// The pool knows what it reserves. What PyTorch wants to know about blocks is counted here.
struct Memory {
    std::once_flag made;
    axle_pool *pool = nullptr;
    std::mutex mutex;
    Stat blocks, block_bytes, requested_bytes;
    int64_t refusals = 0;
    uint64_t growths_before_reset = 0;
};

struct Block {
    Memory &memory;
    axle_stream *stream;
    size_t requested, size;
    void *pointer = nullptr;
};

Memory &memory_of(c10::DeviceIndex device)
{
    auto &memory = state_of<Memory>(device);
    std::call_once(memory.made,
                   [&] { check(axle_pool_create(device_handle(device), nullptr, &memory.pool)); });
    return memory;
}

axle_pool_info pool_info(const Memory &memory)
{
    axle_pool_info info{};
    info.struct_size = sizeof info;
    check(axle_pool_get_info(memory.pool, &info));
    return info;
}

axle_memory_info memory_info(c10::DeviceIndex device)
{
    axle_memory_info info{};
    info.struct_size = sizeof info;
    check(axle_memory_get_info(device_handle(device), &info));
    return info;
}

size_t block_size(c10::DeviceIndex device, size_t requested)
{
    const size_t unit =
        std::max<size_t>(AXLE_MEMORY_ALIGNMENT, device_info(device).pointer_alignment);
    return (requested + unit - 1) / unit * unit;
}

[[noreturn]] void refuse_allocation(c10::DeviceIndex device, size_t size)
{
    const std::string cause = axle_last_error();
    Memory &memory = memory_of(device);
    {
        const std::lock_guard lock(memory.mutex);
        memory.refusals++;
    }
    const axle_pool_info pool = pool_info(memory);
    const axle_memory_info whole = memory_info(device);
    C10_THROW_ERROR(OutOfMemoryError,
                    c10::str("axle:", +device, " is out of memory. Tried to allocate ",
                             format_size(size), ". The device has ", format_size(whole.total),
                             ", of which ", format_size(whole.free), " is free. PyTorch uses ",
                             format_size(pool.in_use), " and has reserved ",
                             format_size(pool.reserved), ". Axle says: ", cause));
}

void free_block(void *context)
{
    const std::unique_ptr<Block> block(static_cast<Block *>(context));
    if (is_in_bad_fork())
        return;
    axle_stream_free(block->stream, block->pointer); // a destructor has no one to tell
    Memory &memory = block->memory;
    const std::lock_guard lock(memory.mutex);
    memory.blocks.decrease(1);
    memory.block_bytes.decrease(block->size);
    memory.requested_bytes.decrease(block->requested);
}

c10::DataPtr allocate_block(c10::DeviceIndex device, size_t size)
{
    Memory &memory = memory_of(device);
    if (size == 0)
        return {nullptr, c10::Device(device_type, device)};
    auto block = std::make_unique<Block>(
        Block{memory, stream_handle(current_stream(device)), size, block_size(device, size)});
    void *pointer = nullptr;
    const axle_status status = without_python_lock(
        [&] { return axle_stream_alloc_from(block->stream, memory.pool, size, &pointer); });
    if (status == AXLE_ERROR_OUT_OF_MEMORY)
        refuse_allocation(device, size);
    check(status);
    block->pointer = pointer;

    const std::lock_guard lock(memory.mutex);
    memory.blocks.increase(1);
    memory.block_bytes.increase(block->size);
    memory.requested_bytes.increase(size);
    return {pointer, block.release(), free_block, c10::Device(device_type, device)};
}

void free_foreign(void *context)
{
    const auto *foreign = static_cast<c10::DataPtr *>(context);
    // A host function cannot wait for its device, and a leak does less harm than an early free.
    if (is_in_bad_fork() ||
        await_device(device_handle(foreign->device().index())) != AXLE_ERROR_WOULD_DEADLOCK)
        delete foreign;
}

void copy_block(c10::DeviceIndex device, void *dst, const void *src, size_t size)
{
    axle_device *handle = device_handle(device);
    check(axle_stream_copy(stream_handle(current_stream(device)), handle, dst, handle, src, size));
}

struct DeviceAllocator final : c10::DeviceAllocator {
    c10::DataPtr allocate(size_t size) override
    {
        return allocate_block(current_device(), size);
    }

    void copy_data(void *dst, const void *src, size_t size) const override
    {
        copy_block(current_device(), dst, src, size);
    }

    bool initialized() override
    {
        return is_started() && !is_in_bad_fork();
    }

    // A trim takes only the blocks whose frees are complete, so this waits, as CUDA's does.
    void emptyCache(c10::MempoolId_t) override
    {
        for (c10::DeviceIndex device = 0; device < device_count(); device++) {
            const Memory &memory = memory_of(device);
            if (pool_info(memory).cached == 0)
                continue;
            check(await_device(device_handle(device)));
            check(axle_pool_trim(memory.pool, 0));
        }
    }

    void recordStream(const c10::DataPtr &data, c10::Stream stream) override
    {
        axle_stream *handle = stream_handle(stream);
        if (data.get() && data.device().type() == device_type)
            check(axle_stream_use(handle, device_handle(data.device().index()), data.get()));
    }

    DeviceStats getDeviceStats(c10::DeviceIndex device) override
    {
        constexpr auto all = static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE);
        Memory &memory = memory_of(device);
        const axle_pool_info pool = pool_info(memory);
        DeviceStats stats;
        stats.reserved_bytes[all].current = static_cast<int64_t>(pool.reserved);
        stats.reserved_bytes[all].peak = static_cast<int64_t>(pool.peak_reserved);
        stats.segment[all].current = static_cast<int64_t>(pool.segment_count);
        const std::lock_guard lock(memory.mutex);
        stats.allocation[all] = stats.active[all] = memory.blocks;
        stats.allocated_bytes[all] = stats.active_bytes[all] = memory.block_bytes;
        stats.requested_bytes[all] = memory.requested_bytes;
        stats.num_ooms = memory.refusals;
        stats.num_device_alloc =
            static_cast<int64_t>(pool.driver_allocation_total - memory.growths_before_reset);
        return stats;
    }

    void resetAccumulatedStats(c10::DeviceIndex device) override
    {
        Memory &memory = memory_of(device);
        const std::lock_guard lock(memory.mutex);
        for (Stat *stat : {&memory.blocks, &memory.block_bytes, &memory.requested_bytes})
            stat->reset_accumulated();
        memory.refusals = 0;
        memory.growths_before_reset = pool_info(memory).driver_allocation_total;
    }

    void resetPeakStats(c10::DeviceIndex device) override
    {
        Memory &memory = memory_of(device);
        check(axle_pool_reset_peaks(memory.pool));
        const std::lock_guard lock(memory.mutex);
        for (Stat *stat : {&memory.blocks, &memory.block_bytes, &memory.requested_bytes})
            stat->reset_peak();
    }

    std::pair<size_t, size_t> getMemoryInfo(c10::DeviceIndex device) override
    {
        const axle_memory_info info = memory_info(device);
        return {info.free, info.total};
    }
};

} // namespace

c10::DeviceAllocator &device_allocator()
{
    static auto &allocator = *new DeviceAllocator;
    return allocator;
}

void set_memory_limit(c10::DeviceIndex device, uint64_t bytes)
{
    check(axle_pool_set_limit(memory_of(device).pool, bytes));
}

void keep_for_queued_work(const c10::Storage &storage)
{
    if (storage.allocator() == &device_allocator())
        return;
    device_handle(storage.device().index());
    static auto &mutex = *new std::mutex;
    const std::lock_guard lock(mutex);
    c10::DataPtr &data = storage.unsafeGetStorageImpl()->_mutable_data_ptr_no_checks();
    if (!data || data.get_deleter() == free_foreign || data.get_deleter() == free_block)
        return;
    auto *foreign = new c10::DataPtr(std::move(data));
    data = c10::DataPtr(foreign->get(), foreign, free_foreign, foreign->device());
}

void resize_storage(const c10::Storage &storage, size_t size)
{
    TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
    const c10::DeviceIndex device = storage.device().index();
    c10::DataPtr block = allocate_block(device, size);
    copy_block(device, block.get(), storage.data(), std::min(size, storage.nbytes()));
    device_allocator().recordStream(storage.data_ptr(), current_stream(device));
    storage.set_data_ptr_noswap(std::move(block));
    storage.set_nbytes(size);
}

REGISTER_ALLOCATOR(device_type, &device_allocator())

} // namespace axle_torch
